#include "dynamics/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

constexpr double loose_tolerance = 1e-4;  // of a whole round that ends near a cycle
constexpr double exact_tolerance = 1e-10; // of a return that holds over a whole round
constexpr double negligible = 1e-9;       // of a variable's greatest size
constexpr double marked_change = 1.5;     // of a range from one round to the next
constexpr double clear_growth = 20;       // in natural logs over a round; shear alone gives less
constexpr double clear_errors = 4;

/// Whether two exponents differ. Near a superstable cycle they hang on the last bits.
bool differ(double a, double b, double tolerance) {
    return std::abs(a - b) > tolerance + 0.02 * std::min(std::abs(a), std::abs(b)) &&
           std::max(a, b) > -3;
}

} // namespace

Judge::Judge(Block& block, const Tangents& tangents, const RoundRows& rows, Index max_period,
             Chart& chart)
    : block_(&block), tangents_(&tangents), rows_(&rows), max_period_(max_period), chart_(&chart),
      d_(rows.dimension), cycle_(block.job().map(), block.job().execution()),
      exponents_(rows.tangents.count), state_(d_), reference_(d_), scales_(d_) {}

Next Judge::judge(int lane, const Round& round) {
    lane_ = lane;
    round_ = round;
    read_lane();
    const auto lag = static_cast<Index>(at(rows_->lag));
    const bool returned = at(rows_->closest) <= return_tolerance && 2 * lag <= round.length;
    Return found = returned ? examine_return(lag) : Return::None;
    if (returned && found == Return::None &&
        exponents_[0].value * static_cast<double>(round.length) < -clear_growth) {
        // A cycle that dips very near zero seems to return there long before its period.
        const Index period = exact_return();
        found = period > lag ? examine_return(period) : found;
    }
    if (found == Return::Cycle) {
        record_cycle();
        return Next::Done;
    }
    if (found == Return::Stuck && !block_->kicked()) {
        return Next::StartAgainKicked;
    }
    const Vote now = found == Return::None ? vote(returned && lag <= max_period_) : Vote::None;
    auto regime = conclude(now, static_cast<Vote>(at(rows_->last_vote)));
    if (regime && now >= Vote::AtLeastChaotic && !is_sensitive()) {
        regime.reset();
        found = Return::Lingering;
    }
    if (!regime && !round.last && found != Return::Stuck) {
        remember(now);
        return Next::GoOn;
    }
    record_round(regime.value_or(Regime::Undecided));
    chart_->stuck(static_cast<Index>(at(rows_->point))) = found != Return::None;
    return Next::Done;
}

void Judge::read_lane() {
    tangents_->read(lane_, exponents_);
    for (int i = 0; i < d_; ++i) {
        state_[i] = at(i);
        reference_[i] = at(rows_->reference + i);
        block_->lanes[rows_->tangents.sizes + i][lane_] = std::max(greatest(i), size(i));
        scales_[i] = scale_of(size(i), greatest(i));
    }
    cycle_.set_parameters(block_->lanes, lane_);
    cycle_.set_scales(scales_);
}

Judge::Return Judge::examine_return(Index lag) {
    if (!cycle_.can_trace(lag)) {
        return Return::None;
    }
    block_->worker().tick(10.0 * static_cast<double>(lag) * d_ * d_);
    cycle_.trace(state_, lag);
    if (!(cycle_.residual() <= 10 * return_tolerance) || !round_follows_cycle(loose_tolerance)) {
        return Return::None; // it only passed by
    }
    const bool holds = round_follows_cycle(exact_tolerance);
    // A spiral into a short cycle returns best after many turns. The short one is cheaper to test.
    if (const Index shorter = holds ? lag : cycle_.least_period(3 * loose_tolerance);
        shorter < lag) {
        cycle_.trace(state_, shorter);
        if (polishes_to_sink()) {
            return is_on_cycle() ? Return::Cycle : Return::None;
        }
        cycle_.trace(state_, lag);
    }

    const double laps = static_cast<double>(round_.length) / static_cast<double>(lag);
    const double growth =
        cycle_.has_multipliers(lag)
            ? cycle_.log_multipliers(1)[0]
            : std::max(0.0, exponents_[0].value * static_cast<double>(lag) - clear_growth / laps);
    if (growth > neutral_log_multiplier) {
        if (!holds ||
            cycle_.residual() > 10 * polished_residual) { // perhaps very thin bands of chaos
            return Return::None;
        }
        const bool would_have_left = growth * laps > 2 * clear_growth;
        return would_have_left && !is_leaving_cycle() ? Return::Stuck : Return::Lingering;
    }
    if (!is_closed(return_tolerance) && cycle_.has_multipliers(lag) &&
        differ(growth / static_cast<double>(lag), exponents_[0].value,
               clear_growth / static_cast<double>(round_.length))) {
        return Return::None; // in a deep trough, values that look alike lead to different peaks
    }
    if (growth < -neutral_log_multiplier) {
        if (cycle_.is_polished() || (polishes_to_sink() && is_on_cycle())) {
            return Return::Cycle;
        }
        cycle_.trace(state_, lag); // Newton's method can fail at a border
    }
    return holds ? Return::Cycle : Return::None;
}

