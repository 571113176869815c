#pragma once

#include "iterata/basins.hpp"

#include <optional>

namespace iterata::skeleton {

/// Follows the map's start to its attractor; empty if it escapes or does not settle.
std::optional<Attractor> attractor_of(Map map, const Execution& execution);

/// Moves the points of an attracting cycle onto the exact cycle, with the least first.
void settle_on_cycle(const Map& map, const Eigen::VectorXd& scale, Attractor& cycle,
                     const Execution& execution);

} // namespace iterata::skeleton
