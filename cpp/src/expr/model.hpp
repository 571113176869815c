#pragma once

#include "expr/graph.hpp"
#include "iterata/callback.hpp"

#include <string>
#include <string_view>

namespace iterata::expr {

inline constexpr std::size_t max_variables = 100'000;
inline constexpr std::size_t max_callback_variables = 1000; // their Jacobians are dense

/// A place where the map changes formula.
struct Border {
    std::string text;
    NodeId piece = no_node; // constant on each side: a comparison, or the whole part of something
};

/// A map's equations. Inputs are the variables, then the parameters.
struct Model {
    std::string text; // empty for a callback
    Graph graph;
    std::vector<std::string> variables;
    std::vector<std::string> parameters;
    std::vector<NodeId> next;
    std::vector<NodeId> periods; // of the variables that are angles; no_node for the others
    std::vector<Border> borders;
    bool uses_euler = false; // the text reads `e` as the constant
    Callback callback;

    [[nodiscard]] int dimension() const { return static_cast<int>(variables.size()); }
    [[nodiscard]] int inputs() const { return dimension() + static_cast<int>(parameters.size()); }
    [[nodiscard]] bool opaque() const { return static_cast<bool>(callback.step); }
};

/// Reads equation text. `declared` names are parameters, in that order, whether used or not.
Model parse(std::string_view text, const std::vector<std::string>& declared);

/// Adds to `graph`, a copy of the model's, an expression in the model's names, taken at `state`.
NodeId parse_expression(const Model& model, std::string_view text, Graph& graph,
                        std::span<const NodeId> state);

/// "a, b, c", shortened if long, for error messages.
std::string list_names(const std::vector<std::string>& names);

} // namespace iterata::expr
