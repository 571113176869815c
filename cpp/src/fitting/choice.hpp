#pragma once

#include "fitting/search.hpp"
#include "fitting/solution.hpp"

namespace iterata::fitting {

/// Of the filter's two estimates, the one asked for; else the simpler, unless it is clearly worse.
Solution choose_filter(const Data& data, const Estimates& estimates, Loss wanted);

/// Goes on from a Kalman estimate to multiple shooting, if that was asked for, or if the choice is
/// free and orbits with no process noise explain the data as well.
Solution consider_shooting(const Likelihood& likelihood, Solution kalman, const FitOptions& options,
                           exec::Worker& worker);

} // namespace iterata::fitting
