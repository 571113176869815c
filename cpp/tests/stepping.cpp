#include "allocations.hpp"
#include "check.hpp"

#include <iterata/iterata.hpp>

namespace iterata::tests {
namespace {

constexpr auto henon_step = [](auto u, auto p, auto next) {
    next[0] = 1 - p[0] * (u[0] * u[0]) + u[1];
    next[1] = p[1] * u[0];
};

/// From text, traced, and opaque.
std::array<Map, 3> henon_maps() {
    const Values parameters{{"a", 1.4}, {"b", 0.3}};
    return {Map::parse("x' = 1 - a*x^2 + y; y' = b*x", parameters, {0.1, 0.1}),
            Map::from_lambda(henon_step, {"x", "y"}, parameters, {0.1, 0.1}),
            Map::from_callback({henon_step}, {"x", "y"}, parameters, {0.1, 0.1})};
}

Eigen::Vector2d henon(const Eigen::Vector2d& state, double a) {
    Eigen::Vector2d next;
    henon_step(state, std::array{a, 0.3}, next.data());
    return next;
}

#ifdef __GLIBC__ // elsewhere nothing is counted
const Test counter("both new and Eigen's malloc are counted", [] {
    const Map map = henon_maps()[0];
    const RealMatrix source = RealMatrix::Identity(2, 2);
    RealMatrix copy;
    check(allocations_in([&] { copy = source; }) == 1 && map(copy.col(1))(0) == 2);
    check(allocations_in([&] { check(map.with_name("h").name() == "h"); }) == 1);
});
#endif

const Test stepping("stepping is the plain loop, and allocates nothing from the first step", [] {
    for (const Map& map : henon_maps()) {
        Stepper stepper(map, {.jacobian = true});
        Eigen::Vector2d state(0.1, 0.1);
        Eigen::Vector2d expected = state;
        Eigen::Matrix2d jacobian;
        check(0 == allocations_in([&] {
                  for (int n = 0; n < 50; ++n) {
                      const double a = 1.4 - 0.001 * n;
                      stepper.set("a", a);
                      stepper.jacobian(state, jacobian);
                      check(jacobian.isApprox(Eigen::Matrix2d{{-2 * a * state(0), 1}, {0.3, 0}},
                                              1e-7));
                      stepper.step(state, 2);
                      expected = henon(henon(expected, a), a);
                      check(state == expected);
                  }
              }));
    }
});

const Test catalogue_steps("no map in the catalogue allocates, nor does a root", [] {
    std::vector maps{Map::parse("x' = root(t^2 - x - 1, t, 0, 4)", {}, {1})};
    std::ranges::transform(catalogue(), std::back_inserter(maps), &CatalogueEntry::map);
    for (const Map& map : maps) {
        Stepper stepper(map, {.jacobian = true});
        RealVector state = RealVector::Map(map.inputs().data(), map.dimension());
        RealMatrix jacobian(map.dimension(), map.dimension());
        check(0 == allocations_in([&] {
                  stepper.step(state, 20);
                  stepper.jacobian(state, jacobian);
              }));
        check(state.transpose() ==
              orbit(map, {.transient = 20, .steps = 1}).states.leftCols(map.dimension()).matrix());
        check(jacobian == map.jacobian(state));
    }
});

/// The saddle is at the positive root of a x^2 + (1 - b) x - 1.
Eigen::Vector2d saddle() { return Eigen::Vector2d(1, 0.3) * (std::sqrt(0.49 + 5.6) - 0.7) / 2.8; }

const Test feedback("every law holds a plant stepped elsewhere, and allocates nothing", [] {
    const std::array<StabilizeOptions, 4> designs{{
        {.control = {"a"}, .cap = 0.1},
        {.control = {"a"}, .method = ControlMethod::Lqr},
        {.control = {"x"}, .method = ControlMethod::Delayed},
        {.control = {"y", "x"}, .method = ControlMethod::Cancel, .poles = {0.5}},
    }};
    for (const Map& map : henon_maps()) {
        for (const StabilizeOptions& options : designs) {
            const Controller controller = stabilize(map, saddle().transpose(), options);
            Feedback law(controller);
            Stepper loop(controller.map);
            RealVector closed =
                RealVector::Map(controller.map.inputs().data(), controller.map.dimension());
            Eigen::Vector2d state = closed.head(2);
            check(0 == allocations_in([&] {
                      for (int n = 0; n < 3000; ++n) {
                          const std::span<const double> pushes = law(state);
                          const bool on_a = options.control[0] == "a";
                          state = henon(state, on_a ? 1.4 + pushes[0] : 1.4);
                          for (std::size_t j = 0; j < pushes.size() && !on_a; ++j) {
                              state(options.control[j] == "x" ? 0 : 1) += pushes[j];
                          }
                          loop.step(closed);
                          check(state == closed.head(2));
                      }
                  }));
            check(state.isApprox(saddle(), 1e-9));
        }
    }
});

const Test fuzzy("a Sugeno system infers one row, and allocates nothing", [] {
    SugenoSystem system{.inputs = 1, .sets = {{0, Shape::LinearS, {-1, 1}}}, .fallbacks = {0}};
    system.rules = {{.conditions = {{0, false}}, .consequents = {{0, 1}}},
                    {.conditions = {{0, true}}, .consequents = {{0, -1}}}};
    SugenoEvaluator square(system);
    using One = Eigen::Vector<double, 1>;
    check(0 == allocations_in([&] { check(square(One(-0.5))[0] == 0.25); }));
    check(throws<std::invalid_argument>("finite", [&] { (void)square(One(std::nan(""))); }));
    check(throws<std::invalid_argument>("not 2", [&] { (void)square(saddle()); }));
    check(square(One(0.75))[0] == 0.5625);
});

const Test mistakes("a stepper names what is wrong", [] {
    const Map map = henon_maps()[0];
    Stepper stepper(map);
    Eigen::Vector3d wrong(0, 0, 0);
    Eigen::Matrix2d out;
    check(throws<std::invalid_argument>("length 3", [&] { stepper.step(wrong); }));
    check(throws<std::invalid_argument>(".jacobian", [&] { stepper.jacobian(saddle(), out); }));
    check(throws<std::invalid_argument>("'c'", [&] { stepper.set("c", 1); }));
    check(throws<std::invalid_argument>("is a variable", [&] { stepper.set("x", 1); }));
    check(throws<std::invalid_argument>("'r'", [] { Stepper(Map::parse("x' = r*x")); }));
    Feedback law(stabilize(map, saddle().transpose()));
    check(throws<std::invalid_argument>("length 3", [&] { (void)law(wrong); }));
});

} // namespace
} // namespace iterata::tests
