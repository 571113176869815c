#pragma once

#include "skeleton/shooting.hpp"

namespace iterata::skeleton {

/// Newton's step for a cycle of up to three variables, through the product of its Jacobians. It is
/// several times faster than CyclicSystem, and declines (false) where that product would lose
/// accuracy: if it is huge, or nearly has a multiplier of 1.
bool condensed_step(const Shooting& shooting, VectorXd& step);

} // namespace iterata::skeleton
