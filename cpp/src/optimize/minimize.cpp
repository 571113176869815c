// Drives an Optimizer with an objective, on as many threads as pay.

#include "exec/workers.hpp"
#include "iterata/optimize.hpp"

#include <algorithm>
#include <chrono>

namespace iterata {
namespace {

using Clock = std::chrono::steady_clock;

// In nanoseconds: work that repays starting a thread, and work between looks at Ctrl-C.
constexpr double worth_a_thread = 1e5;
constexpr double longest_piece = 2e7;

/// Splits batches by what a point has cost so far. The split changes no value.
class Evaluator {
  public:
    Evaluator(const Objective& objective, int threads, std::function<void(double)> progress)
        : objective_(&objective), threads_(threads), progress_(std::move(progress)) {}

    void operator()(const Points& points, RealVector& values) {
        values.resize(points.rows());
        if (!objective_->concurrent) {
            objective_->values(points, values);
            return;
        }
        const auto count = static_cast<double>(points.rows());
        const double work = cost_ * count;
        const double threads = std::clamp<double>(std::floor(work / worth_a_thread), 1,
                                                  std::min<double>(threads_, count));
        const double piece = std::min(std::ceil(count / threads), std::ceil(longest_piece / cost_));
        const Clock::time_point began = Clock::now();
        in_pieces(points, values, static_cast<int>(threads), static_cast<Index>(piece));
        const std::chrono::duration<double, std::nano> taken = Clock::now() - began;
        // Without the deduction, the cost of starting threads would be a reason to start them.
        cost_ = std::max(1.0, (taken.count() * threads - worth_a_thread * (threads - 1)) / count);
    }

  private:
    void in_pieces(const Points& points, RealVector& values, int threads, Index piece) const {
        if (piece == points.rows()) {
            objective_->values(points, values);
            return;
        }
        exec::run_workers(threads, progress_, [&](exec::Worker& worker) {
            for (Index first = 0; (first = piece * worker.claim()) < points.rows();) {
                const Index count = std::min(piece, points.rows() - first);
                objective_->values(points.middleRows(first, count), values.segment(first, count));
                worker.tick(longest_piece);
            }
        });
    }

    const Objective* objective_;
    int threads_;
    std::function<void(double)> progress_;
    double cost_ = longest_piece; // of a point; assumed high until it has been measured
};

} // namespace

void Objective::require_gradient_length(Index length, Index variables) {
    if (length != variables) {
        throw std::invalid_argument("the gradient has length " + std::to_string(length) +
                                    ", but there are " + std::to_string(variables) + " variables");
    }
}

Minimum minimize(const Objective& objective, const Bounds& bounds, const MinimizeOptions& options) {
    if (!objective.values) {
        throw std::invalid_argument("the objective is empty; give it a function for its values");
    }
    Optimizer optimizer(bounds, options, static_cast<bool>(objective.gradient));
    if (objective.expect) {
        objective.expect(optimizer.max_evals());
    }
    const std::function<void(double)> progress = [&](double) {
        if (options.execution.progress) {
            options.execution.progress(static_cast<double>(optimizer.result().evaluations) /
                                       static_cast<double>(optimizer.max_evals()));
        }
    };
    Evaluator evaluate(objective, exec::allowed_threads(options.execution), progress);
    exec::run_workers(1, progress, [&](exec::Worker& worker) {
        RealVector values;
        RealVector gradient = RealVector::Zero(bounds.lower.size());
        while (!optimizer.done()) {
            if (optimizer.wants_gradient()) {
                values.setConstant(
                    1, objective.gradient(optimizer.ask().row(0).transpose(), gradient));
            } else {
                evaluate(optimizer.ask(), values);
            }
            optimizer.tell(values, gradient);
            worker.tick(longest_piece);
        }
    });
    return optimizer.result();
}

} // namespace iterata
