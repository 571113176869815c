#include "fitting/doubts.hpp"

#include <algorithm>

namespace iterata::fitting {
namespace {

/// The diagonal of the inverse of `information`, with each unknown in its `units`, plus `ridge`.
Vector variances(const Matrix& information, const Vector& units, double ridge) {
    Matrix scaled = units.asDiagonal() * information * units.asDiagonal();
    scaled.diagonal().array() += ridge;
    return solve_damped(scaled, 1e-13, Matrix::Identity(units.size(), units.size())).diagonal();
}

/// As shares of the widths of the bounds, which are themselves a weak prior.
Vector standard_errors(const Matrix& information, const Bounds& bounds) {
    return variances(information, bounds.upper - bounds.lower, 1).cwiseSqrt();
}

/// How many times each variance exceeds what it would be if the other unknowns were known.
Vector inflation(const Matrix& information) {
    const Vector units = information.diagonal().cwiseMax(1e-200).cwiseSqrt().cwiseInverse();
    return variances(information, units, 1e-12);
}

/// The standard errors if the noise were all in the observations, or none if that is unlikely.
/// Scatter about a fixed point looks the same either way, and tells the slope there in only one.
std::optional<Vector> errors_if_observational(const Likelihood& likelihood,
                                              const Quadratic& one_step, const Bounds& bounds) {
    constexpr double clearly_worse = 4;
    const Quadratic other = without_process_noise(likelihood, one_step.x);
    if (other.value > one_step.value + clearly_worse) {
        return std::nullopt;
    }
    return standard_errors(other.information, bounds);
}

/// Data that never change give one equation for each variable. Local tests can miss that, at a
/// point where the map stands still everywhere.
bool too_constant(const Data& data) {
    const auto is_constant = [&](int i) {
        const auto column = data.values.col(i);
        return column.maxCoeff<Eigen::PropagateNumbers>() ==
               column.minCoeff<Eigen::PropagateNumbers>();
    };
    return data.parameters > std::ssize(data.observed) && data.drivers.empty() &&
           std::ranges::all_of(data.observed, is_constant);
}

} // namespace

std::vector<Doubt> find_doubts(Likelihood likelihood, const Solution& solution, bool chosen) {
    const Problem& problem = likelihood.filter->problem();
    const Data& data = *problem.data;
    const bool one_step = solution.loss == Loss::OneStep;
    const Bounds bounds = bounds_for(problem, one_step ? Loss::OneStep : Loss::Kalman);
    // Neither the arbitrary width of the hidden starts nor rounding may pass for information.
    likelihood.start_alike = true;
    likelihood.added_variance = 1e-12;
    const Quadratic here = likelihood.expand(solution.filter.x, bounds);
    const Vector errors = standard_errors(here.information, bounds);
    const Vector inflated = inflation(here.information);
    const std::optional<Vector> other =
        chosen && one_step ? errors_if_observational(likelihood, here, bounds) : std::nullopt;

    std::vector<Doubt> doubts(data.parameters, Doubt::None);
    for (Index i = 0; i < data.parameters; ++i) {
        if (inflated(i) > 1e8 || too_constant(data)) {
            doubts[i] = Doubt::Confounded;
        } else if (!(2 * 1.96 * errors(i) < 1)) {
            doubts[i] = Doubt::Weak;
        } else if (other && (*other)(i) > 3 * errors(i)) {
            doubts[i] = Doubt::NoiseSource;
        }
    }
    return doubts;
}

} // namespace iterata::fitting
