#pragma once

#include "expr/model.hpp"

namespace iterata::expr {

/// Lists the borders of a model that has its equations. `text_of` gives the source of a node.
void find_borders(Model& model, const std::function<std::string_view(NodeId)>& text_of);

/// Adds to `graph` each border's piece, or NaN while the border lies in a branch that is not taken.
std::vector<NodeId> active_pieces(const Model& model, Graph& graph);

} // namespace iterata::expr
