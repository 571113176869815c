#pragma once

#include "fitting/problem.hpp"

namespace iterata::fitting {

/// The place of an entry of a symmetric matrix that is stored as its lower triangle.
constexpr int packed(int i, int j) { return i < j ? packed(j, i) : i * (i + 1) / 2 + j; }

/// The rows of the filter's lanes. Most members are the first of one row an observed variable.
/// Variances are in units of a common one, which the likelihood estimates afterwards.
struct FilterRows {
    explicit FilterRows(const Problem& problem);

    int covariance;  // of the state, packed
    int value;       // the observation, or NaN
    int process;     // variance
    int observation; // variance
    int predicted;
    int low;
    int high;
    int widest; // the variance beyond which the state is simply unknown
    int drift;  // of each variable of a callback: what curvature adds to its mean
    int count;
};

/// One step of the extended Kalman filter, on the scale of the noise. For each observed variable
/// it records the innovation over its standard deviation, and the logarithm of its variance; in a
/// gap, zeros. For a count it records two numbers that give its probability in the same way.
exec::Loop filter_loop(const Problem& problem, const FilterRows& rows);

} // namespace iterata::fitting
