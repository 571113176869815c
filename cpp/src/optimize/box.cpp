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
    free_lower_ = bounds_.lower(free_);
    free_upper_ = bounds_.upper(free_);
    widths_ = free_upper_ - free_lower_;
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
    return (start(free_) - free_lower_).cwiseQuotient(widths_);
}

VectorXd Box::gradient_in_cube(const VectorXd& gradient) const {
    return gradient(free_).cwiseProduct(widths_);
}

void Box::place(const double* in_cube, Points& points) const {
    const Index count = widths_.size();
    const bool all_free = count == variables();
    const double* const lower = free_lower_.data();
    const double* const upper = free_upper_.data();
    const double* const width = widths_.data();
    VectorXd free_part(all_free ? 0 : count);
    for (Index i = 0; i < points.rows(); ++i, in_cube += count) {
        double* const x = all_free ? points.row(i).data() : free_part.data();
        for (Index j = 0; j < count; ++j) {
            x[j] = within(lower[j] + in_cube[j] * width[j], lower[j], upper[j]);
        }
        if (!all_free) {
            points.row(i) = bounds_.lower;
            points.row(i)(free_) = free_part;
        }
    }
}

} // namespace iterata::optimize
