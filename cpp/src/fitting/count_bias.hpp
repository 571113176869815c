#pragma once

#include "fitting/solution.hpp"

namespace iterata::fitting {

/// What the filter's approximations add to the parameters that it finds from small counts, as fits
/// to simulated counts show. `fitted` describes the solution. Zero if the data hold drivers.
Vector count_bias(const Problem& problem, const Solution& solution, const Fit& fitted,
                  std::uint64_t seed, exec::Worker& worker);

} // namespace iterata::fitting
