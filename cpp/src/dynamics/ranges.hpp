#pragma once

#include "iterata/bifurcation.hpp"

// The two halves of finding a diagram's limits, for a sweep that is computed in tiles.
namespace iterata::dynamics {

/// Each point's least and greatest finite value; infinity and -infinity if it has none.
Table<double> value_ranges(const Map& map, const BifurcationOptions& options);

/// The range of the bins for values from `least` to `greatest`.
std::pair<double, double> bin_limits(double least, double greatest);

} // namespace iterata::dynamics
