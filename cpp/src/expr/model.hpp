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
    /// 0 left of the border and 1 right of it, or if `stepped` the whole part of the level.
    NodeId piece = no_node;
    /// Smooth, and zero on the border, or if `stepped` a whole number there.
    NodeId level = no_node;
    bool stepped = false;
    std::vector<NodeId> origins = {}; // the nodes that switch there; none in a callback
    int wraps = -1;                   // the angle whose own mod this is
};

/// The range of a variable whose whole equation is a `mod`, shifted or not.
struct Angle {
    NodeId period = no_node; // no_node for a variable that is no angle
    NodeId start = no_node;
    NodeId wrap = no_node; // the mod

    explicit operator bool() const { return period != no_node; }
};

/// A map's equations. Inputs are the variables, then the parameters.
struct Model {
    std::string text; // empty for a callback
    Graph graph;
    std::vector<std::string> variables;
    std::vector<std::string> parameters;
    std::vector<NodeId> next;
    std::vector<Angle> angles; // for each variable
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
