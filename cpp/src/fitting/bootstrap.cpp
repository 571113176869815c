#include "fitting/bootstrap.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

std::vector<double> pooled_residuals(const Solution& solution) {
    const Volley& volley = solution.volley;
    const Table<double>& residuals = solution.paths.residuals;
    // Fitting the starts has taken up part of the noise.
    const double widening =
        std::sqrt(static_cast<double>(volley.values()) / static_cast<double>(volley.freedom()));
    std::vector<double> pool;
    for (Index row = 0; row < residuals.rows(); ++row) {
        for (Index i = 0; i < residuals.cols(); ++i) {
            if (!std::isnan(residuals(row, i))) {
                pool.push_back(widening * volley.weights(i) * residuals(row, i));
            }
        }
    }
    return pool;
}

/// How much too narrow the refits' scatter is. It takes the size of the noise as known, which
/// costs the ratio of Student's quantile to the normal one, here at 95% and to first order.
double small_sample_factor(const Data& data, const Solution& solution) {
    const auto student = [](double freedom) { return 1 + 1.21 / freedom; };
    if (solution.loss == Loss::Shooting) {
        return student(static_cast<double>(solution.volley.freedom()));
    }
    // Reweighting also sees residuals that the fit has shrunk.
    const double count = data.counted.sum();
    const double freedom = count - static_cast<double>(data.estimated.size());
    return student(freedom) * std::sqrt((count + 1) / freedom);
}

} // namespace

Bootstrap::Bootstrap(const Problem& problem, const Solution& solution, exec::Worker& worker)
    : problem_(&problem), solution_(&solution), worker_(&worker), filter_(problem, worker) {
    if (solution.loss == Loss::Shooting) {
        residuals_ = pooled_residuals(solution);
    }
}

Refit Bootstrap::refit(optimize::Random& random) {
    const Data& data = *problem_->data;
    Refit found =
        solution_->loss == Loss::Shooting ? resample_residuals(random) : reweight_rows(random);
    const Vector estimate = solution_->filter.x.head(data.parameters);
    // Taking this bias off adds as much error as it removes, so it only widens the intervals.
    if (solution_->bias.size() > 0) {
        found.parameters += random.normal() * solution_->bias;
    }
    found.parameters =
        (estimate + small_sample_factor(data, *solution_) * (found.parameters - estimate))
            .cwiseMax(data.bounds.lower.head(data.parameters))
            .cwiseMin(data.bounds.upper.head(data.parameters));
    return found;
}

/// Rubin's Bayesian bootstrap. Simulating the fit instead would trust the form of its noise, and
/// process noise throws many a chaotic orbit out of its basin.
Refit Bootstrap::reweight_rows(optimize::Random& random) {
    const Data& data = *problem_->data;
    const Index observed = std::ssize(data.observed);
    Likelihood likelihood(filter_);
    for (Index row = 0; row < data.rows(); ++row) {
        likelihood.weights.segment(row * observed, observed) *= -std::log1p(-random.uniform());
    }
    const Quadratic found = likelihood.maximise(
        solution_->filter.x, bounds_for(*problem_, solution_->loss), refit_tolerance);
    return {found.x.head(data.parameters), draw_end(found, random)};
}

Vector Bootstrap::draw_end(const Quadratic& estimate, optimize::Random& random) {
    const Track track = filter_.track(estimate.x);
    Vector end = track.states.bottomRows(1).transpose();
    const Matrix error = square_root(estimate.variance * track.last_covariance)
                             .lazyProduct(random.normal(end.size(), 1));
    for (Index i = 0; i < end.size(); ++i) {
        const Scale& scale = problem_->scales[i];
        end(i) = scale.inverse(std::max(scale.of(end(i)) + error(i), problem_->low(i)));
    }
    return end;
}

Table<double> Bootstrap::draw_errors(optimize::Random& random) const {
    Table<double> errors = Table<double>::Zero(problem_->scaled.rows(), problem_->scaled.cols());
    for (Index row = 0; row < errors.rows(); ++row) {
        for (const int i : problem_->data->observed) {
            const double sign = random.uniform() < 0.5 ? -1 : 1;
            errors(row, i) = sign * residuals_[random.below(std::ssize(residuals_))] /
                             solution_->volley.weights(i);
        }
    }
    return errors;
}

/// Takes the fitted orbits for the truth, and fits them as seen with these errors.
Volley Bootstrap::shoot_again(const Table<double>& errors, Paths* paths) {
    const Table<double> scaled = problem_->scaled - solution_->paths.residuals + errors;
    Shooting shooting(*problem_, scaled, solution_->volley, *worker_);
    shooting.refine(refit_tolerance);
    if (paths != nullptr) {
        *paths = shooting.paths();
    }
    return shooting.volley();
}

Refit Bootstrap::resample_residuals(optimize::Random& random) {
    Paths paths;
    const Vector found = shoot_again(draw_errors(random), &paths).parameters;
    const Vector end = paths.states.bottomRows(1).transpose();
    // Refits scatter about the raw estimate plus the bias, and the estimate is the raw one less it.
    const Vector bias = solution_->volley.parameters - solution_->filter.x.head(found.size());
    return {found - 2 * bias, end.allFinite() ? end : draw_end(solution_->filter, random)};
}

Vector Bootstrap::unbiased(optimize::Random& random) {
    // Opposite errors cancel each other's first-order effect, so a few pairs are enough.
    constexpr Index pairs = 19;
    const Bounds& bounds = problem_->data->bounds;
    Vector estimate = solution_->volley.parameters;
    Matrix means(pairs, estimate.size());
    for (Index pair = 0; pair < pairs; ++pair) {
        const Table<double> errors = draw_errors(random);
        means.row(pair) = (shoot_again(errors).parameters + shoot_again(-errors).parameters) / 2;
    }
    for (Index i = 0; i < estimate.size(); ++i) {
        std::sort(means.col(i).begin(), means.col(i).end());
        if (bounds.lower(i) < estimate(i) && estimate(i) < bounds.upper(i)) {
            estimate(i) =
                std::clamp(2 * estimate(i) - means(pairs / 2, i), bounds.lower(i), bounds.upper(i));
        }
    }
    return estimate;
}

} // namespace iterata::fitting
