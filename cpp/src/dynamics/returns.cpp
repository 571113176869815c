#include "dynamics/returns.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

constexpr double loose_tolerance = 1e-4;  // of a whole round that ends near a cycle
constexpr double exact_tolerance = 1e-10; // of a return that holds over a whole round

/// Whether two exponents differ. Near a superstable cycle they hang on the last bits.
bool differ(double a, double b, double tolerance) {
    return std::abs(a - b) > tolerance + 0.02 * std::min(std::abs(a), std::abs(b)) &&
           std::max(a, b) > -3;
}

} // namespace

ReturnExaminer::ReturnExaminer(const Evidence& round)
    : round_(&round), d_(round.d), cycle_(round.block->job().map(), round.block->job().execution()),
      scales_(d_) {}

void ReturnExaminer::take_up_lane() {
    for (int i = 0; i < d_; ++i) {
        scales_[i] = scale_of(round_->size(i), round_->greatest(i));
    }
    cycle_.set_parameters(round_->block->lanes, round_->lane);
    cycle_.set_scales(scales_);
}

Return ReturnExaminer::examine(Index lag) {
    take_up_lane();
    Return found = examine_return(lag);
    if (found == Return::None && round_->exponents[0].value * round_->steps() < -clear_growth) {
        // A cycle that dips very near zero seems to return there long before its period.
        const Index period = exact_return();
        found = period > lag ? examine_return(period) : found;
    }
    if (found == Return::Cycle) {
        reduce_to_least_period();
    }
    return found;
}

Return ReturnExaminer::examine_return(Index lag) {
    if (!cycle_.can_trace(lag)) {
        return Return::None;
    }
    round_->block->worker().tick(10.0 * static_cast<double>(lag) * d_ * d_);
    cycle_.trace(round_->state, lag);
    if (!(cycle_.residual() <= 10 * return_tolerance) || !round_follows_cycle(loose_tolerance)) {
        return Return::None; // it only passed by
    }
    const bool holds = round_follows_cycle(exact_tolerance);
    // A spiral into a short cycle returns best after many turns. The short one is cheaper to test.
    if (const Index shorter = holds ? lag : cycle_.least_period(3 * loose_tolerance);
        shorter < lag) {
        cycle_.trace(round_->state, shorter);
        if (polishes_to_sink()) {
            return is_on_cycle() ? Return::Cycle : Return::None;
        }
        cycle_.trace(round_->state, lag);
    }

    const double laps = round_->steps() / static_cast<double>(lag);
    const double growth =
        cycle_.has_multipliers(lag)
            ? cycle_.log_multipliers(1)[0]
            : std::max(0.0,
                       round_->exponents[0].value * static_cast<double>(lag) - clear_growth / laps);
    if (growth > neutral_log_multiplier) {
        if (!holds ||
            cycle_.residual() > 10 * polished_residual) { // perhaps very thin bands of chaos
            return Return::None;
        }
        const bool would_have_left = growth * laps > 2 * clear_growth;
        return would_have_left && !is_leaving_cycle() ? Return::Stuck : Return::Lingering;
    }
    if (!is_closed(return_tolerance) && cycle_.has_multipliers(lag) &&
        differ(growth / static_cast<double>(lag), round_->exponents[0].value,
               clear_growth / round_->steps())) {
        return Return::None; // in a deep trough, values that look alike lead to different peaks
    }
    if (growth < -neutral_log_multiplier) {
        if (cycle_.is_polished() || (polishes_to_sink() && is_on_cycle())) {
            return Return::Cycle;
        }
        cycle_.trace(round_->state, lag); // Newton's method can fail at a border
    }
    return holds ? Return::Cycle : Return::None;
}

/// Whether the traced cycle closes in proportion to each variable's own value, however small.
bool ReturnExaminer::is_closed(double tolerance) const {
    for (int i = 0; i < d_; ++i) {
        const double start = cycle_.point(0)[i];
        const double gap = cycle_.difference(i, cycle_.point(cycle_.period())[i], start);
        if (!(std::abs(gap) <=
              tolerance * (cycle_.is_angle(i) ? cycle_.scale(i) : std::abs(start)))) {
            return false;
        }
    }
    return true;
}

