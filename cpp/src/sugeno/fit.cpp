// Fits in standardised units, and hands the system back in the caller's.

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "sugeno/layout.hpp"
#include "sugeno/tuning.hpp"

#include <cmath>

namespace iterata::sugeno {
namespace {

using dynamics::require_range;
using models::DistinctRows;

/// The layout and the sets are chosen on this many rows. The consequents see them all.
constexpr Index most_tuning_rows = 2048;
/// A search lowers the leave-one-out error even of noise, by about this many rows' worth. A lighter
/// penalty must gain more than that.
constexpr double optimism = 14;

void require_moderate(const std::string& name, const Eigen::Ref<const Points>& values) {
    for (const auto row : values.rowwise()) {
        for (const double value : row) {
            if (!(std::abs(value) <= 1e150)) {
                throw std::invalid_argument(name +
                                            " must be finite and at most 1e150 in size, not " +
                                            dynamics::quote(value));
            }
        }
    }
}

void check(const Eigen::Ref<const Points>& inputs, const Eigen::Ref<const Points>& targets,
           const VectorXd& weights, const SugenoOptions& options) {
    const Index rows = inputs.rows();
    require_range("the number of rows", rows, 1, dynamics::max_steps);
    require_range("the number of columns", inputs.cols(), 1, 1000);
    require_range("the number of rows of targets", targets.rows(), rows, rows);
    require_range("the number of targets or classes", targets.cols(), 1, 200);
    require_range("the number of weights", weights.size(), rows, rows);
    require_range("order", options.order, 0, 1);
    require_range("the number of sets", options.sets, 0, 100);
    require_range("the number of rules", options.rules, 0, 128);
    require_range("max_evals", options.max_evals, 0, dynamics::max_steps);
    require_moderate("inputs", inputs);
    require_moderate("targets", targets);
    require_moderate("weights", weights);
    if (weights.minCoeff() < 0) {
        throw std::invalid_argument("weights must be zero or more, not " +
                                    dynamics::quote(weights.minCoeff()));
    }
    if (weights.maxCoeff() == 0) {
        throw std::invalid_argument("every weight is zero; at least one must be positive");
    }
    exec::require_memory(8.0 * rows * (2 * inputs.cols() + 6 * targets.cols() + 8), "the fit",
                         "give fewer rows");
}

/// The solved consequents: the baseline's coefficients and then the layout's.
struct Solution {
    MatrixXd coefficients = {};
    MatrixXd errors = {}; ///< scaled by the roots of the weights
    double penalty = 0;
};

Solution solve(const Baseline& baseline, const Layout& layout, Premises& premises,
               const Tuned& tuned, exec::Worker& worker) {
    if (tuned.departures.size() > 0) {
        MatrixXd coefficients(baseline.basis.cols() + layout.terms(), tuned.departures.cols());
        coefficients << baseline.to_terms * baseline.explained, tuned.departures;
        return {coefficients,
                residuals_after(baseline, premises.terms(), tuned.departures, &worker)};
    }
    Ridge ridge(baseline, layout.terms(), premises.terms(), &worker);
    ridge.gather();
    ridge.solve_best(0.5,
                     (tuned.evaluations > 0 ? optimism : 0) / static_cast<double>(baseline.rows));
    return {ridge.coefficients(), ridge.held_out_errors(), ridge.penalty()};
}

/// From a standardised constant and any slopes.
std::vector<double> consequent_of(const VectorXd& standard, Index target,
                                  const DistinctRows& data) {
    const double scale = data.target_units.spread(target);
    const models::Units& units = data.input_units;
    std::vector<double> result(standard.size() == 1 ? 1 : 1 + units.mean.size());
    result[0] = scale * standard(0);
    for (Index i = 1; i < standard.size(); ++i) {
        const Index column = data.varying[i - 1];
        result[1 + column] = scale * standard(i) / units.spread(column);
        result[0] -= result[1 + column] * units.mean(column);
    }
    result[0] += data.target_units.mean(target);
    return result;
}

void write_consequents(SugenoSystem& system, const Layout& layout, const MatrixXd& coefficients,
                       const DistinctRows& data) {
    const Index shared = coefficients.rows() - layout.terms();
    for (Index target = 0; target < coefficients.cols(); ++target) {
        Index term = shared;
        for (Index rule = 0; rule < std::ssize(system.rules); ++rule) {
            VectorXd standard = coefficients.col(target).head(shared);
            if (rule < std::ssize(layout.rules)) {
                standard(0) += coefficients(term++, target);
                for (const Index input : layout.slopes) {
                    standard(1 + input) += coefficients(term++, target);
                }
            }
            system.rules[rule].consequents.push_back(consequent_of(standard, target, data));
        }
        system.fallbacks.push_back(data.target_units.mean(target));
    }
}

void write_sets(SugenoFit& fit, const Layout& layout, Family family, const VectorXd& genes,
                const DistinctRows& data) {
    for (Index i = 0; i < std::ssize(layout.anchors); ++i) {
        Anchor anchor = layout.anchors[i];
        anchor.input = data.varying[anchor.input];
        const double mean = data.input_units.mean(anchor.input);
        const double spread = data.input_units.spread(anchor.input);
        const double* const own = &genes(i * genes_per_set(family));
        fit.system.sets.push_back(set_of(anchor, family, own, mean, spread));
    }
}

Points held_out(const MatrixXd& errors, const Eigen::Ref<const Points>& targets,
                const DistinctRows& data) {
    Points result = Points::Zero(targets.rows(), targets.cols());
    for (Index row = 0; row < targets.rows(); ++row) {
        if (const Index place = data.places[row]; place >= 0 && data.sample.roots(place) > 0) {
            result.row(row) = targets.row(row) -
                              errors.row(place).cwiseProduct(data.target_units.spread.transpose()) /
                                  data.sample.roots(place);
        }
    }
    return result;
}

} // namespace
} // namespace iterata::sugeno

