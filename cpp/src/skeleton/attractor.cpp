#include "skeleton/attractor.hpp"

#include "iterata/orbit.hpp"
#include "skeleton/newton.hpp"

namespace iterata::skeleton {
namespace {

constexpr Index covering_steps = 32'768;

} // namespace

std::optional<Attractor> attractor_of(Map map, const Execution& execution) {

    const int d = map.dimension();
    Attractor found;
    // What looks like chaos may be a transient, so it must look the same after a long orbit.
    for (int attempt = 0; attempt < 4; ++attempt) {
        const Chart chart = classify(map, {.max_period = covering_steps, .execution = execution});
        const auto regime = static_cast<Regime>(chart.regime(0));
        if (regime >= Regime::Escaped) {
            break;
        }
        found.exponents = chart.exponents.transpose();
        if (attempt > 0 && chart.period(0) == 0) {
            found.regime = regime;
            return found;
        }
        const Index count = chart.period(0) > 0 ? chart.period(0) : covering_steps;
        const Orbit run =
            orbit(map, {.transient = chart.steps(0), .steps = count - 1, .execution = execution});
        found.points = Table<double>::Map(run.states.data(), count, d);
        if (run.escapes.step(0) >= 0) {
            break;
        }
        if (chart.period(0) > 0) {
            found.regime = regime;
            found.period = count;
            found.continuum = std::abs(found.exponents(0)) * static_cast<double>(count) <
                              dynamics::neutral_log_multiplier;
            return found;
        }
        map = map.with_start({&found.points(count - 1, 0), &found.points(count - 1, 0) + d});
    }
    return std::nullopt;
}

void settle_on_cycle(const Map& map, const VectorXd& scale, Attractor& cycle,
                     const Execution& execution) {
    if (!is_manageable(map, cycle.period)) {
        return;
    }
    CycleSolver solver(map, execution, cycle.period, scale);
    VectorXd u = unknowns_of(cycle.points);
    if (solver.solve(u) && solver.shooting.distance(u, unknowns_of(cycle.points), 0) < 1e-4) {
        cycle.points = describe(solver.shooting, u).points;
    }
}

} // namespace iterata::skeleton
