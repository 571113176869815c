#include "textbook.hpp"

#include <array>
#include <cmath>
#include <map>

namespace {

using Pair = std::array<double, 2>;
using Square = std::array<Pair, 2>;

struct Logistic {
    static constexpr double start = 0.2;
    static double next(double x, double r) { return r * x * (1 - x); }
    static double slope(double x, double r) { return r * (1 - 2 * x); }
};

struct Ricker {
    static constexpr double start = 0.5;
    static double next(double x, double r) { return x * std::exp(r * (1 - x)); }
    static double slope(double x, double r) { return (1 - r * x) * std::exp(r * (1 - x)); }
};

struct Henon {
    static constexpr Pair start{0.1, 0.1};
    static Pair next(Pair u, double a) { return {1 - a * u[0] * u[0] + u[1], 0.3 * u[0]}; }
    static Square slope(Pair u, double a) { return {{{-2 * a * u[0], 1}, {0.3, 0}}}; }
};

struct Lozi {
    static constexpr Pair start{0, 0};
    static Pair next(Pair u, double a) { return {1 - a * std::abs(u[0]) + u[1], 0.5 * u[0]}; }
    static Square slope(Pair u, double a) { return {{{u[0] < 0 ? a : -a, 1}, {0.5, 0}}}; }
};

struct Ikeda {
    static constexpr Pair start{0.1, 0.1};
    static Pair next(Pair z, double u) {
        const auto [x, y] = z;
        const double t = 0.4 - 6 / (1 + x * x + y * y);
        return {1 + u * (x * std::cos(t) - y * std::sin(t)),
                u * (x * std::sin(t) + y * std::cos(t))};
    }
    static Square slope(Pair z, double u) {
        const auto [x, y] = z;
        const double q = 1 + x * x + y * y;
        const double c = std::cos(0.4 - 6 / q);
        const double s = std::sin(0.4 - 6 / q);
        const double across = -12 * (x * s + y * c) / (q * q);
        const double along = 12 * (x * c - y * s) / (q * q);
        return {{{u * (c + across * x), u * (across * y - s)},
                 {u * (s + along * x), u * (c + along * y)}}};
    }
};

double first(double x) { return x; }
double first(Pair u) { return u[0]; }

template <class M> double iterate(double parameter, int steps) {
    auto state = M::start;
    for (int n = 0; n < steps; ++n) {
        state = M::next(state, parameter);
    }
    return first(state);
}

template <class M> double exponent(double parameter, int steps) {
    double x = M::start;
    double sum = 0;
    for (int n = 0; n < steps; ++n) {
        const double slope = M::slope(x, parameter);
        x = M::next(x, parameter);
        sum += std::log(std::abs(slope));
    }
    return sum / steps;
}

double dot(Pair a, Pair b) { return a[0] * b[0] + a[1] * b[1]; }

double normalise(Pair& v) {
    const double length = std::sqrt(dot(v, v));
    v = {v[0] / length, v[1] / length};
    return length;
}

template <class M> double exponents(double parameter, int steps) {
    Pair state = M::start;
    Pair v{1, 0};
    Pair w{0, 1};
    Pair sums{};
    for (int n = 0; n < steps; ++n) {
        const Square j = M::slope(state, parameter);
        state = M::next(state, parameter);
        v = {dot(j[0], v), dot(j[1], v)};
        w = {dot(j[0], w), dot(j[1], w)};
        sums[0] += std::log(normalise(v));
        const double shared = dot(v, w);
        w = {w[0] - shared * v[0], w[1] - shared * v[1]};
        sums[1] += std::log(normalise(w));
    }
    return (sums[0] + sums[1]) / steps;
}

template <auto one> void sweep(std::span<const double> values, int steps, std::span<double> out) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        out[i] = one(values[i], steps);
    }
}

} // namespace

Textbook textbook(std::string_view name) {
    const std::map<std::string_view, Textbook> loops{
        {"logistic", {sweep<iterate<Logistic>>, sweep<exponent<Logistic>>}},
        {"ricker", {sweep<iterate<Ricker>>, sweep<exponent<Ricker>>}},
        {"henon", {sweep<iterate<Henon>>, sweep<exponents<Henon>>}},
        {"lozi", {sweep<iterate<Lozi>>, sweep<exponents<Lozi>>}},
        {"ikeda", {sweep<iterate<Ikeda>>, sweep<exponents<Ikeda>>}},
    };
    return loops.at(name);
}
