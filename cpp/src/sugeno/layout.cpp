#include "sugeno/layout.hpp"

#include "dynamics/checks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace iterata::sugeno {
namespace {

constexpr Index most_terms = 1024;
constexpr Index most_chosen_terms = 200;
constexpr Index most_chosen_sets = 9;
constexpr Index most_conditions = 6;
constexpr Index shortlist = 10;
/// A larger layout must have at most this share of the error.
constexpr double worthwhile = 0.97;

using Inputs = std::vector<Index>;

Inputs first_inputs(Index count) {
    Inputs inputs(count);
    std::iota(inputs.begin(), inputs.end(), 0);
    return inputs;
}

/// Scores layouts.
struct Judge {
    const Sample* sample;
    const Baseline* baseline;
    const SugenoOptions* options;
    exec::Worker* worker;

    double operator()(const Layout& layout) const {
        Premises premises(*sample, layout, options->family);
        Ridge ridge(*baseline, layout.terms(), premises.terms(), worker);
        ridge.gather();
        return ridge.solve_best(1.5);
    }
    [[nodiscard]] Inputs slopes(const Inputs& inputs) const {
        return options->order == 0 ? Inputs{} : inputs;
    }
};

Index distinct_values(const Sample& sample, Index input) {
    const auto column = sample.inputs.col(input).head(sample.rows);
    return std::ssize(std::set<double>(column.begin(), column.end()));
}

/// Evenly spaced sets. An input with one set is in no condition.
Layout grid(const Sample& sample, const std::vector<Index>& counts, Inputs slopes) {
    Layout layout{.rules = {{}}, .slopes = std::move(slopes)};
    for (Index input = 0; input < std::ssize(counts); ++input) {
        const Index count = counts[input];
        if (count == 1) {
            continue;
        }
        // An outlier must not drag the sets away from the other rows.
        const auto column = sample.inputs.col(input).head(sample.rows);
        const double lowest = std::max(column.minCoeff(), -2.5);
        const double span = std::max(std::min(column.maxCoeff(), 2.5) - lowest, 0.1);
        const double spacing = span / static_cast<double>(count - 1);
        std::vector<std::vector<Index>> rules;
        for (const std::vector<Index>& rule : layout.rules) {
            for (Index i = 0; i < count; ++i) {
                rules.emplace_back(rule).push_back(std::ssize(layout.anchors) + i);
            }
        }
        layout.rules = std::move(rules);
        for (Index i = 0; i < count; ++i) {
            layout.anchors.push_back(
                {input, lowest + i * spacing, spacing / 2, i == 0, i == count - 1});
        }
    }
    return layout;
}

double product(const std::vector<Index>& counts) {
    return std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies<>());
}

void require_few_terms(double rules, Index slopes, const std::string& advice) {
    if (rules * static_cast<double>(slopes + 1) > most_terms) {
        throw std::invalid_argument(dynamics::quote(rules) + " rules of " +
                                    std::to_string(slopes + 1) + " coefficients are more than " +
                                    std::to_string(most_terms) + " coefficients in all; " + advice);
    }
}

/// Weighted k-means from k-means++ starts: a column for each cluster that has any rows.
MatrixXd cluster_centres(const MatrixXd& points, const VectorXd& weights, Index count,
                         std::uint64_t seed) {
    optimize::Random random(seed);
    MatrixXd centres(points.rows(), count);
    VectorXd distances = VectorXd::Constant(weights.size(), 1e6);
    Index found = 0;
    for (; found < count && distances.dot(weights) > 0; ++found) {
        centres.col(found) = points.col(random.roulette(distances.cwiseProduct(weights)));
        distances = distances.cwiseMin(
            (points.colwise() - centres.col(found)).colwise().squaredNorm().transpose());
    }
    centres.conservativeResize(Eigen::NoChange, found);
    for (int round = 0; round < 10; ++round) {
        // Each centre counts as a row of next to no weight, so an empty cluster stays put.
        VectorXd masses = VectorXd::Constant(found, 1e-9);
        MatrixXd sums = 1e-9 * centres;
        for (Index i = 0; i < points.cols(); ++i) {
            Index nearest = 0;
            (centres.colwise() - points.col(i)).colwise().squaredNorm().minCoeff(&nearest);
            sums.col(nearest) += weights(i) * points.col(i);
            masses(nearest) += weights(i);
        }
        centres = sums * masses.cwiseInverse().asDiagonal();
    }
    return centres;
}

