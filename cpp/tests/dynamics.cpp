#include "check.hpp"

#include <iterata/iterata.hpp>

#include <numbers>

namespace iterata::tests {
namespace {

std::vector<double> spaced(double low, double high, int count) {
    std::vector<double> values(count);
    Eigen::Map<Eigen::ArrayXd>(values.data(), count).setLinSpaced(low, high);
    return values;
}

const Test full_logistic("the logistic map at r = 4 has exponent ln 2", [] {
    const auto map = Map::parse("x' = r*x*(1 - x)", {{"r", 4.0}}, {0.3});
    check(near(lyapunov(map, {.steps = 100'000}).exponents(0), std::numbers::ln2, 1e-3));
});

const Test diagonal("a diagonal map has the logs of its entries", [] {
    const auto map =
        Map::parse("v' = v/8; w' = a*w; x' = x/2; y' = 2*y; z' = -z", {}, {0, 0, 0, 0, 0});
    for (const int points : {1, 13}) {
        const Spectrum spectrum =
            lyapunov(map, {.sweep = {.over = {{"a", std::vector(points, 0.25)}}}});
        for (int k = 0; k < 5; ++k) {
            check(near(spectrum.exponents(points - 1, k), (1 - k) * std::numbers::ln2, 1e-12));
        }
    }
});

const Test periods("periods double, and then the orbit escapes", [] {
    const Chart chart =
        classify(catalogue_map("logistic"), {.sweep = {.over = {{"r", {2.5, 3.2, 3.5, 4.5}}}}});
    check(chart.period(0) == 1 && chart.period(1) == 2 && chart.period(2) == 4);
    check(static_cast<Regime>(chart.regime(3)) == Regime::Escaped);
});

const Test threads("threads change nothing, for any map in the catalogue", [] {
    for (const CatalogueEntry& entry : catalogue()) {
        const Map map = entry.map();
        const double start = entry.start[0];
        const Sweep sweep{.over = {{map.variables()[0], spaced(start - 1, start + 1, 150)}}};
        const auto chart = [&](int count) {
            return classify(map, {.sweep = sweep, .steps = 4000, .execution = {.threads = count}});
        };
        const auto diagram = [&](int count) {
            return bifurcation(map, {.sweep = sweep, .bins = 7, .execution = {.threads = count}});
        };
        check((chart(1).steps == chart(3).steps).all());
        check((diagram(1).values == diagram(3).values).all());
        check(orbit(map, {.sweep = sweep, .steps = 9}).states(0, 0) == start - 1);
    }
});

const Test signed_zero("minus zero keeps its sign in lanes", [] {
    const Map map = Map::parse("x' = atan2(-x, -1)");
    const Orbit found = orbit(map, {.sweep = {.over = {{"x", std::vector(11, 0.0)}}},
                                    .steps = 1,
                                    .execution = {.threads = 1}});
    check((found.states.col(1) == -std::numbers::pi).all());
});

const Test callback("a callback needs no Jacobian", [] {
    const Callback halve{
        [](auto state, auto parameters, auto out) { out[0] = parameters[0] * state[0] + 1; }};
    const Map map =
        Map::from_callback(halve, {"x"}, {"a"}).with_params({{"a", 0.5}}).with_start({0});
    check(near(lyapunov(map).exponents(0), -std::numbers::ln2, 1e-8));
});

const Test stopping("progress may stop a job", [] {
    const Execution execution{.threads = 2,
                              .progress = [](double) { throw std::runtime_error("enough"); }};
    check(throws<std::runtime_error>("enough", [&] {
        lyapunov(catalogue_map("henon"), {.sweep = {.over = {{"a", spaced(1, 1.2, 500)}}},
                                          .steps = 1'000'000'000'000,
                                          .execution = execution});
    }));
});

const Test errors("errors quote the bad value", [] {
    const Map henon = catalogue_map("henon");
    check(throws<std::invalid_argument>("not -1", [&] { orbit(henon, {.steps = -1}); }));
    check(throws<std::invalid_argument>("'hennon'", [] { catalogue_map("hennon"); }));
    check(throws<TooLarge>("GB", [&] { orbit(henon, {.steps = 100'000'000'000'000}); }));
    check(throws<std::invalid_argument>(
        "needs a compiler", [&] { orbit(henon, {.execution = {.backend = Backend::Compiled}}); }));
});

} // namespace
} // namespace iterata::tests
