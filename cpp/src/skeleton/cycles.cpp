#include "iterata/cycles.hpp"

#include "exec/workers.hpp"
#include "skeleton/families.hpp"
#include "skeleton/seeds.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace iterata {
namespace {

using namespace skeleton;

/// Runs Newton's method from batches of starts, and keeps each distinct cycle. A batch's starts are
/// fixed before it runs and its results are taken in order, so threads change nothing.
class Search {
  public:
    Search(const Map& map, Index period, const CyclesOptions& options)
        : map_(&map), options_(&options), period_(period),
          seeds_(map, period, options.bounds, options.execution),
          solver_(map, options.execution, period, seeds_.scale()), families_(solver_),
          reach_(seeds_.box()) {
        // Newton's method may overshoot a little on its way to a cycle at the edge.
        const VectorXd slack = (reach_.col(1) - reach_.col(0)) / 10;
        reach_.col(0) -= (reach_.col(0).array() == 0).select(0, slack);
        reach_.col(1) += slack;
    }

    Cycles run() && {
        while (!finished()) {
            Index count = std::clamp<Index>(starts_ / 3, 128, 8192);
            count = options_->starts > 0 ? std::min(count, options_->starts - starts_) : count;
            run_batch(count);
        }
        return collect();
    }

  private:
    [[nodiscard]] bool truncated() const { return std::ssize(found_) >= options_->limit; }

    /// Enough starts have found nothing new, and a cycle found only once suggests others not yet
    /// found.
    [[nodiscard]] Index starts_needed() const {
        if (options_->starts > 0) {
            return options_->starts;
        }
        const bool rare = std::ranges::find(hits_, 1) != hits_.end();
        const Index least = std::max<Index>(300, 3600 / period_); // short cycles cost little
        return std::max(least, (rare ? 8 : 3) * last_discovery_);
    }

    [[nodiscard]] bool finished() const { return truncated() || starts_ >= starts_needed(); }

    void run_batch(Index count) {
        std::vector<VectorXd> results(count);
        const Execution& execution = options_->execution;
        const auto progress = [&](double) {
            if (execution.progress) {
                execution.progress(static_cast<double>(starts_) /
                                   static_cast<double>(starts_needed()));
            }
        };
        const int d = map_->dimension();
        const double cost = 100.0 * static_cast<double>(period_) * d * d * d + 2000;
        const bool alone =
            map_->engine().model().opaque() || cost * static_cast<double>(count) < 5e5;
        exec::run_workers(alone ? 1 : exec::allowed_threads(execution), progress,
                          [&](exec::Worker& worker) {
                              CycleSolver solver(*map_, execution, period_, solver_.shooting.scale);
                              Shooting one_step(*map_, execution, 1);
                              for (Index n = worker.claim(); n < count; n = worker.claim()) {
                                  seeds_.make(starts_ + n, found_, one_step, results[n]);
                                  if (!solver.solve(results[n], &reach_) || !inside(results[n]) ||
                                      solver.repeats(results[n])) {
                                      results[n].resize(0);
                                  }
                                  worker.tick(cost);
                              }
                          });
        exec::run_workers(1, progress, [&](exec::Worker& worker) {
            for (const VectorXd& u : results) {
                ++starts_;
                if (u.size() > 0 && !truncated()) {
                    take(u);
                    worker.tick(cost);
                }
            }
        });
        if (execution.progress && ++batches_ % 4 == 0) { // short batches never reach a report
            progress(0);
        }
    }

    [[nodiscard]] bool inside(const VectorXd& u) const {
        const Shooting& shooting = solver_.shooting;
        const int d = shooting.dimension();
        for (Index cell = 0; cell < u.size(); ++cell) {
            const auto i = static_cast<int>(cell % d);
            const double centre = seeds_.box().row(i).mean();
            const double radius = seeds_.box()(i, 1) - centre;
            if (std::abs(shooting.difference(i, u(cell), centre)) >
                radius + 1e-12 * (radius + std::abs(centre))) {
                return false;
            }
        }
        return true;
    }

    /// A number that is the same from whichever point the cycle begins, and near for cycles that
    /// are.
    [[nodiscard]] double key_of(const VectorXd& u) const {
        const Shooting& shooting = solver_.shooting;
        double sum = 0;
        for (Index cell = 0; cell < u.size(); ++cell) {
            const auto i = static_cast<int>(cell % shooting.dimension());
            const double period = shooting.period_of(i);
            const double x =
                period == 0 ? u(cell) / shooting.scale(i) : u(cell) * 2 * std::numbers::pi / period;
            sum += std::sin(x + i + 0.3);
        }
        return sum / static_cast<double>(u.size());
    }

