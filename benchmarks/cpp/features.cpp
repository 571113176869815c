#include "timing.hpp"

#include <iterata/iterata.hpp>

#include <cstdio>

namespace {

using namespace iterata;

/// Times what `prepare` returns, for a tiny size, a usual one, and ten times that.
void report(const char* name, const char* unit, Index tiny, Index usual,
            const std::function<std::function<void()>(Index)>& prepare) {
    for (const Index size : {tiny, usual, 10 * usual}) {
        std::printf("%s, %td %s\t%.3g\n", name, size, unit, seconds_of(prepare(size)));
    }
}

void report_call(const char* name, const char* unit, Index tiny, Index usual,
                 const std::function<void(Index)>& work) {
    report(name, unit, tiny, usual, [&](Index size) { return [&work, size] { work(size); }; });
}

constexpr auto henon_step = [](auto u, auto p, auto next) {
    next[0] = 1 - p[0] * u[0] * u[0] + u[1];
    next[1] = p[1] * u[0];
};

Map opaque_henon() {
    return Map::from_callback({henon_step}, {"x", "y"}, {{"a", 1.4}, {"b", 0.3}}, {0.1, 0.1});
}

Sweep over_a(Index points) { return {.over = {{"a", linspace(1, 1.4, points)}}}; }

void time_maps() {
    report("Map::parse", "variables", 3, 100, [](Index size) {
        return [text = logistic_lattice(static_cast<int>(size)).equations] { Map::parse(text); };
    });
    report("Map::from_lambda", "variables", 3, 100, [](Index size) {
        return [names = logistic_lattice(static_cast<int>(size)).map().variables()] {
            const auto ring = [](auto u, auto, auto next) {
                for (std::size_t i = 0; i < u.size(); ++i) {
                    next[i] = 3.6 * u[i] * (1 - u[i]) + 0.1 * u[(i + 1) % u.size()];
                }
            };
            Map::from_lambda(ring, names);
        };
    });
    for (const Map& map : {catalogue_map("henon"), opaque_henon()}) {
        const char* const name = map.equations().empty() ? "Stepper on a callback" : "Stepper";
        report_call(name, "calls", 1, 100'000, [&](Index calls) {
            Stepper stepper(map);
            Eigen::Vector2d state(0.1, 0.1);
            for (Index n = 0; n < calls; ++n) {
                stepper.step(state);
            }
        });
    }
}

void time_sweeps(const Map& map) {
    report_call("orbit", "steps", 10, 1'000'000, [&](Index n) { orbit(map, {.steps = n}); });
    report_call("lyapunov", "points", 1, 1000,
                [&](Index n) { lyapunov(map, {.sweep = over_a(n)}); });
    report_call("lyapunov on a callback", "steps", 100, 100'000,
                [&](Index n) { lyapunov(opaque_henon(), {.transient = 0, .steps = n}); });
    report_call("classify", "points", 1, 1000,
                [&](Index n) { classify(map, {.sweep = over_a(n)}); });
    report_call("bifurcation", "points", 1, 1000,
                [&](Index n) { bifurcation(map, {.sweep = over_a(n)}); });
    report_call("basins", "rows of 100 starts", 1, 100, [&](Index n) {
        basins(map.with_params({{"a", 1.07}}),
               {.sweep = {.over = {{"x", linspace(-2, 2, n)}, {"y", linspace(-2, 2, 100)}}}});
    });
}

void time_indicators(const Map& map) {
    report_call("sali", "points", 1, 1000, [&](Index n) { sali(map, {.sweep = over_a(n)}); });
    report_call("covariant_vectors", "steps", 10, 10'000,
                [&](Index n) { covariant_vectors(map, {.steps = n}); });
    report_call("rotation_number", "points", 1, 100,
                [&](Index n) { rotation_number(map, {.sweep = over_a(n)}); });
    report_call("escape_times", "points", 1, 1000, [&](Index n) {
        escape_times(map, {.sweep = over_a(n), .bounds = {{"x", {-2, 2}}}});
    });
    const Table<double> saddle = fixed_points(map).cycles.at(1).points;
    report_call("manifolds", "windows long", 1, 10,
                [&](Index n) { manifolds(map, {saddle}, {.length = static_cast<double>(n)}); });
}

void time_skeleton(const Map& map) {
    report_call("cycles of period 12", "starts", 10, 2000,
                [&](Index n) { cycles(map, 12, {.starts = n}); });
    report_call("follow", "as the longest period", 1, 8,
                [&](Index n) { follow(map, "a", 0.2, 1.06, {.max_period = n}); });
    report("stabilize", "variables", 3, 8, [](Index n) {
        // A ring's uniform fixed point is the logistic map's own.
        const Map ring = logistic_lattice(static_cast<int>(n)).map();
        const double level = 1 - 1 / ring.inputs()[ring.input_index("r", "the benchmark")];
        return [ring, n, level] {
            stabilize(ring, Table<double>::Constant(1, n, level), {.method = ControlMethod::Lqr});
        };
    });
    const Controller controller =
        stabilize(map, fixed_points(map).cycles.at(1).points, {.control = {"a"}, .cap = 0.1});
    report_call("Feedback", "calls", 1, 100'000, [&](Index calls) {
        Feedback feedback(controller);
        for (Index n = 0; n < calls; ++n) {
            (void)feedback(Eigen::Vector2d(0.63, 0.19));
        }
    });
}

void time_learning(const Map& map) {
    report("fit", "rows", 20, 100, [&](Index n) {
        const Table<double> exact =
            Table<double>::Map(orbit(map, {.steps = n}).states.data(), n, 2);
        return [&map, series = Table<double>(exact + 0.01 * Table<double>::Random(n, 2))] {
            fit(map, {series}, {.free = {{"a", 0, 2}, {"b", -1, 1}}});
        };
    });
    report_call("minimize", "variables", 2, 5, [](Index n) {
        const auto rastrigin = [](const Eigen::VectorXd& x) {
            return (x.array().square() - 10 * (6.28 * x.array()).cos()).sum();
        };
        minimize(Objective::pointwise(rastrigin),
                 {RealVector::Constant(n, -5), RealVector::Constant(n, 5)});
    });
    const auto product = [](Index rows) {
        const Points x = Points::Random(rows, 2);
        return Examples{x, x.col(0).cwiseProduct(x.col(1))};
    };
    report("train_regressor", "rows", 20, 1000, [&](Index n) {
        return [examples = product(n)] { train_regressor(examples, {.alpha = 0.01}); };
    });
    report("fit_sugeno", "rows", 20, 1000, [&](Index n) {
        return [examples = product(n)] { fit_sugeno(examples.inputs, examples.targets); };
    });
    const Examples examples = product(200);
    const SugenoSystem system =
        fit_sugeno(examples.inputs, examples.targets, {}, {.sets = 3}).system;
    report("infer", "rows", 1, 100'000,
           [&](Index n) { return [&system, rows = product(n).inputs] { infer(system, rows); }; });
    report_call("SugenoEvaluator", "calls", 1, 10'000, [&](Index calls) {
        SugenoEvaluator evaluator(system);
        for (Index n = 0; n < calls; ++n) {
            (void)evaluator(Eigen::Vector2d(0.3, 0.4));
        }
    });
}

} // namespace

void time_features() {
    const Map henon = catalogue_map("henon");
    time_maps();
    time_sweeps(henon);
    time_indicators(henon);
    time_skeleton(henon);
    time_learning(henon);
}
