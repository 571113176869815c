#pragma once

#include "expr/op.hpp"
#include "iterata/network.hpp"

namespace iterata::models {

/// What passes through a layer: a row for each example of a block, padded to whole vectors. Only
/// the first `rows` are in use.
struct Signals {
    Index rows = 0;
    Points sums;
    Points outputs;
    Points gates;  // atan of the sums, for Hpm
    Points deltas; // the loss's slope by the outputs, and then by the sums
};

/// `out = op(in)` on the first `rows` rows, by the vector math. `out` may be `in`.
void map_rows(expr::Op op, const Points& in, Points& out, Index rows);

/// Fills the outputs from the sums. `slopes`, which only Prelu reads, has one for each column.
void activate(Activation activation, const double* slopes, Signals& signals);

/// Carries the deltas from the outputs back to the sums. Prelu adds to `slope_gradient`.
void back_propagate(Activation activation, const double* slopes, Signals& signals,
                    double* slope_gradient);

} // namespace iterata::models
