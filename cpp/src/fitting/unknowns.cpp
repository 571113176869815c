#include "fitting/unknowns.hpp"

#include <cmath>

namespace iterata::fitting {

Bounds bounds_for(const Problem& problem, Loss loss) {
    constexpr double most_level = 12;
    constexpr double most_ratio = 8;
    const Data& data = *problem.data;
    const Index first_level = std::ssize(data.estimated);
    const Index size = first_level + std::ssize(data.observed) + 1;
    Bounds bounds{Vector::Constant(size, -most_level), Vector::Constant(size, most_level)};
    bounds.lower.head(first_level) = data.bounds.lower;
    bounds.upper.head(first_level) = data.bounds.upper;
    if (!problem.counts()) {
        bounds.lower(first_level) = bounds.upper(first_level) = 0;
    }
    bounds.lower(size - 1) = loss == Loss::OneStep ? process_only : observation_only;
    bounds.upper(size - 1) = loss == Loss::OneStep ? process_only : most_ratio;
    return bounds;
}

Bounds holding(Bounds bounds, const Vector& x, Index first, Index count) {
    bounds.lower.segment(first, count) = bounds.upper.segment(first, count) =
        x.segment(first, count);
    return bounds;
}

std::vector<Index> movable(const Bounds& bounds) {
    std::vector<Index> unknowns;
    for (Index i = 0; i < bounds.lower.size(); ++i) {
        if (bounds.lower(i) < bounds.upper(i)) {
            unknowns.push_back(i);
        }
    }
    return unknowns;
}

Variances variances_at(const Problem& problem, const Vector& x) {
    const std::vector<int>& observed = problem.data->observed;
    Vector total = Vector::Zero(problem.dimension());
    for (Index j = 0; j < std::ssize(observed); ++j) {
        total(observed[j]) = std::exp(2 * x(std::ssize(problem.data->estimated) + j));
    }
    if (problem.counts()) {
        total *= 0.1; // a usual variance of a population's logarithm, for the global search
    } else {
        total = (total / total.sum()).cwiseProduct(problem.spread.cwiseAbs2());
    }
    const double ratio = log_ratio(x);
    return {total / (1 + std::exp(-ratio)), total / (1 + std::exp(ratio))};
}

double difference_step(const Problem& problem, const Bounds& bounds, Index unknown, double value) {
    // A callback's Jacobian is itself a difference, with fewer good digits.
    const double relative = problem.model().opaque() ? 1e-6 : 1e-7;
    const double width = bounds.upper(unknown) - bounds.lower(unknown);
    const double least = unknown < problem.data->parameters ? 1e-3 * width : 0.1 * width;
    const double step = std::min(relative * std::max(std::abs(value), least), width / 2);
    return (value + step <= bounds.upper(unknown) ? value + step : value - step) - value;
}

} // namespace iterata::fitting
