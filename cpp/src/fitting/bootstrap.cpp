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

} // namespace

Bootstrap::Bootstrap(const Problem& problem, const Solution& solution, exec::Worker& worker)
    : problem_(&problem), solution_(&solution), worker_(&worker), filter_(problem, worker) {
    if (solution.loss == Loss::Shooting) {
        residuals_ = pooled_residuals(solution);
    }
}

Refit Bootstrap::refit(optimize::Random& random) {
    return solution_->loss == Loss::Shooting ? resample_residuals(random) : reweight_rows(random);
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
    const Quadratic found = likelihood.maximise(solution_->filter.x,
                                                bounds_for(data, solution_->loss), refit_tolerance);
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

/// The fitted orbits are the truth, and are observed again with errors drawn from the residuals.
Refit Bootstrap::resample_residuals(optimize::Random& random) {
    const Volley& volley = solution_->volley;
    Table<double> scaled = problem_->scaled - solution_->paths.residuals;
    for (Index row = 0; row < scaled.rows(); ++row) {
        for (const int i : problem_->data->observed) {
            const double sign = random.uniform() < 0.5 ? -1 : 1;
            scaled(row, i) +=
                sign * residuals_[random.below(std::ssize(residuals_))] / volley.weights(i);
        }
    }
    Shooting shooting(*problem_, scaled, volley, *worker_);
    shooting.refine(refit_tolerance);
    const Vector end = shooting.paths().states.bottomRows(1).transpose();
    return {shooting.volley().parameters,
            end.allFinite() ? end : draw_end(solution_->filter, random)};
}

void remove_bias(const Data& data, const Vector& estimate, Table<double>& samples) {
    for (Index i = 0; i < samples.cols(); ++i) {
        std::vector<double> sorted(samples.col(i).begin(), samples.col(i).end());
        std::ranges::sort(sorted);
        const double bias = sorted[sorted.size() / 2] - estimate(i);
        samples.col(i) =
            (samples.col(i) - 2 * bias).max(data.bounds.lower(i)).min(data.bounds.upper(i));
    }
}

} // namespace iterata::fitting
