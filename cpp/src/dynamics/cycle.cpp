#include "dynamics/cycle.hpp"

#include "expr/derivative.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

constexpr int most_dense_variables = 32;

Loop tracing(const expr::Model& model) {
    Loop loop;
    loop.graph = model.graph;
    for (int i = 0; i < model.dimension(); ++i) {
        loop.each_step(i, loop.graph.at(model.next[i]));
        loop.record.push_back(loop.row(i).id);
    }
    for (const expr::Angle& angle : model.angles) {
        if (angle) {
            loop.record.push_back(angle.period);
        }
    }
    if (model.dimension() <= most_dense_variables) {
        std::ranges::copy(
            expr::values_of(expr::jacobian(loop.graph, model.next, model.dimension())),
            std::back_inserter(loop.record));
    }
    return loop;
}

/// The power of two at or below a positive size.
double power_below(double size) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) >> 52U << 52U);
}

} // namespace

TracedCycle::TracedCycle(const Map& map, const Execution& execution)
    : engine_(&map.engine()), execution_(&execution), d_(map.dimension()),
      lanes_(engine_->model().inputs(), 1), periods_(d_), scales_(d_, 1) {
    for (int i = 0; i < d_; ++i) {
        if (is_angle(i)) {
            angles_.push_back(i);
        }
    }
}

bool TracedCycle::can_trace(Index period) const {
    constexpr Index most_cells = Index{1} << 23;
    return period * d_ * (d_ <= most_dense_variables ? d_ + 2 : 2) <= most_cells;
}

bool TracedCycle::has_multipliers(Index period) const {
    constexpr Index most_work = 5'000'000; // keeps the time between looks for an interrupt short
    return d_ <= most_dense_variables && period * d_ * d_ * d_ <= most_work;
}

void TracedCycle::set_parameters(const Lanes& lanes, int lane) {
    for (int row = d_; row < lanes_.rows(); ++row) {
        *lanes_[row] = lanes[row][lane];
    }
}

void TracedCycle::set_scales(std::span<const double> scales) {
    std::ranges::copy(scales, scales_.begin());
}

void TracedCycle::trace(std::span<const double> start, Index period) {
    if (kernel_ == nullptr) {
        kernel_ = &engine_->kernel("cycle", 1, [&] { return tracing(engine_->model()); });
        stride_ = kernel_->program().recorded;
    }
    std::ranges::copy(start, lanes_[0]); // before the tape, which may hold it, can move
    period_ = period;
    multiplied_ = false;
    tape_.resize(std::max<std::size_t>(tape_.size(), (period + 1) * stride_));
    kernel_->run(lanes_, {.steps = period, .record = tape_.data()}, *execution_);
    std::copy_n(lanes_[0], d_, &tape_[period * stride_]);
    for (std::size_t k = 0; k < angles_.size(); ++k) {
        periods_[angles_[k]] = scales_[angles_[k]] = std::abs(tape_[d_ + k]);
    }
}

std::span<const double> TracedCycle::point(Index step) const {
    return std::span(tape_).subspan(step * stride_, d_);
}

std::pair<double, double> TracedCycle::extent(int variable) const {
    double least = tape_[variable];
    double most = least;
    for (Index step = 1; step < period_; ++step) {
        least = std::min(least, tape_[step * stride_ + variable]);
        most = std::max(most, tape_[step * stride_ + variable]);
    }
    return {least, most};
}

double TracedCycle::difference(int variable, double a, double b) const {
    return periods_[variable] == 0 ? a - b : std::remainder(a - b, periods_[variable]);
}

double TracedCycle::distance(std::span<const double> a, std::span<const double> b) const {
    double greatest = 0;
    for (int i = 0; i < d_; ++i) {
        const double gap = std::abs(difference(i, a[i], b[i])) / scales_[i];
        greatest = gap > greatest || std::isnan(gap) ? gap : greatest;
    }
    return greatest;
}

/// The Jacobians, balanced in place by the scales on first use, and their product.
const JacobianChain& TracedCycle::chain() {
    if (multiplied_) {
        return chain_;
    }
    if (chain_.dimension == 0) {
        chain_ = {.dimension = d_, .pattern = engine_->jacobian_pattern(), .stride = stride_};
    }
    double* const entries = tape_.data() + d_ + angles_.size();
    const double greatest = std::ranges::max(scales_);
    units_.resize(d_);
    for (int i = 0; i < d_; ++i) { // a variable that is always zero has no units to go by
        units_[i] = power_below(scales_[i] < 1e-100 * greatest ? greatest : scales_[i]);
    }
    for (std::size_t entry = 0; entry < chain_.pattern.size(); ++entry) {
        const double factor =
            units_[chain_.pattern[entry].column] / units_[chain_.pattern[entry].row];
        for (Index step = 0; step < period_; ++step) {
            entries[step * stride_ + entry] *= factor;
        }
    }
    chain_.entries = entries;
    chain_.length = period_;
    monodromy_.multiply(chain_);
    multiplied_ = true;
    return chain_;
}

std::span<const double> TracedCycle::log_multipliers(int count) {
    logs_.resize(count);
    const std::vector<Multiplier>& multipliers = monodromy_.multipliers(chain(), count);
    std::ranges::transform(std::span(multipliers).first(count), logs_.begin(),
                           &Multiplier::log_modulus);
    return logs_;
}

bool TracedCycle::polish() {
    constexpr int most_iterations = 8;
    double before = std::numeric_limits<double>::infinity();
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const double now = residual();
        if (now <= polished_residual || !(now < before)) { // exact, or down to the rounding error
            break;
        }
        before = now;
        chain();
        const auto shift = static_cast<int>(std::clamp<Index>(monodromy_.shift(), -2000, 2000));
        system_ = -std::ldexp(1.0, shift) * monodromy_.scaled();
        system_.diagonal().array() += 1;
        gap_.resize(d_);
        for (int i = 0; i < d_; ++i) {
            gap_(i) = difference(i, point(period_)[i], point(0)[i]) / units_[i];
        }
        guess_ = lu_.compute(system_).solve(gap_);
        for (int i = 0; i < d_; ++i) {
            guess_(i) = point(0)[i] + guess_(i) * units_[i];
        }
        trace(std::span(guess_.data(), d_), period_);
    }
    return residual() <= 1e-10;
}

Index TracedCycle::least_period(double tolerance) const {
    for (Index shorter = 1; 2 * shorter <= period_; ++shorter) {
        Index step = period_ % shorter == 0 ? shorter : period_ + 1;
        while (step < period_ && distance(point(step), point(step - shorter)) <= tolerance) {
            ++step;
        }
        if (step == period_) {
            return shorter;
        }
    }
    return period_;
}

} // namespace iterata::dynamics
