#include "optimize/box.hpp"

#include "dynamics/checks.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

using dynamics::quote;

std::string interval(const Bounds& bounds, Index i) {
    return "(" + quote(bounds.lower(i)) + ", " + quote(bounds.upper(i)) + ")";
}

std::string variable(const Bounds& bounds, Index i) {
    return i < std::ssize(bounds.names) ? bounds.names[i] : "variable " + std::to_string(i);
}

void check(const Bounds& bounds) {
    if (bounds.lower.size() != bounds.upper.size() || bounds.lower.size() == 0) {
        throw std::invalid_argument(
            "bounds has " + std::to_string(bounds.lower.size()) + " lower and " +
            std::to_string(bounds.upper.size()) +
            " upper ends; it needs one of each for every variable, and at least one variable");
    }
    for (Index i = 0; i < bounds.lower.size(); ++i) {
        const double width = bounds.upper(i) - bounds.lower(i);
        if (!std::isfinite(width) || width < 0) {
            throw std::invalid_argument(
                "bounds has " + interval(bounds, i) + " for " + variable(bounds, i) +
                (std::isfinite(width) ? "; the lower end must come first"
                                      : "; a global search needs a box of finite width"));
        }
    }
}

} // namespace

Box::Box(Bounds bounds) : bounds_(std::move(bounds)) {
    check(bounds_);
    for (Index i = 0; i < variables(); ++i) {
        if (bounds_.lower(i) < bounds_.upper(i)) {
            free_.push_back(i);
        }
    }
    widths_ = (bounds_.upper - bounds_.lower)(free_);
}

VectorXd Box::start_in_cube(const VectorXd& start) const {
    if (start.size() == 0) {
        return start;
    }
    if (start.size() != variables()) {
        throw std::invalid_argument("x0 has length " + std::to_string(start.size()) +
                                    ", but the bounds have length " + std::to_string(variables()));
    }
    for (Index i = 0; i < variables(); ++i) {
        if (!(bounds_.lower(i) <= start(i) && start(i) <= bounds_.upper(i))) {
            throw std::invalid_argument("x0 has " + quote(start(i)) + " for " +
                                        variable(bounds_, i) + "; it must be within the bounds " +
                                        interval(bounds_, i));
        }
    }
    return (start - bounds_.lower)(free_).cwiseQuotient(widths_);
}

VectorXd Box::gradient_in_cube(const VectorXd& gradient) const {
    return gradient(free_).cwiseProduct(widths_);
}

void Box::place(const double* in_cube, Points& points) const {
    const Eigen::Map<const MatrixXd> cube(in_cube, widths_.size(), points.rows());
    const VectorXd& lower = bounds_.lower;
    const VectorXd& upper = bounds_.upper;
    VectorXd padded = VectorXd::Zero(variables());
    for (Index i = 0; i < points.rows(); ++i) {
        const auto stretch = [&](const auto& x) {
            points.row(i) = (lower + x.cwiseProduct(upper - lower)).cwiseMax(lower).cwiseMin(upper);
        };
        if (widths_.size() == variables()) {
            stretch(cube.col(i));
        } else {
            padded(free_) = cube.col(i);
            stretch(padded);
        }
    }
}

} // namespace iterata::optimize