Layout clusters(const Judge& judge, Inputs inputs, Index count) {
    const Sample& sample = *judge.sample;
    std::ranges::sort(inputs);
    const MatrixXd points = sample.inputs(Eigen::seqN(0, sample.rows), inputs).transpose();
    const VectorXd weights = sample.roots.head(sample.rows).cwiseAbs2();
    const MatrixXd centres = cluster_centres(points, weights, count, judge.options->seed);
    judge.worker->tick(100.0 * sample.rows * count);
    // The clusters share a cube some four standard deviations across, and overlap a little.
    const double across = std::pow(centres.cols(), 1.0 / static_cast<double>(inputs.size()));
    Layout layout{.slopes = judge.slopes(inputs)};
    for (const auto centre : centres.colwise()) {
        std::vector<Index>& rule = layout.rules.emplace_back();
        for (Index i = 0; i < centre.size(); ++i) {
            rule.push_back(std::ssize(layout.anchors));
            layout.anchors.push_back({inputs[i], centre(i), 2.5 / across});
        }
    }
    return layout;
}

/// The inputs that do most for the baseline by themselves, best first.
Inputs most_promising(const Judge& judge) {
    Inputs inputs = first_inputs(judge.sample->inputs.cols());
    std::vector<double> errors;
    for (const Index input : inputs) {
        errors.push_back(judge(clusters(judge, {input}, 3)));
    }
    std::ranges::stable_sort(inputs, {}, [&](Index input) { return errors[input]; });
    inputs.resize(std::min(shortlist, std::ssize(inputs)));
    return inputs;
}

/// Starts from the best pair, since two inputs may matter only together, and adds one at a time.
Inputs chosen_inputs(const Judge& judge, Index count) {
    const Inputs candidates = most_promising(judge);
    Inputs best{candidates[0], candidates[1]};
    double least = dynamics::infinity;
    const auto offer = [&](const Inputs& inputs, double bar) {
        const double error = judge(clusters(judge, inputs, count));
        if (error < std::min(least, bar)) {
            least = error;
            best = inputs;
        }
    };
    for (Index i = 0; i < std::ssize(candidates); ++i) {
        for (Index j = 0; j < i; ++j) {
            offer({candidates[j], candidates[i]}, dynamics::infinity);
        }
    }
    for (Index size = 2; size == std::ssize(best) && size < most_conditions; ++size) {
        const double bar = worthwhile * least;
        Inputs more = best;
        for (const Index input : candidates) {
            if (std::ranges::find(more, input) == more.end()) {
                more.push_back(input);
                offer(more, bar);
                more.pop_back();
            }
        }
    }
    return best;
}

} // namespace

Layout choose_grid(const Sample& sample, const Baseline& baseline, const SugenoOptions& options,
                   exec::Worker& worker) {
    const Judge judge{&sample, &baseline, &options, &worker};
    const Index inputs = sample.inputs.cols();
    const Inputs slopes = judge.slopes(first_inputs(inputs));
    std::vector<Index> distinct;
    std::vector<Index> counts;
    const Index usual = options.sets > 0 ? options.sets : inputs <= 3 ? 3 : 2;
    for (Index input = 0; input < inputs; ++input) {
        distinct.push_back(distinct_values(sample, input));
        counts.push_back(std::min(usual, distinct.back()));
    }
    require_few_terms(product(counts), std::ssize(slopes), "use fewer sets, or clustered rules");
    if (options.sets > 0) {
        return grid(sample, counts, slopes);
    }
    // Adds or removes one set at a time. The price on rules stops it from going round in circles.
    const auto cost = [&](const std::vector<Index>& trial) {
        return judge(grid(sample, trial, slopes)) * std::pow(product(trial), 0.05);
    };
    double least = cost(counts);
    for (std::vector<Index> before; before != counts;) {
        before = counts;
        for (Index input = 0; input < inputs; ++input) {
            for (const Index change : {-1, 1, 2}) {
                std::vector<Index> trial = before;
                trial[input] += change;
                const double terms = product(trial) * static_cast<double>(1 + slopes.size());
                if (product(trial) < 2 || (change > 0 && terms > most_chosen_terms) ||
                    trial[input] > std::min(distinct[input], most_chosen_sets)) {
                    continue;
                }
                if (const double value = cost(trial); value < least) {
                    least = value;
                    counts = trial;
                }
            }
        }
    }
    return grid(sample, counts, slopes);
}

Layout choose_clusters(const Sample& sample, const Baseline& baseline, const SugenoOptions& options,
                       exec::Worker& worker) {
    const Judge judge{&sample, &baseline, &options, &worker};
    const Index inputs = sample.inputs.cols();
    if (inputs == 0) {
        return grid(sample, {}, {});
    }
    const Index count =
        options.rules > 0 ? options.rules : std::clamp<Index>(sample.rows / 15, 2, 12);
    return clusters(
        judge, inputs <= few_inputs ? first_inputs(inputs) : chosen_inputs(judge, count), count);
}

} // namespace iterata::sugeno
