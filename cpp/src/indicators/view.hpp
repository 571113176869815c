#pragma once

#include "indicators/plane.hpp"
#include "iterata/manifolds.hpp"

namespace iterata::indicators {

/// Where manifolds are shown, and where they are followed.
struct View {
    Box bounds; // of the window
    Rectangle window;
    Rectangle world;
};

View view_of(const Map& map, const Table<double>& saddles, const ManifoldOptions& options);

} // namespace iterata::indicators
