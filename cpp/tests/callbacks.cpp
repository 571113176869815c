#include "check.hpp"

#include <iterata/iterata.hpp>

#include <random>

namespace iterata::tests {
namespace {

double exponent_of(Callback::Function step) {
    return lyapunov(Map::from_callback({std::move(step)}, {"x"}, {}, {0.1})).exponents(0);
}

const Test adding("a step may add to its result, which starts at zero", [] {
    const auto step = [](auto x, auto, auto next) { next[0] += 4 * x[0] * (1 - x[0]); };
    check(near(exponent_of(step), std::log(2), 2e-3));
});

const Test noise("a step with noise has no exponent", [] {
    std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed,cert-msc51-cpp)
    const auto step = [&](auto x, auto, auto next) {
        next[0] = 3.9 * x[0] * (1 - x[0]) + 1e-4 * std::generate_canonical<double, 30>(random);
    };
    check(throws<std::invalid_argument>("two answers", [&] { exponent_of(step); }));
});

const Test floats("a step in single precision needs a Jacobian", [] {
    const auto step = [](auto state, auto, auto next) {
        const auto x = static_cast<float>(state[0]);
        next[0] = 3.9F * x * (1 - x);
    };
    check(throws<std::invalid_argument>("single precision", [&] { exponent_of(step); }));
    // Its orbit loses a bit at each step, and so passes through floats.
    const auto tent = [](auto x, auto, auto next) { next[0] = 2 * std::min(x[0], 1 - x[0]); };
    check(near(exponent_of(tent), std::log(2), 1e-3));
});

} // namespace
} // namespace iterata::tests
