#include "dynamics/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

constexpr double negligible = 1e-9; // of a variable's greatest size
constexpr double clear_errors = 4;

} // namespace

Judge::Judge(Block& block, const Tangents& tangents, const RoundRows& rows, Index max_period,
             Chart& chart)
    : tangents_(&tangents), rows_(&rows), max_period_(max_period), chart_(&chart),
      d_(rows.dimension), seen_(block, rows), returns_(seen_) {}

Next Judge::judge(int lane, const Round& round) {
    round_ = round;
    read_lane(lane);
    const auto lag = static_cast<Index>(seen_.at(rows_->lag));
    const bool returned = seen_.at(rows_->closest) <= return_tolerance && 2 * lag <= round.length;
    Return found = returned ? returns_.examine(lag) : Return::None;
    if (found == Return::Cycle) {
        record_cycle();
        return Next::Done;
    }
    if (found == Return::Stuck && !seen_.block->kicked()) {
        return Next::StartAgainKicked;
    }
    const Vote now = found == Return::None ? vote(returned && lag <= max_period_) : Vote::None;
    auto regime = conclude(now, static_cast<Vote>(seen_.at(rows_->last_vote)));
    if (regime && now >= Vote::AtLeastChaotic && !returns_.is_sensitive()) {
        regime.reset();
        found = Return::Lingering;
    }
    if (!regime && !round.last && found != Return::Stuck) {
        remember(now);
        return Next::GoOn;
    }
    record_round(regime.value_or(Regime::Undecided));
    chart_->stuck(static_cast<Index>(seen_.at(rows_->point))) = found != Return::None;
    return Next::Done;
}

void Judge::read_lane(int lane) {
    seen_.lane = lane;
    seen_.length = round_.length;
    tangents_->read(lane, seen_.exponents);
    for (int i = 0; i < d_; ++i) {
        seen_.state[i] = seen_.at(i);
        seen_.reference[i] = seen_.at(rows_->reference + i);
        seen_.greatest(i) = std::max(seen_.greatest(i), seen_.size(i));
    }
}

int Judge::spreading_variable() const {
    for (int i = 0; i < d_; ++i) {
        if (seen_.range(i) > marked_change * seen_.at(rows_->last_range + i) &&
            seen_.range(i) > 1e-13 * seen_.size(i)) {
            return i;
        }
    }
    return -1;
}

/// Whether no range has changed by more than `factor`, those that have shrunk to nothing aside.
bool Judge::ranges_within(double factor) const {
    for (int i = 0; i < d_; ++i) {
        const double before = seen_.at(rows_->last_range + i);
        if (seen_.range(i) > negligible * seen_.greatest(i) &&
            (seen_.range(i) > factor * before || before > factor * seen_.range(i))) {
            return false;
        }
    }
    return true;
}

bool Judge::is_positive(const Exponent& exponent) const {
    return exponent.value > clear_errors * exponent.error &&
           exponent.value * seen_.steps() > clear_growth;
}

Judge::Vote Judge::vote(bool returned) const {
    const auto steps = seen_.steps();
    const Exponent& first = seen_.exponents[0];
    if (spreading_variable() >= 0) {
        return Vote::None;
    }
    if (is_positive(first)) {
        if (seen_.exponents.size() > 1 && is_positive(seen_.exponents[1])) {
            return Vote::Hyperchaotic;
        }
        // The second exponent is clearly negative, or as near zero as a forcing phase's.
        const bool only_one =
            seen_.exponents.size() == 1 ||
            (seen_.exponents[1].value + clear_errors * seen_.exponents[1].error) * steps < 0 ||
            (std::abs(seen_.exponents[1].value) + clear_errors * seen_.exponents[1].error) * steps <
                0.01;
        return only_one ? Vote::Chaotic : Vote::AtLeastChaotic;
    }
    // On a torus nearby orbits part no faster than linearly, and returns keep getting closer.
    // That shear takes a second zero exponent, or a border.
    const double smoothed = first.smoothed * steps;
    const bool may_shear =
        !seen_.block->job().model().borders.empty() || seen_.block->job().model().opaque() ||
        (seen_.exponents.size() > 1 && seen_.exponents[1].value * steps > -clear_growth);
    if (seen_.length >= long_round && smoothed > (seen_.length < 8 * long_round ? -0.05 : -0.2) &&
        smoothed < (may_shear ? 3 : 0.2) && std::abs(first.value * steps) < clear_growth &&
        ranges_within(1.02) && seen_.at(rows_->closest) < seen_.at(rows_->closest_early) / 2) {
        return Vote::Quasiperiodic;
    }
    const bool contracting = (first.value + clear_errors * first.error) * steps < -clear_growth;
    return contracting && !returned ? Vote::Contracting : Vote::None;
}

