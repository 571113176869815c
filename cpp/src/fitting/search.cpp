#include "fitting/search.hpp"

#include <cmath>

namespace iterata::fitting {
namespace {

/// The box in which the optimiser works: the unknowns that move, some as their logarithms.
class SearchBox {
  public:
    explicit SearchBox(Bounds bounds) : full_(std::move(bounds)), moved_(movable(full_)) {}

    [[nodiscard]] Bounds bounds() const { return {reduce(full_.lower), reduce(full_.upper)}; }

    [[nodiscard]] Points restore(const Eigen::Ref<const Points>& points) const {
        Points full = full_.lower.transpose().replicate(points.rows(), 1);
        for (Index i = 0; i < points.cols(); ++i) {
            for (Index row = 0; row < points.rows(); ++row) {
                const double value = points(row, i);
                full(row, moved_[i]) = spans_decades(moved_[i]) ? std::exp(value) : value;
            }
        }
        return full;
    }

  private:
    [[nodiscard]] bool spans_decades(Index i) const {
        return full_.lower(i) > 0 && full_.upper(i) >= 100 * full_.lower(i);
    }

    [[nodiscard]] Vector reduce(const Vector& x) const {
        Vector reduced(moved_.size());
        for (Index i = 0; i < reduced.size(); ++i) {
            reduced(i) = spans_decades(moved_[i]) ? std::log(x(moved_[i])) : x(moved_[i]);
        }
        return reduced;
    }

    Bounds full_;
    std::vector<Index> moved_;
};

/// The map's own values where it has them, and the same noise in every variable and source.
Vector own_values(const Data& data, const Bounds& bounds) {
    Vector x = Vector::Zero(bounds.lower.size());
    for (Index i = 0; i < std::ssize(data.estimated); ++i) {
        const double own = data.map.inputs()[data.estimated[i]];
        x(i) = std::isnan(own) ? (bounds.lower(i) + bounds.upper(i)) / 2 : own;
    }
    return x;
}

/// Across a gap the map acts several times, which gives the likelihood many more valleys.
Index evaluations_for_each_unknown(const Data& data) {
    Index missing = 0;
    for (const int i : data.observed) {
        missing += data.values.col(i).isNaN().count();
    }
    const Index cells = data.rows() * std::ssize(data.observed);
    return 500 +
           (data.map.engine().model().opaque() ? 0 : 20'000 * std::min(missing, cells / 2) / cells);
}

Vector search_globally(const Likelihood& likelihood, const Bounds& bounds,
                       const FitOptions& options) {
    const Data& data = *likelihood.filter->problem().data;
    // The levels of the noise move the optimum little, so they are left to the polish.
    const SearchBox box(holding(bounds, Vector::Zero(bounds.lower.size()),
                                std::ssize(data.estimated), std::ssize(data.observed)));
    const Objective objective{
        [&](const Eigen::Ref<const Points>& points, Eigen::Ref<Vector> values) {
            values = likelihood.values(box.restore(points));
        }};
    const Bounds reduced = box.bounds();
    const Minimum found =
        minimize(objective, reduced,
                 {.max_evals = options.max_evals > 0
                                   ? options.max_evals
                                   : evaluations_for_each_unknown(data) * reduced.lower.size(),
                  .seed = options.seed,
                  .execution = {.threads = 1}});
    return box.restore(found.x.transpose()).transpose();
}

void try_start(const Likelihood& likelihood, const Vector& start, const Bounds& bounds,
               Quadratic& best) {
    Quadratic found = likelihood.maximise(start, bounds);
    if (found.value < best.value || best.x.size() == 0) {
        best = std::move(found);
    }
}

Quadratic best_under(const Likelihood& likelihood, const Bounds& bounds,
                     const FitOptions& options) {
    Quadratic best;
    try_start(likelihood, search_globally(likelihood, bounds, options), bounds, best);
    try_start(likelihood, own_values(*likelihood.filter->problem().data, bounds), bounds, best);
    return best;
}

} // namespace

Estimates search(const Likelihood& likelihood, const FitOptions& options) {
    const Problem& problem = likelihood.filter->problem();
    const Bounds one_step = bounds_for(problem, Loss::OneStep);
    Estimates found{best_under(likelihood, one_step, options), {}};
    if (options.loss == Loss::OneStep) {
        return found;
    }
    const Bounds kalman = bounds_for(problem, Loss::Kalman);
    found.kalman = best_under(likelihood, kalman, options);
    // Each search may have found a valley that the other missed.
    for (const double ratio : {2.0, -4.0}) {
        Vector start = found.one_step.x;
        log_ratio(start) = ratio;
        try_start(likelihood, start, kalman, found.kalman);
    }
    try_start(likelihood, found.kalman.x, one_step, found.one_step);
    return found;
}

} // namespace iterata::fitting
