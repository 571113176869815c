#include "iterata/follow.hpp"

#include "iterata/orbit.hpp"
#include "skeleton/follower.hpp"
#include "skeleton/newton.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace skeleton;
using dynamics::quote;

/// The points of the cycle that the map's start leads to.
Table<double> attracting_cycle(const Map& map, const std::string& place,
                               const Execution& execution) {
    const Chart chart = classify(map, {.max_period = 1024, .execution = execution});
    const auto regime = static_cast<Regime>(chart.regime(0));
    const auto points_of = [&](Index period) {
        const Orbit run =
            orbit(map, {.transient = chart.steps(0), .steps = period - 1, .execution = execution});
        return Table<double>(Table<double>::Map(run.states.data(), period, map.dimension()));
    };
    if (chart.period(0) > 0) {
        return points_of(chart.period(0));
    }
    // At a bifurcation, or on a repelling cycle, the orbit is undecided but near its cycle.
    for (Index period = 1; regime == Regime::Undecided && period <= 64; ++period) {
        const Table<double> points = points_of(period);
        CycleSolver solver(map, execution, period, sizes_of(map, points));
        VectorXd u = unknowns_of(points);
        if (solver.solve(u) && solver.shooting.distance(u, unknowns_of(points), 0) < 0.02 &&
            !solver.repeats(u)) {
            return table_of(solver.shooting, u);
        }
    }
    constexpr std::array words{"has a period above 1024", "is quasiperiodic", "is chaotic",
                               "is hyperchaotic",         "escapes",          "becomes undefined",
                               "does not settle"};
    throw std::invalid_argument(
        "at " + place + " the orbit of " + dynamics::title_of(map) + " " + words[chart.regime(0)] +
        ", so there is no cycle to follow; start where it is periodic, or give cycle");
}

} // namespace

Continuation follow(const Map& map, const std::string& parameter, double start, double stop,
                    const FollowOptions& options) {
    if (!std::isfinite(stop - start) || start == stop) {
        throw std::invalid_argument("the range of " + parameter +
                                    " must be two different finite values, not (" + quote(start) +
                                    ", " + quote(stop) + ")");
    }
    dynamics::require_range("max_period", options.max_period, 1, 4096);
    const Interval range{std::min(start, stop), std::max(start, stop)};
    const bool inside = options.cycle.size() > 0 && options.cycle_value >= range.low &&
                        options.cycle_value <= range.high;
    const double value = inside ? options.cycle_value : start;
    dynamics::parameter_index(map.accepting({parameter}), parameter, "follow");
    const Map begun = map.with_params({{parameter, value}});
    dynamics::require_parameters(begun);
    require_manageable(begun, 1);

    const std::string place = parameter + " = " + quote(value);
    const Table<double> points = options.cycle.size() > 0
                                     ? options.cycle
                                     : attracting_cycle(begun, place, options.execution);
    VectorXd u(points.size() + 1);
    u << polished(begun, options.execution, points, "at " + place + ", cycle"), value;
    VectorXd scale(begun.dimension() + 1);
    scale << sizes_of(begun, points), range.high - range.low;

    Follower follower(begun, parameter, range, options, scale);
    for (const double end : {stop, start}) {
        if (end != value) {
            follower.begin(u, end - value);
        }
    }
    Continuation result = std::move(follower).run();
    std::ranges::stable_sort(result.events, {},
                             [&](const Event& event) { return std::abs(event.value - start); });
    return result;
}

} // namespace iterata