std::optional<Regime> Judge::conclude(Vote now, Vote before) const {
    // A range that still shrinks may belong to a species on its way out, or to a passing chaos.
    const bool settled = round_.last || ranges_within(marked_change);
    if (now == before && now == Vote::Quasiperiodic) {
        return Regime::Quasiperiodic;
    }
    if (now == before && now == Vote::Hyperchaotic && settled) {
        return Regime::Hyperchaotic;
    }
    if (now == before && now == Vote::Chaotic && settled) {
        return Regime::Chaotic;
    }
    if (round_.last && std::min(now, before) >= Vote::AtLeastChaotic) {
        return Regime::Chaotic;
    }
    if (round_.last && now == before && now == Vote::Contracting &&
        seen_.length > 2 * max_period_) {
        return Regime::Periodic;
    }
    return std::nullopt;
}

void Judge::remember(Vote vote) {
    seen_.at(rows_->last_vote) = static_cast<double>(vote);
    for (int i = 0; i < d_; ++i) {
        seen_.at(rows_->last_size + i) = seen_.size(i);
        seen_.at(rows_->last_range + i) = seen_.range(i);
    }
    for (int k = 0; k < rows_->tangents.count; ++k) {
        seen_.at(rows_->last_exponents + k) = seen_.exponents[k].value;
    }
}

Index Judge::record(Regime regime) {
    const auto point = static_cast<Index>(seen_.at(rows_->point));
    chart_->regime(point) = static_cast<std::uint8_t>(regime);
    chart_->period(point) = 0;
    chart_->steps(point) = seen_.block->step();
    chart_->culprit(point) = -1;
    chart_->stuck(point) = false;
    return point;
}

void Judge::record_departure(int lane) {
    seen_.lane = lane;
    const Departure& departure = seen_.block->departure(lane);
    const Index point = record(departure.undefined ? Regime::Undefined : Regime::Escaped);
    chart_->steps(point) = departure.step;
    chart_->culprit(point) = departure.variable;
    std::fill_n(&chart_->exponents(point, 0), chart_->exponents.cols(), nan);
    for (int i = 0; i < d_; ++i) {
        chart_->min(point, i) = chart_->max(point, i) = chart_->mean(point, i) = nan;
        chart_->extinct(point, i) = false;
    }
}

/// Tiny against its own past, and either still falling or frozen at the level of rounding, where
/// 1 - exp(-x) leaves it. A small steady value is neither.
bool Judge::has_died(int i, double size_now, double size_before) const {
    return !seen_.block->job().model().angles[i] && size_now <= negligible * seen_.greatest(i) &&
           (size_now <= 1e-13 * seen_.greatest(i) || marked_change * size_now < size_before);
}

void Judge::record_cycle() {
    const Index point = record(Regime::Periodic);
    TracedCycle& cycle = returns_.cycle();
    const Index period = cycle.period();
    chart_->period(point) = period <= max_period_ ? static_cast<std::int32_t>(period) : 0;
    const auto count = static_cast<int>(chart_->exponents.cols());
    const auto logs = cycle.has_multipliers(cycle.period()) ? cycle.log_multipliers(count)
                                                            : std::span<const double>();
    for (int k = 0; k < count; ++k) {
        // Eigenvalues give a tiny number where the tangents show a true zero.
        const bool measured = logs.empty() || (d_ > 2 && seen_.exponents[k].value == -infinity);
        chart_->exponents(point, k) =
            measured ? seen_.exponents[k].value : logs[k] / static_cast<double>(cycle.period());
    }
    for (int i = 0; i < d_; ++i) {
        const auto [least, most] = cycle.extent(i);
        double sum = 0;
        for (Index step = 0; step < period; ++step) {
            sum += cycle.point(step)[i];
        }
        chart_->min(point, i) = least;
        chart_->max(point, i) = most;
        chart_->mean(point, i) = sum / static_cast<double>(period);
        chart_->extinct(point, i) = has_died(i, std::max(-least, most), seen_.size(i));
    }
}

void Judge::record_round(Regime regime) {
    const Index point = record(regime);
    if (regime == Regime::Undecided) {
        chart_->culprit(point) = spreading_variable();
    }
    // Chaos was seen in two rounds, and both make its estimate.
    const bool chaos = regime == Regime::Chaotic || regime == Regime::Hyperchaotic;
    const auto steps = seen_.steps();
    const auto steps_before = static_cast<double>(round_.length_before);
    for (int k = 0; k < chart_->exponents.cols(); ++k) {
        const double now = seen_.exponents[k].value;
        chart_->exponents(point, k) =
            chaos ? (now * steps + seen_.at(rows_->last_exponents + k) * steps_before) /
                        (steps + steps_before)
                  : now;
    }
    for (int i = 0; i < d_; ++i) {
        chart_->min(point, i) = seen_.min(i);
        chart_->max(point, i) = seen_.max(i);
        chart_->mean(point, i) = seen_.at(rows_->sum + i) / steps;
        chart_->extinct(point, i) = has_died(i, seen_.size(i), seen_.at(rows_->last_size + i));
    }
}

} // namespace iterata::dynamics
