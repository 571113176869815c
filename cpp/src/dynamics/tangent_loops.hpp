#pragma once

#include "dynamics/loops.hpp"

namespace iterata::dynamics {

/// Where `count` tangent objects, whose growth gives the exponents, live in the lanes.
///
/// In up to three dimensions, and for the largest exponent alone, they are *volumes*: a vector, the
/// area that two vectors span, and the determinant. Their growth rates are the partial sums of the
/// exponents, exactly as QR would give them, and they need rescaling but no orthogonalising, so
/// they never leave the registers. Otherwise they are a *frame* of vectors, factorised every few
/// steps.
struct TangentRows {
    TangentRows(Rows& rows, int count);

    /// The rows of object k are first(k), first(k) + stride(), ...
    [[nodiscard]] int first(int k) const { return entries + (volumes ? k * dimension : k); }
    [[nodiscard]] int stride() const { return volumes ? 1 : count; }
    [[nodiscard]] bool is_determinant(int k) const { return volumes && k == dimension - 1; }
    [[nodiscard]] bool is_area(int k) const { return volumes && k == 1 && dimension == 3; }
    [[nodiscard]] int length(int k) const { return is_determinant(k) ? 1 : dimension; }
    [[nodiscard]] int entry_count() const { return sizes - entries; }

    int dimension;
    int count;
    bool volumes;
    int entries;
    int sizes;   // [variable]: the greatest size seen
    int weights; // [variable]: powers of two that bring the variables to like sizes
    int shifts;  // [k]: the powers of two divided out since the last measurement
    int trouble; // see exec::FrameBlock
    int alive;   // [k]
    int norms;   // [k]: of a frame's vectors, squared
    // For the measurements, in natural logs.
    int levels;   // [k]: the length at the last one
    int totals;   // [k]: growth so far
    int smoothed; // [k]: growth, weighted by `emphasis`
    int batches;  // [k]: growth in this batch
    int squares;  // [k]: of each batch's growth, over its length
    int emphasis;
    int batch_share; // 1 / the batch's length if the measurement ends a batch, else 0
};

/// Adds the tangent's steps to a loop that iterates the map. For a frame, it records the Jacobian.
void add_tangents(Loop& loop, const expr::Model& model, const TangentRows& rows);

/// One step of this adds the growth since the last measurement to the sums.
Loop measurement(const TangentRows& rows);

} // namespace iterata::dynamics
