// Limited-memory BFGS, projected onto the box.

#include "optimize/local_searches.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace iterata::optimize {
namespace {

constexpr double first_step = 0.05;
constexpr double forward_step = 1e-8;
constexpr double central_step = 1e-6;

enum class Slopes : std::uint8_t { Exact, Forward, Central };

/// The inverse Hessian, as the latest steps and the changes of gradient along them.
class Curvature {
  public:
    explicit Curvature(Index dimension) : capacity_(std::clamp<Index>(4 * dimension, 10, 80)) {}

    [[nodiscard]] bool empty() const { return pairs_.empty(); }
    void forget() { pairs_.clear(); }

    void learn(VectorXd step, VectorXd change) {
        const double product = step.dot(change);
        if (product > 1e-10 * step.norm() * change.norm()) {
            if (std::ssize(pairs_) == capacity_) {
                pairs_.pop_front();
            }
            pairs_.push_back({std::move(step), std::move(change), product});
        }
    }

    /// By the two-loop recursion. The first step has a set length, whatever the objective's units.
    [[nodiscard]] VectorXd descent(const VectorXd& gradient) const {
        if (empty()) {
            return -first_step * gradient.stableNormalized();
        }
        VectorXd direction = -gradient;
        VectorXd shares(pairs_.size());
        for (Index i = shares.size() - 1; i >= 0; --i) {
            shares(i) = pairs_[i].step.dot(direction) / pairs_[i].product;
            direction -= shares(i) * pairs_[i].change;
        }
        direction *= pairs_.back().product / pairs_.back().change.squaredNorm();
        for (Index i = 0; i < shares.size(); ++i) {
            const Pair& pair = pairs_[i];
            direction += (shares(i) - pair.change.dot(direction) / pair.product) * pair.step;
        }
        return direction;
    }

  private:
    struct Pair {
        VectorXd step;
        VectorXd change;
        double product;
    };

    Index capacity_;
    std::deque<Pair> pairs_;
};

/// Differences that stay in the box. One that meets a value that is not finite counts as 0.
Task difference(Search& search, const Candidate& at, bool central, VectorXd& gradient) {
    VectorXd ahead = at.x.unaryExpr(
        [](double x) { return x + forward_step <= 1 ? x + forward_step : x - forward_step; });
    VectorXd behind = at.x;
    VectorXd values_ahead;
    VectorXd values_behind = VectorXd::Constant(at.x.size(), at.value);
    if (central) {
        ahead = clamp_to_cube(at.x.array() + central_step);
        behind = clamp_to_cube(at.x.array() - central_step);
        co_await probe_axes(search, at.x, behind, values_behind);
    }
    co_await probe_axes(search, at.x, ahead, values_ahead);
    gradient = (values_ahead - values_behind).cwiseQuotient(ahead - behind);
    gradient = gradient.unaryExpr([](double slope) { return std::isfinite(slope) ? slope : 0; });
}

Task find_gradient(Search& search, Candidate at, Slopes slopes, VectorXd& gradient) {
    if (slopes == Slopes::Exact) {
        co_await search.evaluate(at, gradient);
    }
    if (slopes != Slopes::Exact || !gradient.allFinite()) {
        co_await difference(search, at, slopes == Slopes::Central, gradient);
    }
}

/// 0 for each variable that the gradient presses against its bound, and 1 for the others.
VectorXd movable(const VectorXd& x, const VectorXd& gradient) {
    return x.binaryExpr(gradient, [](double at, double slope) {
        return (at <= 0 && slope > 0) || (at >= 1 && slope < 0) ? 0.0 : 1.0;
    });
}

/// Moves `best` along the projected ray, to near the vertex of a parabola through the values.
/// It is that careful because a gradient costs many values.
Task line_search(Search& search, Candidate& best, const VectorXd& direction, double slope) {
    const Candidate origin = best;
    double length = 1;
    for (int attempt = 0; attempt < 12; ++attempt) {
        Candidate trial{clamp_to_cube(origin.x + length * direction)};
        if (trial.x == best.x) {
            break;
        }
        co_await search.evaluate(trial);
        const bool had_moved = best.value < origin.value;
        const bool improves = trial.value < best.value;
        best.keep_better(trial);
        const double bend = trial.value - origin.value - slope * length;
        const double to_vertex = bend > 0 ? -slope * length / (2 * bend) : infinity;
        if (improves ? to_vertex > 0.7 && to_vertex < 1.4 : had_moved) {
            break;
        }
        length *= std::clamp(to_vertex, 0.1, improves ? 4.0 : 0.5);
    }
}

} // namespace

Task lbfgs(Search& search, Candidate& brood) {
    Slopes slopes = search.has_gradient ? Slopes::Exact : Slopes::Forward;
    Curvature curvature(search.dimension());
    Candidate previous;
    VectorXd gradient;
    VectorXd previous_gradient;
    double pace = 0; // a fading sum of the latest gains
    const Index most_steps = 100 + 20 * search.dimension();
    for (Index step = 0; step < most_steps && std::isfinite(brood.value); ++step) {
        co_await find_gradient(search, brood, slopes, gradient);
        const VectorXd free = movable(brood.x, gradient);
        if (step > 0) {
            curvature.learn(brood.x - previous.x, free.cwiseProduct(gradient - previous_gradient));
        }
        previous = brood;
        previous_gradient = gradient;
        const VectorXd direction =
            free.cwiseProduct(curvature.descent(free.cwiseProduct(gradient)));
        if (const double slope = direction.dot(gradient); slope < 0 && direction.allFinite()) {
            co_await line_search(search, brood, direction, slope);
        }
        pace = 0.5 * pace + (previous.value - brood.value);
        if (pace < 0.02 * (brood.value - search.result.value)) {
            break; // settling in a basin that is not the best
        }
        if (!clearly_below(brood.value, previous.value) || (brood.x - previous.x).norm() < 1e-11) {
            if (slopes == Slopes::Forward) {
                slopes = Slopes::Central; // forward differences have reached their own error
            } else if (!curvature.empty() && free.minCoeff() == 0) {
                curvature.forget(); // it was learnt with other variables free
            } else {
                break;
            }
        }
    }
}

} // namespace iterata::optimize
