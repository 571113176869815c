// A simulator measures its own spectrum, tunes its drive, and stabilises a cycle inside its chaos.
// Each answer is checked against the theory or the simulator itself.

#include "pendulum.hpp"

#include <iterata/iterata.hpp>

#include <algorithm>
#include <iostream>

namespace {

using Eigen::Vector2d;

const Vector2d start(0.2, 0);

void require(bool holds, const std::string& claim) {
    if (!holds) {
        throw std::runtime_error("it is not true that " + claim);
    }
}

/// One step of the map is one period of the drive.
iterata::Map map_of(const Pendulum& pendulum) {
    const auto step = [pendulum](auto state, auto parameters, auto next) {
        const Pendulum varied{pendulum.damping, parameters[0], parameters[1]};
        Vector2d::Map(next.data()) = varied.advance({state[0], state[1]});
    };
    return iterata::Map::from_callback({step}, {"angle", "speed"},
                                       {{"drive", pendulum.drive}, {"torque", pendulum.torque}},
                                       {start(0), start(1)});
}

void measure_spectrum(const Pendulum& pendulum) {
    const iterata::Spectrum spectrum =
        iterata::lyapunov(map_of(pendulum), {.transient = 100, .steps = 2000});
    std::cout << "exponents for each period: " << spectrum.exponents << '\n';
    require(spectrum.exponents(0) > 5 * spectrum.errors(0), "the pendulum is chaotic");
    require(std::abs(spectrum.exponents.sum() + pendulum.damping * Pendulum::period) < 0.01,
            "areas shrink at the rate of the damping, as Liouville's theorem says");
}

/// Finds the gentle drive at which the pendulum passes each period's start at a wanted speed.
void tune_drive(Pendulum pendulum, double speed) {
    const iterata::Map map = map_of(pendulum);
    const auto miss = [&](const Eigen::VectorXd& drive) {
        const iterata::Orbit settled =
            iterata::orbit(map.with_params({{"drive", drive(0)}}), {.transient = 15, .steps = 1});
        return std::pow(settled.states(0, 1) - speed, 2);
    };
    const iterata::Bounds bounds{Eigen::VectorXd::Constant(1, 0),
                                 Eigen::VectorXd::Constant(1, 0.5)};
    pendulum.drive = iterata::minimize(iterata::Objective::pointwise(miss), bounds,
                                       {.max_evals = 1000, .target = 1e-16})
                         .x(0);
    std::cout << "drive for a speed of " << speed << ": " << pendulum.drive << '\n';

    Vector2d state = start;
    for (int n = 0; n < 100; ++n) {
        state = pendulum.advance(state);
    }
    require(std::abs(state(1) - speed) < 1e-6, "the tuned pendulum has that speed");
}

/// Waits for the chaos to pass near a saddle, and then holds it there with a small steady torque.
void stabilise(Pendulum pendulum) {
    constexpr double cap = 0.02;
    const iterata::Map map = map_of(pendulum);
    const iterata::Cycles found = iterata::fixed_points(
        map, {.bounds = {{"angle", {-3.1, 3.1}}, {"speed", {-3, 3}}}, .starts = 60});
    // The least unstable one is the easiest to hold.
    const auto saddle = std::ranges::min_element(found.cycles, {}, [](const iterata::Cycle& cycle) {
        return std::abs(cycle.multipliers(0));
    });
    require(saddle != found.cycles.end() && saddle->kind == iterata::CycleKind::Saddle,
            "there is a saddle, and no sink");
    std::cout << "saddle at " << saddle->points << " with multiplier "
              << saddle->multipliers(0).real() << '\n';

    iterata::Feedback feedback(
        iterata::stabilize(map, saddle->points, {.control = {"torque"}, .cap = cap}));
    Vector2d state = start;
    for (int n = 0; n < 5000; ++n) { // nothing in this loop allocates
        pendulum.torque = feedback(state)[0];
        state = pendulum.advance(state);
    }
    std::cout << "held at " << state.transpose() << " by a torque of " << pendulum.torque << '\n';
    require(std::abs(pendulum.torque) < 1e-9, "holding a cycle takes no torque");
    require((Pendulum().advance(state) - state).norm() < 1e-8,
            "that is a cycle of the free pendulum");
}

} // namespace

int main() try {
    const Pendulum pendulum;
    measure_spectrum(pendulum);
    tune_drive(pendulum, 0.2);
    stabilise(pendulum);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