/// Points that nearly repeat may be a tiny cycle round a repeller, or across a border. They are a
/// shorter cycle only if that is as stable.
void ReturnExaminer::reduce_to_least_period() {
    const Index period = cycle_.period();
    const Index least = cycle_.least_period(1e-8);
    if (least == period) {
        return;
    }
    const bool exact = cycle_.has_multipliers(period);
    const auto rate = [&] {
        return exact ? cycle_.log_multipliers(1)[0] / static_cast<double>(cycle_.period()) : 0;
    };
    const double whole_rate = rate();
    for (Index shorter = least; shorter <= period; shorter += least) {
        if (period % shorter == 0) {
            cycle_.trace(cycle_.point(0), shorter);
            if (is_closed(polished_residual) || !differ(rate(), whole_rate, 1e-6)) {
                return;
            }
        }
    }
}

bool ReturnExaminer::polishes_to_sink() {
    return cycle_.has_multipliers(cycle_.period()) && cycle_.polish() &&
           cycle_.log_multipliers(1)[0] < -neutral_log_multiplier;
}

bool ReturnExaminer::is_on_cycle() const {
    return cycle_.distance(cycle_.point(0), round_->state) <= return_tolerance &&
           round_follows_cycle(loose_tolerance);
}

/// Whether a positive exponent belongs to the orbit itself. It need not, if the orbit is held in an
/// unstable subspace: where a species is absent, or two variables are equal. Scaling the whole
/// state keeps it there, so two orbits that differ by that must still part.
bool ReturnExaminer::is_sensitive() {
    constexpr double nudge = 0x1p-36;
    bool confined = false;
    for (int i = 0; i < d_; ++i) {
        confined = confined || round_->range(i) == 0 ||
                   (i > 0 && std::abs(round_->state[i]) == std::abs(round_->state[0]));
    }
    const Index steps = std::min(
        round_->length, 64 + static_cast<Index>(2 * clear_growth / round_->exponents[0].value));
    if (!confined || !cycle_.can_trace(steps)) {
        return true;
    }
    take_up_lane();
    std::vector<double> nudged(d_);
    std::ranges::transform(round_->state, nudged.begin(), [](double x) { return x * (1 - nudge); });
    cycle_.trace(nudged, steps);
    const Index tail =
        std::min<Index>(steps, 32); // they may pass close to each other at any one step
    nudged.clear();
    for (Index step = steps - tail; step < steps; ++step) {
        std::ranges::copy(cycle_.point(step), std::back_inserter(nudged));
    }
    cycle_.trace(round_->state, steps);
    for (Index k = 0; k < tail; ++k) {
        if (!(cycle_.distance(cycle_.point(steps - tail + k),
                              std::span(nudged).subspan(k * d_, d_)) < 4096 * nudge)) {
            return true;
        }
    }
    return false;
}

/// The first lag at which every variable is back to within rounding of its own value, or 0.
Index ReturnExaminer::exact_return() {
    const Index longest = std::min<Index>(round_->length / 2, 4096);
    if (!cycle_.can_trace(longest)) {
        return 0;
    }
    cycle_.trace(round_->state, longest);
    for (Index lag = 1; lag <= longest; ++lag) {
        if (std::ranges::equal(cycle_.point(lag), round_->state, [](double a, double b) {
                return std::abs(a - b) <= exact_tolerance * std::abs(b);
            })) {
            return lag;
        }
    }
    return 0;
}

/// Whether the round began in step with the traced cycle and never strayed from its range.
bool ReturnExaminer::round_follows_cycle(double tolerance) const {
    const Index period = cycle_.period();
    if (!(cycle_.distance(cycle_.point((period - round_->length % period) % period),
                          round_->reference) <= tolerance)) {
        return false;
    }
    for (int i = 0; i < d_; ++i) {
        const auto [least, most] = cycle_.extent(i);
        const double slack = tolerance * cycle_.scale(i);
        if (!cycle_.is_angle(i) &&
            (round_->min(i) < least - slack || round_->max(i) > most + slack)) {
            return false;
        }
    }
    return true;
}

/// Whether a variable too small to count against its scale is growing, as an invader does.
bool ReturnExaminer::is_leaving_cycle() const {
    const Index period = cycle_.period();
    const auto same_phase = cycle_.point((period - round_->length % period) % period);
    for (int i = 0; i < d_; ++i) {
        if (std::abs(same_phase[i]) > marked_change * std::abs(round_->reference[i]) &&
            std::abs(same_phase[i]) >= round_->size(i) / 1e6) {
            return true;
        }
    }
    return false;
}

} // namespace iterata::dynamics
