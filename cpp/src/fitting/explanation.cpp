#include "fitting/explanation.hpp"

#include "fitting/choice.hpp"

#include <algorithm>

namespace iterata::fitting {
namespace {

std::vector<Noise> scales_to_try(const Data& data, const FitOptions& options) {
    if (options.noise != Noise::Auto) {
        if (const std::string objection = objection_to(options.noise, data); !objection.empty()) {
            throw std::invalid_argument(objection);
        }
        return {options.noise};
    }
    const auto is_angle = [&](int i) { return data.is_angle(i); };
    const auto is_counted = [&](int i) {
        const auto column = data.values.col(i);
        return is_angle(i) || !(column < 0 || column.floor() < column).any();
    };
    std::vector<Noise> scales{Noise::Additive};
    if (std::ranges::all_of(data.observed, is_angle)) {
        return scales;
    }
    if (objection_to(Noise::Log, data).empty()) {
        scales.push_back(Noise::Log);
    }
    if (std::ranges::all_of(data.observed, is_counted)) {
        scales.push_back(Noise::Sqrt);
    }
    if (allows_counts(options.loss) && objection_to(Noise::Poisson, data).empty()) {
        scales.push_back(Noise::Poisson);
    }
    return scales;
}

} // namespace

void share_out(const Data& data, const Execution& execution, Index count, Stage stage,
               const std::function<void(exec::Worker&)>& work) {
    const Index allowed = exec::allowed_threads(execution);
    const auto progress = [&](double done) {
        if (execution.progress) {
            execution.progress(stage.from + (stage.to - stage.from) * done);
        }
    };
    const Index threads = data.map.engine().model().opaque() ? 1 : std::min(allowed, count);
    exec::run_workers(static_cast<int>(threads), progress, work);
}

Explanation explain(const Data& given, std::vector<Cell> outliers, const FitOptions& options,
                    Stage stage) {
    auto data = std::make_unique<const Data>(given.without(outliers));
    std::vector<Problem> problems;
    for (const Noise noise : scales_to_try(*data, options)) {
        problems.emplace_back(*data, noise, options.execution);
    }
    const Index count = std::ssize(problems);
    std::vector<Solution> solutions(count);
    share_out(*data, options.execution, count, stage, [&](exec::Worker& worker) {
        for (Index i = worker.claim(); i < count; i = worker.claim()) {
            Filter filter(problems[i], worker);
            solutions[i] = choose_filter(*data, search(Likelihood(filter), options), options.loss);
            worker.credit(1.0 / static_cast<double>(count));
        }
    });
    const auto merit = [&](Index i) { return log_likelihood(problems[i], solutions[i].least); };
    Index best = 0;
    for (Index i = 1; i < count; ++i) {
        best = merit(i) > merit(best) ? i : best;
    }
    return {std::move(outliers), std::move(data), std::move(problems[best]),
            std::move(solutions[best])};
}

} // namespace iterata::fitting
