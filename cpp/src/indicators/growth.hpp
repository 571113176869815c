#pragma once

#include "indicators/plane.hpp"
#include "iterata/manifolds.hpp"

namespace iterata::indicators {

/// The curves of one manifold of one cycle, whose points are the saddles from `first_saddle` on.
Manifolds trace(Plane& plane, const Table<double>& cycle, Index first_saddle, bool stable,
                const ManifoldOptions& options);

} // namespace iterata::indicators
