#pragma once

#include "fitting/problem.hpp"

namespace iterata::fitting {

// The filter's unknowns are, in order: the data's `estimated`; for each observed variable, the
// logarithm of its noise relative to its spread, that of the first being 0; and the logarithm of
// the ratio of process variance to observation variance. One whose bounds are equal is held.
// Counting has a known variance, so for counts there is no common one, and every level is free.

/// The last unknown, where all the noise is in the process: its exponential is infinite.
inline constexpr double process_only = 1000;
/// Where it is all in the observations. With no process noise at all, the filter would lose a
/// chaotic orbit at the first fold and never find it again.
inline constexpr double observation_only = -14;

inline double& log_ratio(Vector& x) { return x(x.size() - 1); }
inline double log_ratio(const Vector& x) { return x(x.size() - 1); }

/// Bounds for all the unknowns, under Loss::OneStep or Loss::Kalman.
Bounds bounds_for(const Problem& problem, Loss loss);

/// The same bounds, with `count` unknowns from `first` on held at their values in `x`.
Bounds holding(Bounds bounds, const Vector& x, Index first, Index count);

/// The unknowns that are not held.
std::vector<Index> movable(const Bounds& bounds);

/// For each variable, in units of the common variance; 0 for a hidden one.
struct Variances {
    Vector process;
    Vector observation;
};

Variances variances_at(const Problem& problem, const Vector& x);

/// A step for a difference in one unknown, as it will be rounded. It stays within the bounds.
double difference_step(const Problem& problem, const Bounds& bounds, Index unknown, double value);

} // namespace iterata::fitting
