#pragma once

// A map's graph as plain data, for those who evaluate it by other means.

#include "expr/model.hpp"

namespace iterata::models {

struct ListedNode {
    std::string_view op;
    /// Earlier nodes. A root's are its body, its two ends, and the body's slope, which may be
    /// later.
    std::vector<expr::NodeId> operands;
    double value = 0;       // of a constant; the index of an input
    bool varies = false;    // from step to step
    bool in_a_root = false; // it depends on a root's unknown
};

struct Listing {
    std::vector<ListedNode> nodes;
    std::vector<expr::NodeId> next;    // for each variable
    std::vector<expr::NodeId> periods; // likewise; no_node for one that is no angle
};

Listing list_graph(const expr::Model& model);

} // namespace iterata::models
