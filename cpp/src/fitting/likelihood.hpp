#pragma once

#include "fitting/filter.hpp"
#include "fitting/polish.hpp"

namespace iterata::fitting {

/// The common variance is never taken to be less: below it, residuals are rounding errors.
inline constexpr double least_variance = 1e-28;

/// The negative log-likelihood of the filter's innovations, apart from a constant, with the common
/// variance at its best value.
struct Likelihood {
    explicit Likelihood(Filter& source)
        : filter(&source), weights(source.problem().data->counted) {}

    [[nodiscard]] Vector values(const Eigen::Ref<const Points>& points) const;
    /// Derivatives are differences, taken in lanes that would otherwise be idle.
    [[nodiscard]] Quadratic expand(const Vector& x, const Bounds& bounds) const;
    [[nodiscard]] Quadratic maximise(const Vector& start, const Bounds& bounds,
                                     double tolerance = fine_tolerance) const;

    Filter* filter;
    Vector weights;
    bool start_alike = false;
    double added_variance = least_variance;
};

/// The best fit near `x` that has all its noise in the observations.
Quadratic without_process_noise(const Likelihood& likelihood, Vector x);

/// The best fit near `x` that has these values of the free parameters.
Quadratic with_parameters(const Likelihood& likelihood, Vector x, const Vector& parameters);

/// The log-likelihood of the values as they were given, from one of `Likelihood::values`.
double log_likelihood(const Problem& problem, double value);

} // namespace iterata::fitting