    /// Newton's method can converge on a jump of the map, from the side that does not own it.
    bool closes(const VectorXd& u) {
        Shooting& shooting = solver_.shooting;
        shooting.evaluate(u);
        const double own = shooting.residual();
        double slope = 0;
        VectorXd images = u;
        for (Index k = 0; k < period_; ++k) {
            slope = std::fmax(slope, shooting.jacobian(k).norm());
            images.segment((k + 1) % period_ * shooting.dimension(), shooting.dimension()) +=
                shooting.residuals().col(k);
        }
        shooting.evaluate(images);
        return own < 1e-6 && (own == 0 || shooting.residual() < 1e-6 + 10 * slope * own);
    }

    void take(const VectorXd& u) {
        const double key = key_of(u);
        const bool degenerate = solver_.free_directions(u, 1e-3).size() > 0;
        const double window = degenerate ? 1e-2 : 1e-8;
        for (auto other = by_key_.lower_bound(key - window);
             other != by_key_.end() && other->first <= key + window; ++other) {
            const VectorXd& known = found_[other->second];
            if (solver_.same(u, known, solver_.shooting.nearest(u, known).second)) {
                ++hits_[other->second];
                return;
            }
        }
        if (!closes(u)) {
            return;
        }
        const std::size_t families = families_.all().size();
        if (!degenerate || !families_.add(u)) {
            by_key_.emplace(key, found_.size());
            found_.push_back(u);
            hits_.push_back(1);
        } else if (families_.all().size() <= most_families_ || families > 50) {
            return;
        }
        most_families_ = std::max(most_families_, families_.all().size());
        last_discovery_ = starts_;
    }

    /// Newton's method leaves an absent species at 1e-30 or so rather than at zero.
    VectorXd with_true_zeros(const VectorXd& u) {
        const VectorXd units = solver_.shooting.scale.replicate(period_, 1);
        VectorXd cleaned = (u.array().abs() < 1e-14 * units.array()).select(0, u);
        solver_.shooting.evaluate(u);
        const double before = solver_.shooting.residual();
        solver_.shooting.evaluate(cleaned);
        return solver_.shooting.residual() <= std::max(before, 1e-15) ? cleaned : u;
    }

    Cycles collect() {
        Shooting with_borders(*map_, options_->execution, period_, {}, true);
        with_borders.scale = solver_.shooting.scale;
        Cycles result{.cycles = {}, .bounds = {}, .starts = starts_, .truncated = truncated()};
        for (const VectorXd& u : found_) {
            if (!families_.ends_at(u)) {
                result.cycles.push_back(describe(with_borders, with_true_zeros(u)));
            }
        }
        for (const Families::Family& family : families_.all()) {
            Cycle& cycle = result.cycles.emplace_back(
                describe(with_borders, with_true_zeros(family.samples.front())));
            cycle.kind = CycleKind::Neutral;
            cycle.continuum = family.dimension;
            cycle.extent = family.extent;
        }
        std::ranges::sort(result.cycles, [](const Cycle& a, const Cycle& b) {
            return std::ranges::lexicographical_compare(
                std::span(a.points.data(), a.points.size()),
                std::span(b.points.data(), b.points.size()));
        });
        for (int i = 0; i < map_->dimension(); ++i) {
            result.bounds.emplace_back(map_->variables()[i],
                                       Interval{seeds_.box()(i, 0), seeds_.box()(i, 1)});
        }
        return result;
    }

    const Map* map_;
    const CyclesOptions* options_;
    Index period_;
    Seeds seeds_;
    CycleSolver solver_;
    Families families_;
    Limits reach_;
    std::vector<VectorXd> found_;
    std::vector<Index> hits_;
    std::multimap<double, std::size_t> by_key_;
    std::size_t most_families_ = 0;
    Index starts_ = 0;
    Index last_discovery_ = 0;
    int batches_ = 0;
};

} // namespace

Cycles cycles(const Map& map, Index period, const CyclesOptions& options) {
    require_manageable(map, period);
    dynamics::require_range("starts", options.starts, 0, dynamics::max_steps);
    dynamics::require_range("limit", options.limit, 1, 10'000'000);
    dynamics::require_parameters(map);
    return Search(map, period, options).run();
}

} // namespace iterata
