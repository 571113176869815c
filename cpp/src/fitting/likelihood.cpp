#include "fitting/likelihood.hpp"

#include "dynamics/checks.hpp"

#include <cmath>
#include <numbers>

namespace iterata::fitting {
namespace {

/// The common variance and the loss, for one row of the innovations.
std::pair<double, double> assess(const Likelihood& likelihood, const Innovations& all, Index row) {
    const Vector& weights = likelihood.weights;
    const double count = weights.sum();
    const double squares = all.standardised.row(row).cwiseAbs2().dot(weights);
    const bool known = likelihood.filter->problem().counts();
    const double variance = known ? 1 : squares / count + likelihood.added_variance;
    const double misfit = known ? squares - count : count * std::log(variance);
    const double value = (misfit + all.log_variance.row(row).dot(weights)) / 2;
    return {variance, std::isfinite(value) ? value : dynamics::infinity};
}

/// Each later row's difference from the first, over its step.
Matrix slopes(const Matrix& rows, const Vector& steps) {
    return steps.cwiseInverse().asDiagonal() *
           (rows.bottomRows(steps.size()).rowwise() - rows.row(0));
}

/// Fisher's scoring: the gradient and the information of a Gaussian's mean and variance.
std::pair<Vector, Matrix> score(const Innovations& all, const Vector& steps, const Vector& weights,
                                double variance, bool known) {
    const Vector innovation = all.standardised.row(0);
    Matrix of_mean = slopes(all.standardised, steps);
    Matrix of_variance = slopes(all.log_variance, steps);
    const Vector trend = of_variance * weights;
    const Vector pulls = innovation.cwiseProduct(weights) / variance;
    Vector gradient = of_mean * pulls + trend / 2;

    of_mean += of_variance * (innovation / 2).asDiagonal();
    if (!known) {
        of_variance.colwise() -= trend / weights.sum();
    }
    Matrix both(steps.size(), 2 * weights.size());
    both << of_mean * (weights / variance).cwiseSqrt().asDiagonal(),
        of_variance * (weights / 2).cwiseSqrt().asDiagonal();
    return {std::move(gradient), both * both.transpose()};
}

} // namespace

Vector Likelihood::values(const Eigen::Ref<const Points>& points) const {
    Vector values(points.rows());
    for (Index first = 0; first < points.rows(); first += Filter::width) {
        const Index count = std::min<Index>(Filter::width, points.rows() - first);
        const Innovations all = filter->innovations(points.middleRows(first, count), start_alike);
        for (Index row = 0; row < count; ++row) {
            values(first + row) = assess(*this, all, row).second;
        }
    }
    return values;
}

Quadratic Likelihood::expand(const Vector& x, const Bounds& bounds) const {
    const Problem& problem = filter->problem();
    const std::vector<Index> moved = movable(bounds);
    Points points = x.transpose().replicate(std::ssize(moved) + 1, 1);
    Vector steps(moved.size());
    for (Index i = 0; i < steps.size(); ++i) {
        steps(i) = difference_step(problem, bounds, moved[i], x(moved[i]));
        points(i + 1, moved[i]) += steps(i);
    }
    const Innovations all = filter->innovations(points, start_alike);
    const auto [variance, value] = assess(*this, all, 0);
    const auto [gradient, information] = score(all, steps, weights, variance, problem.counts());

    Quadratic result{x, value, variance, Vector::Zero(x.size()), Matrix::Zero(x.size(), x.size())};
    for (Index i = 0; i < steps.size(); ++i) {
        result.gradient(moved[i]) = gradient(i);
        for (Index j = 0; j < steps.size(); ++j) {
            result.information(moved[i], moved[j]) = information(i, j);
        }
    }
    // The logarithm of a noise that vanishes has no curvature left to limit its step.
    const Index noises = x.size() - std::ssize(problem.data->estimated);
    result.information.diagonal().tail(noises).array() += 0.25;
    return result;
}

Quadratic Likelihood::maximise(const Vector& start, const Bounds& bounds, double tolerance) const {
    return polish([&](const Vector& x) { return expand(x, bounds); }, start, bounds, tolerance);
}

Quadratic without_process_noise(const Likelihood& likelihood, Vector x) {
    const Bounds bounds = bounds_for(likelihood.filter->problem(), Loss::Kalman);
    log_ratio(x) = observation_only;
    return likelihood.maximise(x, holding(bounds, x, x.size() - 1, 1));
}

Quadratic with_parameters(const Likelihood& likelihood, Vector x, const Vector& parameters) {
    const Bounds bounds = bounds_for(likelihood.filter->problem(), Loss::Kalman);
    x.head(parameters.size()) = parameters;
    const Bounds held = holding(bounds, x, 0, parameters.size());
    Quadratic near = likelihood.maximise(x, held);
    // With next to no process noise, the least change of parameters can make the filter lose the
    // orbit.
    log_ratio(x) = -2;
    Quadratic afresh = likelihood.maximise(x, held);
    return afresh.value < near.value ? afresh : near;
}

double log_likelihood(const Problem& problem, double value) {
    const double count = problem.data->counted.sum();
    return problem.log_slope - value - count * (1 + std::log(2 * std::numbers::pi)) / 2;
}

} // namespace iterata::fitting
