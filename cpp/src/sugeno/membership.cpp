#include "sugeno/membership.hpp"

#include "dynamics/checks.hpp"
#include "exec/simd.hpp"
#include "expr/op.hpp"
#include "models/padding.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::sugeno {
namespace {

using Values = Eigen::Map<const Lanes>;

Lanes apply(expr::Op op, const Lanes& a, const Lanes& b) {
    Lanes result;
    exec::simd().lane_math[static_cast<int>(op)](a.data(), b.data(), result.data(), nullptr,
                                                 block_rows);
    return result;
}

Lanes exponential(const Lanes& x) { return apply(expr::Op::Exp, x, x); }

/// Of a side that is this wide; infinite if it is vertical.
double slope_of(double width) {
    // The shoulder must be exactly 1, or a negated condition would fire there.
    const double slope = 1 / width;
    return slope * width < 1 ? std::nextafter(slope, dynamics::infinity) : slope;
}

/// From 0 at the foot to 1 at a distance of `width` from it. A vertical edge belongs to the set.
template <class Distance> Lanes ramp(const Distance& distance, double width) {
    const double slope = slope_of(width);
    if (!std::isfinite(slope)) {
        return (distance >= width).template cast<double>();
    }
    return (distance * slope).max(0.0).min(1.0);
}

Lanes rise(const Values& x, double foot, double top) { return ramp(x - foot, top - foot); }
Lanes fall(const Values& x, double top, double foot) { return ramp(foot - x, foot - top); }

void trapezoid(const Values& x, double a, double b, double c, double d, double* degrees) {
    const double up = slope_of(b - a);
    const double down = slope_of(d - c);
    Eigen::Map<Lanes> result(degrees);
    if (std::isfinite(up + down)) {
        result = ((x - a) * up).min((d - x) * down).max(0.0).min(1.0); // the same, in one pass
    } else {
        result = rise(x, a, b).min(fall(x, c, d));
    }
}

/// Bends a ramp into two parabolas.
Lanes smooth(const Lanes& t) {
    return 2 * t.min(0.5).square() + (0.5 - 2 * (1 - t.max(0.5)).square());
}

template <class Distance> Lanes gaussian(const Distance& distance, double sigma) {
    alignas(64) const Lanes exponent = -0.5 * (distance * (1 / sigma)).square();
    return exponential(exponent);
}

Lanes sigmoid(const Values& x, double slope, double centre) {
    return (1 + exponential(slope * (centre - x))).inverse();
}

Lanes bell(const Values& x, double width, double steepness, double centre) {
    const Lanes distance = ((x - centre) * (1 / width)).abs();
    return (1 + apply(expr::Op::Pow, distance, Lanes::Constant(2 * steepness))).inverse();
}

std::size_t parameter_count(Shape shape) {
    switch (shape) {
    case Shape::Gaussian:
    case Shape::Z:
    case Shape::S:
    case Shape::LinearZ:
    case Shape::LinearS:
    case Shape::Sigmoid: return 2;
    case Shape::Triangular:
    case Shape::Bell: return 3;
    default: return 4;
    }
}

/// What the parameters must do and do not, if anything.
std::string unmet(Shape shape, const std::vector<double>& p) {
    if (p.size() != parameter_count(shape)) {
        return "be " + std::to_string(parameter_count(shape)) + " numbers";
    }
    if (!std::ranges::all_of(p, [](double value) { return std::abs(value) <= 1e307; })) {
        return "be finite";
    }
    switch (shape) {
    case Shape::Gaussian:
    case Shape::Bell: return std::isnormal(p[0]) ? "" : "begin with a width that is not zero";
    case Shape::TwoSidedGaussian:
        return std::isnormal(p[0]) && std::isnormal(p[2]) ? "" : "have widths that are not zero";
    case Shape::Sigmoid:
    case Shape::SigmoidDifference:
    case Shape::SigmoidProduct: return "";
    case Shape::Pi: return p[0] <= p[1] && p[2] <= p[3] ? "" : "be two ascending pairs";
    default: return std::ranges::is_sorted(p) ? "" : "be in ascending order";
    }
}

} // namespace

void write_degrees(const FuzzySet& set, const double* values, double* degrees) {
    const Values x(values);
    const auto write = [&](const auto& result) { Eigen::Map<Lanes>{degrees} = result; };
    const std::vector<double>& p = set.parameters;
    switch (set.shape) {
    case Shape::Triangular: return trapezoid(x, p[0], p[1], p[1], p[2], degrees);
    case Shape::Trapezoidal: return trapezoid(x, p[0], p[1], p[2], p[3], degrees);
    case Shape::Gaussian: return write(gaussian(x - p[1], p[0]));
    case Shape::Bell: return write(bell(x, p[0], p[1], p[2]));
    case Shape::Z: return write(smooth(fall(x, p[0], p[1])));
    case Shape::S: return write(smooth(rise(x, p[0], p[1])));
    case Shape::Pi: return write(smooth(rise(x, p[0], p[1])) * smooth(fall(x, p[2], p[3])));
    case Shape::LinearZ: return write(fall(x, p[0], p[1]));
    case Shape::LinearS: return write(rise(x, p[0], p[1]));
    case Shape::TwoSidedGaussian:
        return write(gaussian((x - p[1]).min(0.0), p[0]) * gaussian((x - p[3]).max(0.0), p[2]));
    case Shape::Sigmoid: return write(sigmoid(x, p[0], p[1]));
    case Shape::SigmoidDifference:
        return write((sigmoid(x, p[0], p[1]) - sigmoid(x, p[2], p[3])).abs());
    case Shape::SigmoidProduct: return write(sigmoid(x, p[0], p[1]) * sigmoid(x, p[2], p[3]));
    }
}

} // namespace iterata::sugeno

namespace iterata {

void validate(const FuzzySet& set) {
    const std::string need = sugeno::unmet(set.shape, set.parameters);
    if (need.empty()) {
        return;
    }
    std::string listed;
    for (std::size_t i = 0; i < std::min<std::size_t>(set.parameters.size(), 8); ++i) {
        listed += (i == 0 ? "" : ", ") + dynamics::quote(set.parameters[i]);
    }
    throw std::invalid_argument("the parameters must " + need + ", not [" + listed + "]");
}

RealVector membership(const FuzzySet& set, const RealVector& values) {
    using sugeno::block_rows;
    validate(set);
    Eigen::VectorXd padded = Eigen::VectorXd::Zero(models::round_up(values.size(), block_rows));
    padded.head(values.size()) = values;
    for (Index first = 0; first < padded.size(); first += block_rows) {
        sugeno::write_degrees(set, &padded(first), &padded(first));
    }
    return values.array().isNaN().select(values, padded.head(values.size()));
}

} // namespace iterata
