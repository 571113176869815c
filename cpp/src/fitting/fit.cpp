#include "iterata/fit.hpp"

#include "dynamics/checks.hpp"
#include "fitting/bootstrap.hpp"
#include "fitting/choice.hpp"
#include "fitting/count_bias.hpp"
#include "fitting/doubts.hpp"
#include "fitting/outliers.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace fitting;

constexpr Stage after_search{0.4, 0.4}; // how many more searches there will be is not known

void check(const FitOptions& options) {
    dynamics::require_range("bootstrap", options.bootstrap, 0, 1'000'000);
    dynamics::require_range("max_evals", options.max_evals, 0, dynamics::max_steps);
    if (options.segment != 0) {
        dynamics::require_range("segment", options.segment, 2, dynamics::max_steps);
    }
    if (options.noise == Noise::Poisson && !allows_counts(options.loss)) {
        throw std::invalid_argument("the noise poisson needs the loss kalman or auto; for the "
                                    "other losses, sqrt suits counts");
    }
}

[[noreturn]] void refuse_overflow(const Data& data) {
    throw std::invalid_argument(
        dynamics::title_of(data.map) +
        " gave NaN or overflowed on these data for all the parameter values tried; check the "
        "bounds in free, and that each column holds the right variable" +
        (data.hidden.empty()
             ? ""
             : "; if an unobserved variable can run away, bound its start in free"));
}

/// The filter's solution, or shooting's if that is better.
Solution final_solution(const Explanation& explanation, const FitOptions& options) {
    Solution solution = explanation.solution;
    if (solution.loss == Loss::Kalman && !explanation.problem.counts()) {
        share_out(*explanation.data, options.execution, 1, after_search, [&](exec::Worker& worker) {
            Filter filter(explanation.problem, worker);
            solution = consider_shooting(Likelihood(filter), solution, options, worker);
        });
    }
    return solution;
}

Ensemble ensemble_of(const Problem& problem, const Solution& solution,
                     const Table<double>& states) {
    const Data& data = *problem.data;
    Ensemble ensemble;
    for (Index i = 0; i < data.parameters; ++i) {
        ensemble.parameters.push_back(
            data.map.parameters()[data.estimated[i] - problem.dimension()]);
    }
    ensemble.samples = solution.filter.x.head(data.parameters).transpose();
    ensemble.ends = states.bottomRows(1);
    ensemble.noise = problem.noise;
    ensemble.floor = problem.floor;
    const Variances noise = variances_at(problem, solution.filter.x);
    ensemble.process_sd = (solution.filter.variance * noise.process).cwiseSqrt();
    ensemble.observation_sd = (solution.filter.variance * noise.observation).cwiseSqrt();
    if (solution.loss == Loss::Shooting) {
        const Volley& volley = solution.volley;
        ensemble.process_sd.setZero();
        ensemble.observation_sd =
            std::sqrt(volley.squares() / static_cast<double>(volley.freedom())) *
            volley.weights.cwiseInverse();
    }
    return ensemble;
}

/// A segment knows its hidden start poorly, so shooting's replaces the filter's only in a first
/// row, where the filter knows less still.
void prefer_paths(const Data& data, const Table<double>& paths, Table<double>& states) {
    const Table<double> merged = paths.isNaN().select(states, paths);
    for (const int i : data.observed) {
        states.col(i) = merged.col(i);
    }
    for (Index r = 0; r < data.replicates(); ++r) {
        states.row(data.edges[r]) = merged.row(data.edges[r]);
    }
}

Fit describe(Filter& filter, const Solution& solution, const FitOptions& options) {
    const Problem& problem = filter.problem();
    const Data& data = *problem.data;
    Track track = filter.track(solution.filter.x);
    if (solution.loss == Loss::Shooting) {
        prefer_paths(data, solution.paths.states, track.states);
    }
    const std::vector<double> start(track.states.data(), track.states.data() + problem.dimension());
    return {
        .map = data.map_with(solution.filter.x, data.rows() - 1).with_start(start),
        .loss = problem.counts() ? Loss::Kalman : solution.loss,
        .segment = solution.segment,
        .ensemble = ensemble_of(problem, solution, track.states),
        .doubts = find_doubts(Likelihood(filter), solution, options.loss == Loss::Auto),
        .states = track.states,
        .predicted = track.predicted,
        .observations = static_cast<Index>(data.counted.sum()),
        .unknowns = std::ssize(data.estimated) + std::ssize(data.observed) +
                    (solution.loss == Loss::OneStep ? 0 : 1),
    };
}

void resample(const Problem& problem, const Solution& solution, const FitOptions& options,
              Ensemble& ensemble) {
    const Index count = options.bootstrap;
    // Each refit has its own seed, so it does not matter which thread takes it.
    optimize::Random source(~options.seed);
    std::vector<std::uint64_t> seeds(count);
    std::ranges::generate(seeds, [&] { return source.bits(); });
    ensemble.samples.resize(count, ensemble.samples.cols());
    ensemble.ends.resize(count, ensemble.ends.cols());
    share_out(*problem.data, options.execution, count, {0.5, 1}, [&](exec::Worker& worker) {
        Bootstrap bootstrap(problem, solution, worker);
        for (Index i = worker.claim(); i < count; i = worker.claim()) {
            optimize::Random random(seeds[i]);
            const Refit refit = bootstrap.refit(random);
            ensemble.samples.row(i) = refit.parameters.transpose();
            ensemble.ends.row(i) = refit.end.transpose();
            worker.credit(1.0 / static_cast<double>(count));
        }
    });
}

} // namespace

Fit fit(const Map& map, const std::vector<Table<double>>& replicates, const FitOptions& options) {
    check(options);
    const Data given(map, replicates, options);
    Explanation best = explain(given, {}, options, {0, 0.4});
    if (!options.keep_outliers) {
        screen_extremes(given, best, options, after_search);
    }
    if (!std::isfinite(best.solution.least)) {
        refuse_overflow(given);
    }
    Solution solution = final_solution(best, options);
    if (!options.keep_outliers && !follows_every_value(solution)) {
        const std::size_t known = best.outliers.size();
        screen_surprises(given, best, options, after_search);
        if (best.outliers.size() > known) {
            solution = final_solution(best, options);
        }
    }
    best.solution.least = solution.least;
    const Problem& problem = best.problem;

    Fit result{given.map};
    share_out(given, options.execution, 1, {0.4, 0.5}, [&](exec::Worker& worker) {
        Filter filter(problem, worker);
        result = describe(filter, solution, options);
        if (problem.counts() && options.bootstrap > 0) {
            solution.bias = count_bias(problem, solution, result, options.seed, worker);
        }
    });
    result.outliers = best.outliers;
    result.log_likelihood = merit(given, best);
    if (options.bootstrap > 0) {
        resample(problem, solution, options, result.ensemble);
    }
    return result;
}

} // namespace iterata