/// Whether the traced cycle closes in proportion to each variable's own value, however small.
bool Judge::is_closed(double tolerance) const {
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
void Judge::reduce_to_least_period() {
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

bool Judge::polishes_to_sink() {
    return cycle_.has_multipliers(cycle_.period()) && cycle_.polish() &&
           cycle_.log_multipliers(1)[0] < -neutral_log_multiplier;
}

bool Judge::is_on_cycle() const {
    return cycle_.distance(cycle_.point(0), state_) <= return_tolerance &&
           round_follows_cycle(loose_tolerance);
}

/// Whether a positive exponent belongs to the orbit itself. It need not, if the orbit is held in an
/// unstable subspace: where a species is absent, or two variables are equal. Scaling the whole
/// state keeps it there, so two orbits that differ by that must still part.
bool Judge::is_sensitive() {
    constexpr double nudge = 0x1p-36;
    bool confined = false;
    for (int i = 0; i < d_; ++i) {
        confined =
            confined || range(i) == 0 || (i > 0 && std::abs(state_[i]) == std::abs(state_[0]));
    }
    const Index steps =
        std::min(round_.length, 64 + static_cast<Index>(2 * clear_growth / exponents_[0].value));
    if (!confined || !cycle_.can_trace(steps)) {
        return true;
    }
    std::vector<double> nudged(d_);
    std::ranges::transform(state_, nudged.begin(), [](double x) { return x * (1 - nudge); });
    cycle_.trace(nudged, steps);
    const Index tail =
        std::min<Index>(steps, 32); // they may pass close to each other at any one step
    nudged.clear();
    for (Index step = steps - tail; step < steps; ++step) {
        std::ranges::copy(cycle_.point(step), std::back_inserter(nudged));
    }
    cycle_.trace(state_, steps);
    for (Index k = 0; k < tail; ++k) {
        if (!(cycle_.distance(cycle_.point(steps - tail + k),
                              std::span(nudged).subspan(k * d_, d_)) < 4096 * nudge)) {
            return true;
        }
    }
    return false;
}

/// The first lag at which every variable is back to within rounding of its own value, or 0.
Index Judge::exact_return() {
    const Index longest = std::min<Index>(round_.length / 2, 4096);
    if (!cycle_.can_trace(longest)) {
        return 0;
    }
    cycle_.trace(state_, longest);
    for (Index lag = 1; lag <= longest; ++lag) {
        if (std::ranges::equal(cycle_.point(lag), state_, [](double a, double b) {
                return std::abs(a - b) <= exact_tolerance * std::abs(b);
            })) {
            return lag;
        }
    }
    return 0;
}

/// Whether the round began in step with the traced cycle and never strayed from its range.
bool Judge::round_follows_cycle(double tolerance) const {
    const Index period = cycle_.period();
    if (!(cycle_.distance(cycle_.point((period - round_.length % period) % period), reference_) <=
          tolerance)) {
        return false;
    }
    for (int i = 0; i < d_; ++i) {
        const auto [least, most] = cycle_.extent(i);
        const double slack = tolerance * cycle_.scale(i);
        if (!cycle_.is_angle(i) &&
            (at(rows_->min + i) < least - slack || at(rows_->max + i) > most + slack)) {
            return false;
        }
    }
    return true;
}

/// Whether a variable too small to count against its scale is growing, as an invader does.
bool Judge::is_leaving_cycle() const {
    const Index period = cycle_.period();
    const auto same_phase = cycle_.point((period - round_.length % period) % period);
    for (int i = 0; i < d_; ++i) {
        if (std::abs(same_phase[i]) > marked_change * std::abs(reference_[i]) &&
            std::abs(same_phase[i]) >= size(i) / 1e6) {
            return true;
        }
    }
    return false;
}

int Judge::spreading_variable() const {
    for (int i = 0; i < d_; ++i) {
        if (range(i) > marked_change * at(rows_->last_range + i) && range(i) > 1e-13 * size(i)) {
            return i;
        }
    }
    return -1;
}

/// Whether no range has changed by more than `factor`, those that have shrunk to nothing aside.
bool Judge::ranges_within(double factor) const {
    for (int i = 0; i < d_; ++i) {
        const double before = at(rows_->last_range + i);
        if (range(i) > negligible * greatest(i) &&
            (range(i) > factor * before || before > factor * range(i))) {
            return false;
        }
    }
    return true;
}

bool Judge::is_positive(const Exponent& exponent) const {
    return exponent.value > clear_errors * exponent.error &&
           exponent.value * static_cast<double>(round_.length) > clear_growth;
}

Judge::Vote Judge::vote(bool returned) const {
    const auto steps = static_cast<double>(round_.length);
    const Exponent& first = exponents_[0];
    if (spreading_variable() >= 0) {
        return Vote::None;
    }
    if (is_positive(first)) {
        if (exponents_.size() > 1 && is_positive(exponents_[1])) {
            return Vote::Hyperchaotic;
        }
        // The second exponent is clearly negative, or as near zero as a forcing phase's.
        const bool only_one =
            exponents_.size() == 1 ||
            (exponents_[1].value + clear_errors * exponents_[1].error) * steps < 0 ||
            (std::abs(exponents_[1].value) + clear_errors * exponents_[1].error) * steps < 0.01;
        return only_one ? Vote::Chaotic : Vote::AtLeastChaotic;
    }
    // On a torus nearby orbits part no faster than linearly, and returns keep getting closer.
    // That shear takes a second zero exponent, or a border.
    const double smoothed = first.smoothed * steps;
    const bool may_shear = !block_->job().model().borders.empty() ||
                           block_->job().model().opaque() ||
                           (exponents_.size() > 1 && exponents_[1].value * steps > -clear_growth);
    if (round_.length >= long_round && smoothed > (round_.length < 8 * long_round ? -0.05 : -0.2) &&
        smoothed < (may_shear ? 3 : 0.2) && std::abs(first.value * steps) < clear_growth &&
        ranges_within(1.02) && at(rows_->closest) < at(rows_->closest_early) / 2) {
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
        round_.length > 2 * max_period_) {
        return Regime::Periodic;
    }
    return std::nullopt;
}

void Judge::remember(Vote vote) {
    Lanes& lanes = block_->lanes;
    lanes[rows_->last_vote][lane_] = static_cast<double>(vote);
    for (int i = 0; i < d_; ++i) {
        lanes[rows_->last_size + i][lane_] = size(i);
        lanes[rows_->last_range + i][lane_] = range(i);
    }
    for (int k = 0; k < rows_->tangents.count; ++k) {
        lanes[rows_->last_exponents + k][lane_] = exponents_[k].value;
    }
}

Index Judge::record(Regime regime) {
    const auto point = static_cast<Index>(at(rows_->point));
    chart_->regime(point) = static_cast<std::uint8_t>(regime);
    chart_->period(point) = 0;
    chart_->steps(point) = block_->step();
    chart_->culprit(point) = -1;
    chart_->stuck(point) = false;
    return point;
}

void Judge::record_departure(int lane) {
    lane_ = lane;
    const Departure& departure = block_->departure(lane);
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
    return !cycle_.is_angle(i) && size_now <= negligible * greatest(i) &&
           (size_now <= 1e-13 * greatest(i) || marked_change * size_now < size_before);
}

void Judge::record_cycle() {
    const Index point = record(Regime::Periodic);
    reduce_to_least_period();
    const Index period = cycle_.period();
    chart_->period(point) = period <= max_period_ ? static_cast<std::int32_t>(period) : 0;
    const auto count = static_cast<int>(chart_->exponents.cols());
    const auto logs = cycle_.has_multipliers(cycle_.period()) ? cycle_.log_multipliers(count)
                                                              : std::span<const double>();
    for (int k = 0; k < count; ++k) {
        // Eigenvalues give a tiny number where the tangents show a true zero.
        const bool measured = logs.empty() || (d_ > 2 && exponents_[k].value == -infinity);
        chart_->exponents(point, k) =
            measured ? exponents_[k].value : logs[k] / static_cast<double>(cycle_.period());
    }
    for (int i = 0; i < d_; ++i) {
        const auto [least, most] = cycle_.extent(i);
        double sum = 0;
        for (Index step = 0; step < period; ++step) {
            sum += cycle_.point(step)[i];
        }
        chart_->min(point, i) = least;
        chart_->max(point, i) = most;
        chart_->mean(point, i) = sum / static_cast<double>(period);
        chart_->extinct(point, i) = has_died(i, std::max(-least, most), size(i));
    }
}

void Judge::record_round(Regime regime) {
    const Index point = record(regime);
    if (regime == Regime::Undecided) {
        chart_->culprit(point) = spreading_variable();
    }
    // Chaos was seen in two rounds, and both make its estimate.
    const bool chaos = regime == Regime::Chaotic || regime == Regime::Hyperchaotic;
    const auto steps = static_cast<double>(round_.length);
    const auto steps_before = static_cast<double>(round_.length_before);
    for (int k = 0; k < chart_->exponents.cols(); ++k) {
        const double now = exponents_[k].value;
        chart_->exponents(point, k) =
            chaos ? (now * steps + at(rows_->last_exponents + k) * steps_before) /
                        (steps + steps_before)
                  : now;
    }
    for (int i = 0; i < d_; ++i) {
        chart_->min(point, i) = at(rows_->min + i);
        chart_->max(point, i) = at(rows_->max + i);
        chart_->mean(point, i) = at(rows_->sum + i) / steps;
        chart_->extinct(point, i) = has_died(i, size(i), at(rows_->last_size + i));
    }
}

} // namespace iterata::dynamics
