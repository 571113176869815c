#pragma once

#include "expr/graph.hpp"

namespace iterata::expr {

/// One entry of a matrix of derivatives that is not identically zero.
struct Partial {
    int row = 0;
    int column = 0;
    NodeId value = no_node;
};

/// As the input of a seed: the unknown of a root's body.
inline constexpr int the_unknown = -1;

/// How fast an input moves along direction `column`.
struct Seed {
    int input = 0;
    int column = 0;
    NodeId value = no_node;
};

/// Forward-mode derivatives of the `outputs` (rows) along the seeded directions (columns), added
/// to the graph, sorted by row and then column. Work is in proportion to the nonzero entries.
/// On a border, the derivative is that of the branch that gives the value.
/// `opaque_dimension` is the dimension of the callback, if the graph has one.
std::vector<Partial> differentiate(Graph& graph, std::span<const NodeId> outputs,
                                   std::span<const Seed> seeds, int opaque_dimension);

/// The derivative of a root's body by one input, or by `the_unknown`.
Expr slope_by(Expr body, int input);

/// The derivatives of `outputs` by the first `dimension` inputs.
std::vector<Partial> jacobian(Graph& graph, std::span<const NodeId> outputs, int dimension);

std::vector<NodeId> values_of(std::span<const Partial> partials);

/// Sums and products that drop zeros and ones, and keep parameters' factors together so that
/// they can be computed once. Only derivatives are built so; a map itself is kept as written.
Expr plus(Expr a, Expr b);
Expr minus(Expr a, Expr b);
Expr times(Expr a, Expr b);

} // namespace iterata::expr
