#pragma once

// What the analyses of Lyapunov exponents share.

#include "dynamics/tangents.hpp"

namespace iterata::dynamics {

/// The checked number of exponents; all of them for 0.
int exponent_count(const Map& map, Index count);

/// The kernel that iterates the map with these tangents, which must be the first rows taken.
const Kernel& tangent_kernel(const Job& job, const TangentRows& rows, bool kicked);

/// Lays the job out for that many tangents, and announces the work.
TangentRows lay_out_tangents(Job& job, int count, Index transient, Index steps);

/// Takes the transient, whose end aligns the tangents, and starts their measurements.
void align(Block& block, Tangents& tangents, const Kernel& kernel, Index transient);

/// The lanes whose first tangent has grown by more than shear or a poor start could explain.
LaneMask expanding(const Block& block, const TangentRows& rows);

} // namespace iterata::dynamics
