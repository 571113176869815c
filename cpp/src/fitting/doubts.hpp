#pragma once

#include "fitting/solution.hpp"

namespace iterata::fitting {

/// For each free parameter, why the data do not determine it, if they do not. This looks only near
/// the estimate. `chosen` tells whether the loss was ours to choose.
std::vector<Doubt> find_doubts(Likelihood likelihood, const Solution& solution, bool chosen);

} // namespace iterata::fitting
