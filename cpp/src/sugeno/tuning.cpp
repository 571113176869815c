#include "sugeno/tuning.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::sugeno {
namespace {

/// The most by which `Tuning::All` moves a standardised coefficient from the baseline's.
constexpr double widest_departure = 2;
/// The ridge penalty's gene spans this many decades on each side of 0.1.
constexpr double penalty_decades = 5;
/// Against the number of rows times the logarithm of the error.
constexpr double gene_price = 4;

/// Fewer for a large problem, which keeps a fit to seconds.
Index default_budget(const Baseline& baseline, const Layout& layout) {
    const auto terms = static_cast<double>(layout.terms());
    const double work = terms * (terms + 2.0 * baseline.basis.cols()) * baseline.basis.rows();
    return static_cast<Index>(std::clamp(2e10 / work, 300.0, 1500.0));
}

/// The leave-one-out error, with the ridge penalty as the last gene. Enough genes could fit noise
/// even in that, so each pays for its distance from the untuned set, as under a Gaussian prior.
Objective::Batch held_out_error(const Sample& sample, const Baseline& baseline,
                                const Layout& layout, Family family) {
    return [&, family](const Eigen::Ref<const Points>& points, Eigen::Ref<VectorXd> values) {
        Premises premises(sample, layout, family);
        Ridge ridge(baseline, layout.terms(), premises.terms());
        const Index genes = points.cols() - 1;
        for (Index i = 0; i < points.rows(); ++i) {
            premises.express(points.row(i).data());
            ridge.gather();
            const double penalty = std::pow(10.0, penalty_decades * points(i, genes) - 1);
            values(i) = static_cast<double>(sample.rows) * std::log(ridge.solve(penalty) + 1e-24) +
                        gene_price * points.row(i).head(genes).squaredNorm();
        }
    };
}

MatrixXd departures_in(const double* genes, const Layout& layout, Index targets) {
    return widest_departure * Eigen::Map<const MatrixXd>(genes, layout.terms(), targets);
}

/// The training error, with the consequents after the sets.
Objective::Batch training_error(const Sample& sample, const Baseline& baseline,
                                const Layout& layout, Family family, Index genes) {
    return [&, family, genes](const Eigen::Ref<const Points>& points, Eigen::Ref<VectorXd> values) {
        Premises premises(sample, layout, family);
        for (Index i = 0; i < points.rows(); ++i) {
            const double* const point = points.row(i).data();
            premises.express(point);
            const MatrixXd departures = departures_in(point + genes, layout, sample.targets.cols());
            values(i) = residuals_after(baseline, premises.terms(), departures).squaredNorm();
        }
    };
}

} // namespace

MatrixXd residuals_after(const Baseline& baseline, const Ridge::Terms& terms,
                         const Eigen::Ref<const MatrixXd>& departures, exec::Worker* worker) {
    MatrixXd excess = -baseline.residuals;
    Block block(departures.rows());
    for (Index first = 0; first < excess.rows(); first += block_rows) {
        terms(first, block);
        for (Index target = 0; target < excess.cols(); ++target) {
            add_columns(block.data(), block.cols(), departures.col(target).data(),
                        &excess(first, target));
        }
        if (worker != nullptr) {
            worker->tick(50.0 * departures.size());
        }
    }
    return -excess;
}

Tuned tune(const Sample& sample, const Baseline& baseline, const Layout& layout,
           const SugenoOptions& options) {
    const Index genes = std::ssize(layout.anchors) * genes_per_set(options.family);
    if (options.tuning == Tuning::None) {
        return {VectorXd::Zero(genes)};
    }
    const bool all = options.tuning == Tuning::All;
    const Index targets = sample.targets.cols();
    const Index size = genes + (all ? layout.terms() * targets : 1);
    const Objective objective{
        .values = all ? training_error(sample, baseline, layout, options.family, genes)
                      : held_out_error(sample, baseline, layout, options.family),
        .concurrent = true};
    const Index budget = all ? 20'000 : default_budget(baseline, layout);
    const Minimum best =
        minimize(objective, {VectorXd::Constant(size, -1), VectorXd::Constant(size, 1)},
                 {.method = options.method,
                  .max_evals = options.max_evals > 0 ? options.max_evals : budget,
                  .seed = options.seed,
                  .start = VectorXd::Zero(size),
                  .stars = all ? 30 : 15,
                  .execution = options.execution});
    return {best.x.head(genes), all ? departures_in(&best.x(genes), layout, targets) : MatrixXd(),
            best.evaluations};
}

} // namespace iterata::sugeno