iterata::SugenoFit iterata::fit_sugeno(const Eigen::Ref<const Points>& inputs,
                                       const Eigen::Ref<const Points>& targets,
                                       const RealVector& weights, const SugenoOptions& options) {
    using namespace sugeno;
    const VectorXd counts = weights.size() > 0 ? weights : VectorXd::Ones(inputs.rows());
    check(inputs, targets, counts, options);
    // The search is the share of the job that can be counted; the steps around it hold still.
    double done = 0;
    const auto waiting = [&](double) {
        if (options.execution.progress) {
            options.execution.progress(done);
        }
    };
    SugenoFit fit;
    exec::run_workers(1, waiting, [&](exec::Worker& worker) {
        const auto baseline_of = [&](const Sample& sample) {
            return options.order == 0 ? Baseline::mean(sample) : Baseline::linear(sample, worker);
        };
        const DistinctRows data = models::distinct_rows(inputs, targets, counts, worker);
        optimize::Random random(options.seed);
        const Sample part = data.sample.drawn(most_tuning_rows, random);
        Baseline baseline = baseline_of(part);

        fit.partition = options.partition;
        if (fit.partition == Partition::Auto) {
            const bool few = part.inputs.cols() <= few_inputs && options.rules == 0;
            fit.partition = few || options.sets > 0 ? Partition::Grid : Partition::Clustered;
        }
        const auto choose = fit.partition == Partition::Grid ? choose_grid : choose_clusters;
        const Layout layout = choose(part, baseline, options, worker);
        const Tuned tuned = tune(part, baseline, layout, options);
        done = 1;

        if (part.rows < data.sample.rows) {
            baseline = baseline_of(data.sample);
        }
        Premises premises(data.sample, layout, options.family);
        premises.express(tuned.genes.data());
        const Solution solution = solve(baseline, layout, premises, tuned, worker);
        fit.system = {.inputs = inputs.cols(), .rules = premises.system().rules};
        write_sets(fit, layout, options.family, tuned.genes, data);
        write_consequents(fit.system, layout, solution.coefficients, data);
        fit.held_out = held_out(solution.errors, targets, data);
        fit.ridge = solution.penalty;
        fit.evaluations = tuned.evaluations;
    });
    return fit;
}
