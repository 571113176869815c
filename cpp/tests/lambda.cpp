#include "check.hpp"

#include <iterata/lambda.hpp>
#include <iterata/lyapunov.hpp>

#include <algorithm>
#include <array>

namespace iterata::tests {
namespace {

/// Whether the traced function gives, at a few states, what it gives when called on doubles.
template <class Function> bool agrees(Function function, double tolerance = 0) {
    const Map map = Map::from_lambda(
        [&](auto u, auto) { return std::tuple{function(u[0], u[1]), 0}; }, {"x", "y"});
    const auto states = {std::pair{0.3, 0.7}, {0.7, 0.3}, {-0.5, 0.5}, {0.5, 0.5}, {-0.25, -0.9}};
    return std::ranges::all_of(states, [&](auto state) {
        const double expected = function(state.first, state.second);
        return near(map(Eigen::Vector2d(state.first, state.second))(0), expected, tolerance);
    });
}

const Test text("a lambda becomes the equations that one would have written", [] {
    const auto step = [](auto u, auto p) {
        return std::array{1 - p[0] * (u[0] * u[0]) + u[1], p[1] * u[0]};
    };
    const Map map = Map::from_lambda(step, {"x", "y"}, {{"a", 1.4}, {"b", 0.3}}, {0.1, 0.1});
    check(map.equations() == "x' = 1 - a*(x*x) + y\ny' = b*x");
    check(map.jacobian(Eigen::Vector2d(0.5, 0)) == Eigen::Matrix2d{{-1.4, 1}, {0.3, 0}});
    check(near(lyapunov(map).exponents.sum(), std::log(0.3), 1e-12));
});

const Test grouping("arithmetic keeps its order, bit for bit", [] {
    check(agrees([](const auto& x, const auto& y) {
        return x - (y - 0.1) - -x / (y * 3) / -(x + 1e-7) * (+y / 7);
    }));
    check(agrees([](const auto& x, const auto& y) {
        auto t = x;
        t += y, t *= t, t -= -2.5e-3, t /= y;
        return t * t;
    }));
    check(agrees(
        [](const auto& x, const auto& y) { return (x < y) == (y < 0) || !(x >= y && x != 0.5); }));
    check(
        agrees([](const auto& x, const auto& y) { return (!(x > y)) * 2 + select(x <= y, 1, y); }));
    check(agrees([](const auto& x, const auto&) {
        return 1 / (x + std::numeric_limits<double>::infinity());
    }));
});

const Test functions("each function is the one that C++ has", [] {
    using namespace std;
    check(agrees([](const auto& x, const auto& y) {
        return abs(x) + 2 * fabs(y) + 3 * floor(x) + 4 * ceil(y) + 5 * trunc(3 * x) + 6 * rint(x) +
               7 * round(y) + 8 * round(5 * x) + min(x, y) * max(x, y) + fmin(x, 0.5) / fmax(1, y) +
               clamp(x, -y * y, y * y) + fmod(x, y) * mod(y, 0.2) + mod(x, -0.5);
    }));
    check(agrees(
        [](const auto& x, const auto& y) {
            return sqrt(x + 1) + 2 * cbrt(x) + 3 * exp(x) + 4 * expm1(x) + 5 * log(x + 1) +
                   6 * log1p(y) + 7 * log2(x + 2) + 8 * log10(x + 3) + 9 * sin(x) + 10 * cos(x) +
                   11 * tan(x) + 12 * asin(x) + 13 * acos(x) + 14 * atan(x) + 15 * sinh(x) +
                   16 * cosh(x) + 17 * tanh(x) + 18 * asinh(x) + 19 * acosh(x + 2) + 20 * atanh(x) +
                   21 * erf(x) + pow(x + 1, y) + pow(2, x) * pow(y, 3) + hypot(x, y) * atan2(x, y);
        },
        1e-12));
});

const Test pieces("a lambda has borders and angles", [] {
    const auto step = [](auto u, auto, auto next) {
        next[0] = mod(u[0] + u[1], 1);
        next[1] = select(u[1] < 0.5, 2 * u[1], 0.25);
    };
    const Map map = Map::from_lambda(step, {"θ", "_1"});
    check(map.angles() == std::vector<std::string>{"θ"});
    check(std::ranges::count(map.borders(), "_1 < 0.5") == 1);
});

const Test matrices("a lambda may use Eigen", [] {
    const Eigen::Matrix2d a{{1, 2}, {3, 4}};
    const auto step = [&](auto u, auto p) {
        const auto x = Eigen::Vector2<Symbol>::Map(u.data());
        return (a * x * 0.5 + p[0] * x).eval();
    };
    const Map map = Map::from_lambda(step, {"x", "y"}, {{"k", 3}});
    check(map.jacobian(Eigen::Vector2d(5, 6)) == a / 2 + 3 * Eigen::Matrix2d::Identity());
});

const Test chains("long loops neither overflow the stack nor repeat their text", [] {
    const auto sum = [](auto u, auto) {
        auto total = u[0];
        for (int i = 1; i < 100'000; ++i) {
            total += u[0];
        }
        return total;
    };
    check(Map::from_lambda(sum, {"x"})(RealVector::Ones(1))(0) == 100'000);
    check(agrees([](auto x, const auto&) {
        for (int i = 0; i < 200; ++i) {
            x = 0.5 - x * x;
        }
        return x;
    }));
});

const Test mistakes("mistakes in a lambda are named", [] {
    const auto refused = [](const char* words, auto step, const std::vector<std::string>& names) {
        return throws<std::invalid_argument>(words,
                                             [&] { Map::from_lambda(step, names, {{"a", 1}}); });
    };
    const auto first = [](auto u, auto) { return u[0]; };
    check(refused("length 1, but there are 2", first, {"x", "y"}));
    check(refused("'a' is used twice", first, {"a"}));
    check(refused("'x + 1' cannot be a name", first, {"x + 1"}));
    check(refused("'if' cannot be a name", first, {"if"}));
    check(refused("parameter 1, counting from 0", [](auto, auto p) { return p[1]; }, {"x"}));
    check(refused("next[1], the next value of y", [](auto, auto, auto out) { out[0] = 1; },
                  {"x", "y"}));
    check(refused("hidden state", [n = 0](auto u, auto) mutable { return u[0] + ++n; }, {"x"}));
});

} // namespace
} // namespace iterata::tests
