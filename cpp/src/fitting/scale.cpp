#include "fitting/scale.hpp"

#include <cmath>

namespace iterata::fitting {
namespace {

using expr::Op;

constexpr double tiny = 1e-300;

} // namespace

double Scale::of(double x) const {
    return noise_ == Noise::Log ? std::log(x) : noise_ == Noise::Sqrt ? std::sqrt(x) : x;
}

double Scale::inverse(double z) const {
    if (noise_ == Noise::Sqrt) {
        return z < 0 ? 0 : z * z;
    }
    return noise_ == Noise::Log ? std::exp(z) : z;
}

double Scale::slope(double x) const {
    return noise_ == Noise::Log ? 1 / x : noise_ == Noise::Sqrt ? 0.5 / std::sqrt(x) : 1;
}

Expr Scale::of(Expr x) const {
    if (noise_ == Noise::Additive) {
        return x;
    }
    return call(noise_ == Noise::Log ? Op::Log : Op::Sqrt, max(x, x.number(tiny)));
}

Expr Scale::inverse(Expr z) const {
    return noise_ == Noise::Log ? call(Op::Exp, z) : noise_ == Noise::Sqrt ? z * z : z;
}

Expr Scale::slope(Expr x) const {
    if (noise_ == Noise::Additive) {
        return x.number(1);
    }
    return select(x < tiny, x.number(0), noise_ == Noise::Log ? 1 / x : 0.5 / of(x));
}

Expr Scale::difference(Expr a, Expr b) const {
    if (!is_angle()) {
        return a - b;
    }
    const Expr period = a.graph->at(period_);
    return a - b - period * call(Op::Round, (a - b) / period);
}

} // namespace iterata::fitting
