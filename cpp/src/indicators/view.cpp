#include "indicators/view.hpp"

#include "dynamics/checks.hpp"
#include "iterata/orbit.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::indicators {
namespace {

using dynamics::quote;

Rectangle rectangle_of(const Box& box) {
    const auto& [x, y] = std::tie(box[0].second, box[1].second);
    return {{x.low, y.low}, {x.high - x.low, y.high - y.low}};
}

/// The range in which cycles are sought by default, widened to hold the saddles.
Box search_bounds(const Map& map, const Table<double>& saddles, const Execution& execution) {
    Box box = cycles(map, 1, {.starts = 1, .execution = execution}).bounds;
    const Rectangle angles = angle_ranges(map, execution);
    for (int i = 0; i < 2; ++i) {
        auto& [low, high] = box[i].second;
        const double margin = (high - low) / 10;
        low = std::min(low, saddles.col(i).minCoeff() - margin);
        high = std::max(high, saddles.col(i).maxCoeff() + margin);
        if (angles.size(i) > 0) {
            box[i].second = {angles.low(i), angles.low(i) + angles.size(i)};
        }
    }
    return box;
}

/// The part of `box` that holds the saddles and the attractors beside them, with a margin.
Box narrowed(Box box, const Map& map, const Table<double>& saddles, const Execution& execution) {
    OrbitOptions options{.transient = 100, .steps = 1000, .execution = execution};
    for (int i = 0; i < 2; ++i) {
        Axis& axis = options.sweep.at.emplace_back(Axis{box[i].first, {}});
        const double nudge = (i + 1) * 1e-4 * (box[i].second.high - box[i].second.low);
        for (Index k = 0; k < std::min<Index>(saddles.rows(), 32); ++k) {
            axis.values.insert(axis.values.end(), {saddles(k, i) - nudge, saddles(k, i) + nudge});
        }
    }
    const Orbit orbits = orbit(map, options);
    const Rectangle angles = angle_ranges(map, execution);
    for (int i = 0; i < 2; ++i) {
        auto& [low, high] = box[i].second;
        double least = saddles.col(i).minCoeff();
        double greatest = saddles.col(i).maxCoeff();
        for (Index k = 0; k < orbits.states.rows(); ++k) {
            for (Index cell = i; orbits.escapes.step(k) < 0 && cell < orbits.states.cols();
                 cell += 2) {
                least = std::min(least, orbits.states(k, cell));
                greatest = std::max(greatest, orbits.states(k, cell));
            }
        }
        const double size = greatest - least;
        if (angles.size(i) == 0 && size > 0.01 * (high - low)) {
            low = std::max(low, least - size / 4);
            high = std::min(high, greatest + size / 4);
        }
    }
    return box;
}

Box with_given(Box box, const Map& map, const Box& given) {
    for (const auto& [name, range] : given) {
        const int i = map.input_index(name, "bounds");
        if (i >= 2 || !(range.low < range.high) || !std::isfinite(range.high - range.low)) {
            throw std::invalid_argument(
                "bounds must give a variable finite edges, the lower first, "
                "not '" +
                name + "' (" + quote(range.low) + ", " + quote(range.high) + ")");
        }
        box[i].second = range;
    }
    return box;
}

} // namespace

View view_of(const Map& map, const Table<double>& saddles, const ManifoldOptions& options) {
    Execution quiet = options.execution;
    quiet.progress = {};
    const Box wide = search_bounds(map, saddles, quiet);
    const Box bounds = with_given(narrowed(wide, map, saddles, quiet), map, options.bounds);
    const Rectangle window = rectangle_of(bounds);
    const Rectangle rest = rectangle_of(wide);
    const Eigen::Array2d low = window.low.min(rest.low);
    return {bounds, window, {low, (window.low + window.size).max(rest.low + rest.size) - low}};
}

} // namespace iterata::indicators
