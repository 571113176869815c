// Jobs big enough to be shared out, so that the thread sanitizer sees every analysis at work.

#include "check.hpp"

#include <iterata/iterata.hpp>

#include <cfenv>
#include <future>

namespace iterata::tests {
namespace {

/// Equal, with NaN in the same places.
template <class Array> bool same(const Array& a, const Array& b) {
    return a.size() == b.size() &&
           (a.array() == b.array() || (a.array().isNaN() && b.array().isNaN())).all();
}

/// Whether one thread and three give the same array.
template <class Job> bool ignores_threads(Job job) {
    return same(job(Execution{.threads = 1}), job(Execution{.threads = 3}));
}

const Sweep grid{.over = {{"b", linspace(-0.3, 0.3, 9)}, {"a", linspace(0.1, 1.6, 45)}}};

const Test sweeps("sweeps ignore the threads, with and without carry", [] {
    const Map map = catalogue_map("henon");
    for (const bool carry : {false, true}) {
        const Sweep sweep{.over = grid.over, .carry = carry};
        check(ignores_threads([&](const Execution& execution) {
            return orbit(map,
                         {.sweep = sweep, .transient = 2000, .steps = 20, .execution = execution})
                .states;
        }));
        check(ignores_threads([&](const Execution& execution) {
            return lyapunov(map, {.sweep = sweep, .steps = 500, .execution = execution}).exponents;
        }));
        check(ignores_threads([&](const Execution& execution) {
            return classify(map, {.sweep = sweep, .steps = 2000, .execution = execution}).exponents;
        }));
        check(ignores_threads([&](const Execution& execution) {
            return bifurcation(map, {.sweep = sweep, .variable = "x*y", .execution = execution})
                .values;
        }));
    }
});

const Test hard_spectra("so do wide frames, roots, and orbits that fall onto a cycle", [] {
    for (const Map& map :
         {logistic_lattice(9).map(), Map::parse("x' = root(t^3 + t - 3*cos(x), t, -4, 4)"),
          Map::parse("x' = 1 - 2*abs(x)")}) {
        const Sweep sweep{.over = {{map.variables()[0], linspace(0.1, 0.9, 75)}}};
        check(ignores_threads([&](const Execution& execution) {
            return lyapunov(map,
                            {.sweep = sweep, .transient = 50, .steps = 200, .execution = execution})
                .exponents;
        }));
    }
});

const Test skeleton("so do cycles, basins, continuation and control", [] {
    const Map map = catalogue_map("henon");
    check(ignores_threads([&](const Execution& execution) {
        return cycles(map, 9, {.execution = execution}).cycles.at(3).points;
    }));
    const Sweep starts{.over = {{"x", linspace(-2, 2, 60)}, {"y", linspace(-2, 2, 60)}}};
    check(ignores_threads([&](const Execution& execution) {
        return basins(map.with_params({{"a", 1.07}}), {.sweep = starts, .execution = execution})
            .labels;
    }));
    check(ignores_threads([&](const Execution& execution) {
        const Event flip = follow(map, "a", 0.2, 1, {.execution = execution}).events.at(0);
        return follow_curve(map, flip, "b", {0, 0.5}, execution)[0].values;
    }));
    check(ignores_threads([&](const Execution& execution) {
        const StabilizeOptions options{
            .control = {"x"}, .method = ControlMethod::Delayed, .execution = execution};
        return stabilize(map, fixed_points(map).cycles.at(1).points, options).gain.at(0);
    }));
});

const Test indicators("so do the indicators", [] {
    const Map map = catalogue_map("henon");
    const auto holds = [&](auto options, auto analysis) {
        options.sweep = grid;
        options.steps = 300;
        return ignores_threads([&](const Execution& execution) {
            options.execution = execution;
            return analysis(options);
        });
    };
    check(holds(HistoryOptions{}, [&](auto& o) { return lyapunov_history(map, o).exponents; }));
    check(holds(FiniteTimeOptions{},
                [&](auto& o) { return finite_time_exponents(map, o).exponents; }));
    check(holds(CovariantOptions{.settle = 30, .keep = false},
                [&](auto& o) { return covariant_vectors(map, o).mean_angle; }));
    check(holds(AlignmentOptions{}, [&](auto& o) { return sali(map, o).value; }));
    check(holds(AverageOptions{}, [&](auto& o) { return birkhoff_average(map, "x", o).value; }));
    check(holds(RotationOptions{}, [&](auto& o) { return rotation_number(map, o).value; }));
    check(holds(EscapeOptions{.bounds = {{"x", {-2, 2}}}},
                [&](auto& o) { return escape_times(map, o).steps; }));
    check(holds(DisplacementOptions{}, [&](auto& o) {
        return mean_squared_displacement(map, {{"x", linspace(0, 0.1, 9)}}, o).squared;
    }));
    check(ignores_threads([&](const Execution& execution) {
        const Table<double> saddle = fixed_points(map).cycles.at(1).points;
        return manifolds(map, {saddle}, {.length = 3, .execution = execution}).curves.at(0).points;
    }));
    const Table<double> orbits = orbit(map, {.sweep = grid}).states;
    const Table<double> frames = Table<double>{{-2, 2, -1, 1}}.replicate(orbits.rows(), 1);
    check(ignores_threads([&](const Execution& execution) {
        return raster::portraits(orbits, frames, 64, execution);
    }));
});

const Test learning("so do objectives from text, networks and fuzzy systems", [] {
    const Bounds box{RealVector::Constant(2, -5), RealVector::Constant(2, 5)};
    check(ignores_threads([&](const Execution& execution) {
        const Objective objective =
            Objective::parse("root(t^3 + t - x, t, -9, 9)^2 + sin(y)", {"x", "y"});
        return minimize(objective, box,
                        {.method = Method::BlackHole,
                         .max_evals = 20'000,
                         .stars = 5000,
                         .execution = execution})
            .x;
    }));
    const Points x = Points::Random(3000, 3);
    const Points y = x.col(1).cwiseProduct(x.col(2));
    check(ignores_threads([&](const Execution& execution) {
        return train_regressor({x, y}, {.hidden_layer_sizes = {64},
                                        .alpha = 0.1,
                                        .max_evals = 20,
                                        .execution = execution})
            .network.predict(x, execution);
    }));
    check(ignores_threads([&](const Execution& execution) {
        return fit_sugeno(x, y, {}, {.sets = 2, .max_evals = 60, .execution = execution}).held_out;
    }));
});

const Test sharing("threads may share a fresh map, and the closed loop of a callback", [] {
    const Callback logistic{[](auto x, auto p, auto next) { next[0] = p[0] * x[0] * (1 - x[0]); }};
    const Map opaque = Map::from_callback(logistic, {"x"}, {{"r", 3.8}}, {0.3});
    const Table<double> fixed{{1 - 1 / 3.8}};
    for (const Map& map :
         {catalogue_map("ikeda"), stabilize(opaque, fixed, {.poles = {0.5}}).map}) {
        const auto work = [&] {
            RealVector state = map(RealVector::Map(map.inputs().data(), map.dimension()));
            Stepper(map).step(state, 100);
            return map.jacobian(state).sum() + lyapunov(map, {.steps = 300}).exponents(0);
        };
        std::array others{std::async(std::launch::async, work),
                          std::async(std::launch::async, work)};
        const double own = work();
        check(others[0].get() == own && others[1].get() == own);
    }
});

const Test lanes("any number of lanes gives the plain loop's bits", [] {
    const Map map = Map::parse("t = x*y; x' = t - a/(2 + t*t) if x < y else -y; y' = x - abs(t)/3",
                               {}, {0.2, 0.4});
    for (Index points = 1; points <= 70; ++points) {
        const std::vector<double> values = linspace(0.5, 1.5, points);
        const Orbit found = orbit(
            map, {.sweep = {.over = {{"a", values}}}, .steps = 7, .execution = {.threads = 1}});
        for (Index i = 0; i < points; ++i) {
            double x = 0.2;
            double y = 0.4;
            for (int n = 0; n < 7; ++n) {
                const double t = x * y;
                y = std::exchange(x, x < y ? t - values[i] / (2 + t * t) : -y) - std::abs(t) / 3;
            }
            check(found.states(i, 14) == x && found.states(i, 15) == y);
        }
    }
});

const Test rounding("the caller's rounding mode changes nothing, and is left as it was", [] {
    const Map map = catalogue_map("henon");
    const Orbit usual = orbit(map);
    std::fesetround(FE_UPWARD);
    const Orbit upward = orbit(map);
    const int after = std::fegetround();
    std::fesetround(FE_TONEAREST);
    check(after == FE_UPWARD && same(usual.states, upward.states));
});

} // namespace
} // namespace iterata::tests
