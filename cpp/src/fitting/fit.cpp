#include "iterata/fit.hpp"

#include "dynamics/checks.hpp"
#include "fitting/bootstrap.hpp"
#include "fitting/choice.hpp"
#include "fitting/doubts.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace fitting;

void check(const FitOptions& options) {
    dynamics::require_range("bootstrap", options.bootstrap, 0, 1'000'000);
    dynamics::require_range("max_evals", options.max_evals, 0, dynamics::max_steps);
    if (options.segment != 0) {
        dynamics::require_range("segment", options.segment, 2, dynamics::max_steps);
    }
}

std::vector<Problem> scales_to_try(const Data& data, const FitOptions& options) {
    if (options.noise != Noise::Auto) {
        return {Problem(data, options.noise, options.execution)};
    }
    std::vector<Problem> problems{Problem(data, Noise::Additive, options.execution)};
    bool positive = true;
    bool counts = true;
    bool only_angles = true;
    for (const int i : data.observed) {
        if (!problems[0].scales[i].is_angle()) {
            const auto column = data.values.col(i);
            positive = positive && !(column <= 0).any();
            counts = counts && !(column < 0 || column.floor() < column).any();
            only_angles = false;
        }
    }
    if (positive && !only_angles) {
        problems.emplace_back(data, Noise::Log, options.execution);
    }
    if (counts && !only_angles) {
        problems.emplace_back(data, Noise::Sqrt, options.execution);
    }
    return problems;
}

/// Does `count` independent tasks, as the part of the job from `from` to `to`.
void share_out(const Data& data, const Execution& execution, Index count, double from, double to,
               const std::function<void(exec::Worker&)>& work) {
    const Index allowed = exec::allowed_threads(execution);
    const auto progress = [&](double done) {
        if (execution.progress) {
            execution.progress(from + (to - from) * done);
        }
    };
    const Index threads = data.map.engine().model().opaque() ? 1 : std::min(allowed, count);
    exec::run_workers(static_cast<int>(threads), progress, work);
}

/// The likeliest of the problems, with its solution by the filter.
std::pair<std::size_t, Solution> search_scales(const std::vector<Problem>& problems,
                                               const FitOptions& options) {
    const Data& data = *problems[0].data;
    const Index count = std::ssize(problems);
    std::vector<Solution> solutions(count);
    share_out(data, options.execution, count, 0, 0.4, [&](exec::Worker& worker) {
        for (Index i = worker.claim(); i < count; i = worker.claim()) {
            Filter filter(problems[i], worker);
            solutions[i] = choose_filter(data, search(Likelihood(filter), options), options.loss);
            worker.credit(1.0 / static_cast<double>(count));
        }
    });
    const auto merit = [&](std::size_t i) {
        return log_likelihood(problems[i], solutions[i].least);
    };
    std::size_t best = 0;
    for (std::size_t i = 1; i < problems.size(); ++i) {
        best = merit(i) > merit(best) ? i : best;
    }
    if (!std::isfinite(merit(best))) {
        throw std::invalid_argument(
            dynamics::title_of(data.map) +
            " gave NaN or overflowed on these data for all the parameter values tried; check the "
            "bounds in free, and that each column holds the right variable" +
            (data.hidden.empty()
                 ? ""
                 : "; if an unobserved variable can run away, bound its start in free"));
    }
    return {best, std::move(solutions[best])};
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
        .loss = solution.loss,
        .segment = solution.segment,
        .ensemble = ensemble_of(problem, solution, track.states),
        .doubts = find_doubts(Likelihood(filter), solution, options.loss == Loss::Auto),
        .states = track.states,
        .predicted = track.predicted,
        .log_likelihood = log_likelihood(problem, solution.least),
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
    share_out(*problem.data, options.execution, count, 0.5, 1, [&](exec::Worker& worker) {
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
    const Data data(map, replicates, options);
    const std::vector<Problem> problems = scales_to_try(data, options);
    auto found = search_scales(problems, options);
    const Problem& problem = problems[found.first];
    Solution& solution = found.second;

    Fit result{data.map};
    share_out(data, options.execution, 1, 0.4, 0.5, [&](exec::Worker& worker) {
        Filter filter(problem, worker);
        if (solution.loss == Loss::Kalman) {
            solution = consider_shooting(Likelihood(filter), solution, options, worker);
        }

        result = describe(filter, solution, options);
    });
    if (options.bootstrap > 0) {
        resample(problem, solution, options, result.ensemble);
    }
    return result;
}

} // namespace iterata
