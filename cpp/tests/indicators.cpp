#include "check.hpp"

#include <iterata/catalogue.hpp>
#include <iterata/indicators.hpp>

#include <numbers>

namespace iterata::tests {
namespace {

const double stretch = 2 * std::log(std::numbers::phi); // of the cat map

const Test steady("the cat map stretches alike over any time", [] {
    const Map cat = catalogue_map("cat");
    check((lyapunov_history(cat).exponents.abs() - stretch).abs().maxCoeff() < 1e-10);
    check((finite_time_exponents(cat, {.window = 7}).exponents.abs() - stretch).abs().maxCoeff() <
          1e-10);
    check(near(covariant_vectors(cat).least_angle(0), std::numbers::pi / 2, 1e-12));
    for (const Alignment& index : {sali(cat, {.times = {8, 9}}), gali(cat, 2, {.times = {8, 9}})}) {
        check(near(std::log(index.history(0) / index.history(1)), 2 * stretch, 1e-6));
    }
});

const Test tongue("the circle map locks on one half", [] {
    const Average found = rotation_number(catalogue_map("circle"),
                                          {.sweep = {.over = {{"Omega", {0.49, 0.5, 0.51}}}}});
    check((found.value - 0.5).abs().maxCoeff() < 1e-13);
});

const Test averaging("a smooth average converges to rounding", [] {
    const Map map = Map::parse("x' = mod(x + sqrt(2), 2*pi)", {}, {0});
    check(near(birkhoff_average(map, "cos(x)^2").value(0), 0.5, 1e-13));
});

const Test leaving("an orbit leaves on the side that it crosses", [] {
    const EscapeTimes found =
        escape_times(Map::parse("x' = 2*x"),
                     {.sweep = {.over = {{"x", {-1, 0, 0.25, 9}}}}, .bounds = {{"x", {-4, 4}}}});
    check((found.steps == Column<std::int64_t>{{3, -1, 5, 0}}).all());
    check((found.exit == Column<std::int32_t>{{0, EscapeTimes::stayed, 1, 1}}).all());
});

const Test ballistic("angles are unwrapped, on any number of threads", [] {
    const Displacement found = mean_squared_displacement(
        Map::parse("x' = mod(x + w, 1)", {}, {0}), {{"w", std::vector(300, 0.75)}},
        {.times = {1000}, .execution = {.threads = 3}});
    check(found.squared(0) == 750 * 750 && found.members(0) == 300);
});

const Test parabola("a saddle's unstable manifold is a parabola", [] {
    const Map map = Map::parse("x' = 2*x; y' = y/2 + 7*x^2", {}, {0, 0});
    const Manifolds found =
        manifolds(map, {Table<double>::Zero(1, 2)}, {.bounds = {{"x", {-1, 1}}, {"y", {-3, 3}}}});
    check(found.curves.size() == 4);
    for (const auto& [points, stable, saddle] : found.curves) {
        const Column<double> x = points.col(0);
        check((stable ? x : Column<double>(points.col(1) - 2 * x * x)).abs().maxCoeff() < 1e-9);
    }
});

} // namespace
} // namespace iterata::tests
