#include "skeleton/seeds.hpp"

#include "iterata/orbit.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>

namespace iterata::skeleton {

/// A short stream of uniform numbers for one start.
class Seeds::Draws {
  public:
    explicit Draws(Index n) : engine_(static_cast<std::uint64_t>(n) * 0x9E3779B97F4A7C15ULL) {
        const std::uint64_t first = engine_(); // apart, since operands have no set order
        engine_.seed(first ^ (engine_() >> 29U) ^ static_cast<std::uint64_t>(n));
        engine_.discard(1);
    }
    double uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }
    Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }

  private:
    std::linear_congruential_engine<std::uint64_t, 6364136223846793005ULL, 1442695040888963407ULL,
                                    0>
        engine_;
};

Seeds::Seeds(const Map& map, Index period, const Box& bounds, const Execution& execution)
    : d_(map.dimension()), q_(period), core_(Limits::Zero(d_, 2)) {
    const Eigen::Map<const VectorXd> start(map.inputs().data(), d_);
    if (start.allFinite()) {
        const Index steps =
            std::min<Index>(2000 + 1000 * period, map.engine().model().opaque() ? 2000 : 100'000);
        const Orbit run = orbit(map, {.transient = 100, .steps = steps, .execution = execution});
        if (run.escapes.step(0) < 0) {
            attractor_ = Eigen::Map<const MatrixXd>(run.states.data(), d_, steps + 1);
        }
        // An orbit that is still growing is on its way out, and says nothing of sizes.
        if (attractor_.size() > 0 &&
            attractor_.rightCols(steps / 4).cwiseAbs().maxCoeff() >
                100 * attractor_.leftCols(steps / 2).cwiseAbs().maxCoeff()) {
            attractor_.resize(d_, 0);
        }
        core_ << start.cwiseMin(0), start.cwiseMax(0);
    }
    if (attractor_.size() > 0) {
        core_.col(0) = core_.col(0).cwiseMin(attractor_.rowwise().minCoeff());
        core_.col(1) = core_.col(1).cwiseMax(attractor_.rowwise().maxCoeff());
    }
    choose_box(map, bounds, execution);
    if (attractor_.cols() > q_) {
        find_returns();
    }
}

void Seeds::choose_box(const Map& map, const Box& bounds, const Execution& execution) {
    // An orbit that escapes or dies out shows little of the map, so the box is then wider.
    const VectorXd spans = core_.col(1) - core_.col(0);
    const bool seen = attractor_.size() > 0 &&
                      attractor_.rightCols(1).cwiseAbs().maxCoeff() > 1e-6 * spans.maxCoeff();
    const double fallback = spans.maxCoeff() > 0 ? spans.maxCoeff() : 1;
    const Shooting angles(map, execution, 1);
    box_.resize(d_, 2);
    for (int i = 0; i < d_; ++i) {
        if (spans(i) == 0) {
            core_.row(i) << -fallback, fallback;
        }
        const double margin = (seen ? 4 : 40) * (core_(i, 1) - core_(i, 0));
        box_.row(i) << core_(i, 0) - margin, core_(i, 1) + margin;
        if (angles.period_of(i) != 0) {
            const auto [low, high] = angles.range_of(i);
            box_.row(i) << low, high;
            core_.row(i) = box_.row(i);
        }
    }
    for (const auto& [name, interval] : bounds) {
        const int i = map.input_index(name, "bounds");
        if (i >= d_) {
            throw std::invalid_argument("bounds names '" + name +
                                        "', which is a parameter; the variables are " +
                                        expr::list_names(map.variables()));
        }
        if (!(interval.low <= interval.high) ||
            !(std::abs(interval.low) + std::abs(interval.high) < exec::escape_radius)) {
            throw std::invalid_argument(
                "the bounds of " + name + " must be finite, the lower first, not (" +
                dynamics::quote(interval.low) + ", " + dynamics::quote(interval.high) + ")");
        }
        box_.row(i) << interval.low, interval.high;
        core_.row(i) << std::max(core_(i, 0), interval.low), std::min(core_(i, 1), interval.high);
        if (!(core_(i, 0) < core_(i, 1)) || spans(i) == 0) {
            core_.row(i) = box_.row(i);
        }
    }
}

VectorXd Seeds::scale() const {
    const VectorXd sizes =
        core_.cwiseAbs().rowwise().maxCoeff().cwiseMax(1e-3 * box_.cwiseAbs().rowwise().maxCoeff());
    return (sizes.array() > 0).select(sizes, sizes.maxCoeff() > 0 ? sizes.maxCoeff() : 1);
}

/// Spread 0 is over the core, 1 over the box, and 2 over all the orders of magnitude in the box.
double Seeds::coordinate(int variable, int spread, Draws& draws) const {
    const Limits& limits = spread == 0 ? core_ : box_;
    double value =
        limits(variable, 0) + draws.uniform() * (limits(variable, 1) - limits(variable, 0));
    if (spread == 2) { // with zero itself, where a species is absent
        const double choice = draws.uniform();
        value *= choice < 0.2 ? 0 : std::pow(1e-7, (choice - 0.2) * (choice - 0.2) / 0.64);
    }
    return std::clamp(value, box_(variable, 0), box_(variable, 1));
}

/// Ranks the stretches of the attractor that nearly close. Those that shadow the same cycle have
/// like means, and the first of each kind come before any second.
void Seeds::find_returns() {
    const Index count = attractor_.cols() - q_;
    const VectorXd per_span = (core_.col(1) - core_.col(0)).cwiseMax(1e-300).cwiseInverse();
    std::vector<std::pair<double, Index>> gaps;
    gaps.reserve(count);
    for (Index first = 0; first < count; ++first) {
        gaps.emplace_back((attractor_.col(first) - attractor_.col(first + q_))
                              .cwiseProduct(per_span)
                              .squaredNorm(),
                          first);
    }
    const auto kept = gaps.begin() + count / 16;
    std::nth_element(gaps.begin(), kept, gaps.end());
    std::sort(gaps.begin(), kept);
    std::unordered_map<long, double> seen;
    for (auto& [rank, first] : std::span(gaps.begin(), kept)) {
        const double mean = per_span.dot(attractor_.middleCols(first, q_).rowwise().mean());
        rank = seen[std::lround(mean * 50 * static_cast<double>(q_))]++;
    }
    std::stable_sort(gaps.begin(), kept,
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::transform(gaps.begin(), kept, std::back_inserter(returns_),
                   [](const auto& gap) { return gap.second; });
}

/// Replaces `count` points, from `first` on, by a stretch of the attractor or by random ones.
void Seeds::replace_points(Draws& draws, VectorXd& u, Index first, Index count) const {
    const bool use_attractor = attractor_.cols() > q_ && draws.uniform() < 0.5;
    const Index source = use_attractor ? draws.below(attractor_.cols() - count) : 0;
    for (Index k = 0; k < count; ++k) {
        for (int i = 0; i < d_; ++i) {
            u((first + k) % q_ * d_ + i) =
                use_attractor ? attractor_(i, source + k) : coordinate(i, 0, draws);
        }
    }
}

/// The first steps from a random point, with a fresh one whenever they leave the box.
void Seeds::orbit_piece(Draws& draws, Shooting& one_step, VectorXd& u) const {
    const auto spread = static_cast<int>(draws.below(3));
    VectorXd state = VectorXd::Constant(d_, dynamics::nan);
    for (Index k = 0; k < q_; ++k) {
        if (!((state.array() >= box_.col(0).array()).all() &&
              (state.array() <= box_.col(1).array()).all())) {
            for (int i = 0; i < d_; ++i) {
                state(i) = coordinate(i, spread, draws);
            }
        }
        u.segment(k * d_, d_) = state;
        if (k + 1 < q_) {
            one_step.evaluate(state);
            state += one_step.residuals();
        }
    }
}

void Seeds::make(Index n, std::span<const VectorXd> known, Shooting& one_step, VectorXd& u) const {
    Draws draws(n);
    u.setZero(d_ * q_);
    const Index way = n % 8;
    if (n == 0) { // the origin, exactly
        u = VectorXd::Zero(d_).cwiseMax(box_.col(0)).cwiseMin(box_.col(1)).replicate(q_, 1);
    } else if (const Index rank = n / 8 * 3 + way; way <= 2 && rank <= std::ssize(returns_)) {
        u = attractor_.middleCols(returns_[rank - 1], q_).reshaped();
    } else if (way <= 5 && way >= 2 && !known.empty() && q_ > 1) { // a cycle with a like itinerary
        u = known[draws.below(std::ssize(known))];
        const Index first = draws.below(q_);
        replace_points(draws, u, first, 1 + draws.below(std::min<Index>(q_, 4)));
    } else if (way % 2 == 0) {
        orbit_piece(draws, one_step, u);
    } else {
        const auto spread = static_cast<int>(std::max<Index>(0, draws.below(4) - 1));
        for (Index cell = 0; cell < u.size(); ++cell) {
            u(cell) = coordinate(static_cast<int>(cell % d_), spread, draws);
        }
    }
}

} // namespace iterata::skeleton
