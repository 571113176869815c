#include "check.hpp"

#include <iterata/iterata.hpp>

namespace iterata::tests {
namespace {

const Test counting("Hénon has 19 cycles of period 12", [] {
    check(cycles(catalogue_map("henon"), 12, {.execution = {.threads = 2}}).cycles.size() == 19);
});

const Test cascade("the logistic map flips at 3 and at 1 + sqrt(6)", [] {
    const Continuation found = follow(catalogue_map("logistic"), "r", 0.5, 3.5);
    check(found.events.size() == 3 && found.events[0].kind == EventKind::Branch);
    check(near(found.events[1].value, 3, 1e-12) &&
          near(found.events[2].value, 1 + std::sqrt(6), 1e-12));
});

const Test collision("a collision's curve is where the fixed point is on the border", [] {
    const Map map = Map::parse("x' = a*x + mu if x < c else 5", {{"a", 0.5}, {"c", 1}}, {0});
    const Event event = follow(map, "mu", 0, 1).events.at(0);
    for (const Branch& half : follow_curve(map, event, "c", {0, 2})) {
        check((half.values.col(0) - half.values.col(1) / 2).abs().maxCoeff() < 1e-12);
    }
});

const Test two_wells("tanh has two basins, split at zero", [] {
    const Basins found =
        basins(Map::parse("x' = tanh(2*x)"), {.sweep = {.over = {{"x", {-3, -1e-9, 0, 1e-9, 3}}}}});
    check(found.attractors.size() == 2);
    check((found.labels == Column<std::int32_t>{{0, 0, Basins::undecided, 1, 1}}).all());
});

const Test control("small pushes hold Hénon's saddle", [] {
    const Map henon = catalogue_map("henon");
    const Cycle saddle = fixed_points(henon).cycles.at(1);
    const Controller controller = stabilize(henon, saddle.points, {.control = {"a"}, .cap = 0.1});
    check(near(controller.gain[0](0), -4.43490955, 1e-8));
    check(near(classify(controller.map, {.transient = 10'000}).mean(0), 0.6313544770895, 1e-12));
});

const Test switching("a root is a fixed point's equation too", [] {
    const Map map = Map::parse("x' = root(t^2 - x - 1, t, 0, 4)", {}, {1});
    check(near(fixed_points(map).cycles.at(0).points(0), (1 + std::sqrt(5)) / 2, 1e-14));
});

} // namespace
} // namespace iterata::tests
