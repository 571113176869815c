#pragma once

#include "iterata/execution.hpp"
#include "iterata/sweep.hpp"

#include <cstdint>

namespace iterata::raster {

/// The greys of a picture, whose background is 0.
inline constexpr std::uint8_t orbit_ink = 255, graph_ink = 128, diagonal_ink = 64;
inline constexpr Index max_size = 4096;

/// Each row holds one picture's size x size pixels, from the top left.
using Pictures = Table<std::uint8_t>;
using Rows = Eigen::Ref<const Table<double>>;

/// A cobweb for each row of `orbits`, over the diagonal and the graph of the map.
/// `frames` holds (low, high) for both axes. `graphs` holds the map's values at the size + 1 edges
/// of the columns of pixels. What lies outside the frame, or is NaN, is not drawn.
Pictures cobwebs(const Rows& orbits, const Rows& graphs, const Rows& frames, Index size,
                 const Execution& execution = {});

/// A dot for each (x, y) in a row of `orbits`. `frames` holds (left, right, bottom, top).
Pictures portraits(const Rows& orbits, const Rows& frames, Index size,
                   const Execution& execution = {});

} // namespace iterata::raster
