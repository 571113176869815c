#include "dynamics/block.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace iterata::dynamics {
namespace {

using exec::escape_radius;
using exec::for_each_lane;

/// The rows of the loop that finds the step of an escape.
struct WatchRows : Rows {
    using Rows::Rows;
    int survived = take();
    int attempted = take(dimension);
};

/// Steps on only while the new state is in bounds, and keeps the one that was not.
Loop watched_iteration(const expr::Model& model, bool kicked) {
    const WatchRows rows(model);
    Loop loop = iteration(model, kicked);
    Expr inside;
    for (int i = 0; i < rows.dimension; ++i) {
        const Expr bounded = abs(next_state(loop, i)) <= escape_radius;
        inside = i == 0 ? bounded : call(Op::And, inside, bounded);
    }
    const std::vector<Loop::Assignment> unwatched = std::exchange(loop.step, {});
    for (const auto& [row, value] : unwatched) {
        loop.each_step(row, select(inside, loop.graph.at(value), loop.row(row)));
        if (row < rows.dimension) {
            loop.each_step(rows.attempted + row, loop.graph.at(value));
        }
    }
    loop.each_step(rows.survived, loop.row(rows.survived) + inside);
    return loop;
}

} // namespace

Block::Block(const Job& job, exec::Worker& worker)
    : lanes(job.rows(), job.width()), job_(&job), worker_(&worker), rows_(job.model()),
      saved_(job.rows(), job.width()) {}

bool Block::load_next(Index steps, bool kicked) {
    worker_->credit(share_a_step_ * static_cast<double>(std::max<Index>(0, steps_due_ - step_)));
    const LaneMask going_on = position_ == 0 ? 0 : live_;
    if (position_ == 0) {
        const Index first = worker_->claim() * job_->width();
        if (first >= job_->chains()) {
            return false;
        }
        count_ = static_cast<int>(std::min<Index>(job_->width(), job_->chains() - first));
        for (int lane = 0; lane < count_; ++lane) {
            points_[lane] = (first + lane) * job_->chain_length();
        }
    } else {
        std::ranges::for_each(points_, [](Index& point) { ++point; });
        std::copy(lanes[0], lanes[rows_.dimension], saved_[0]);
    }
    position_ = (position_ + 1) % job_->chain_length();
    job_->load(lanes, std::span(points_).first(count_));
    for_each_lane(going_on, [&](int lane) {
        for (int i = 0; i < rows_.dimension; ++i) {
            lanes[i][lane] = carried(saved_[i][lane], lanes[i][lane]);
        }
    });
    begin(count_, 0, kicked);
    steps_due_ = std::max<Index>(steps, 1);
    share_a_step_ =
        count_ / (static_cast<double>(job_->points()) * static_cast<double>(steps_due_));
    worker_->tick(10.0 * count_ * rows_.dimension);
    return true;
}

void Block::begin(int count, Index step, bool kicked) {
    count_ = count;
    live_ = exec::first_lanes(count);
    step_ = step;
    kicked_ = kicked;
    std::fill_n(departures_.begin(), count, Departure{});
}

Index Block::longest_chunk(double cost, Index most) {
    constexpr double nanoseconds = 1e6;
    const double steps = std::clamp(nanoseconds / (cost + 1), 1.0, static_cast<double>(most));
    return static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(steps)));
}

void Block::iterate(Index steps) {
    const Kernel*& kernel = plain_[kicked_ ? 1 : 0];
    if (kernel == nullptr) {
        kernel = &job_->plain(kicked_);
    }
    // Most escapes come early, so the first looks come soon.
    const Index longest = longest_chunk(kernel->cost(), 4096);
    for (Index chunk = 32; steps > 0 && live_ != 0; chunk = std::min(4 * chunk, longest)) {
        const Index now = std::min({chunk, longest, steps});
        advance(*kernel, now);
        steps -= now;
    }
}

void Block::advance(const Kernel& kernel, Index steps, double* record) {
    std::copy(lanes[0], lanes[rows_.dimension], saved_[0]);
    std::copy(lanes[rows_.phase], lanes[rows_.phase + 1], saved_[rows_.phase]);
    run(kernel, {.steps = steps, .record = record});
    commit(steps);
}

void Block::run(const Kernel& kernel, exec::Run run) {
    run.lanes = count_;
    kernel.run(lanes, run, job_->execution());
    const int vectors = (count_ + 7) / 8;
    worker_->tick(static_cast<double>(run.steps * vectors) * (kernel.cost() + 1));
}

void Block::commit(Index steps) {
    const auto outside = exec::simd().outside;
    const LaneMask suspects =
        live_ & (outside(lanes[0], rows_.dimension, lanes.width(), escape_radius) |
                 outside(lanes[rows_.tally], 1, lanes.width(), std::numeric_limits<double>::max()));
    if (suspects != 0) {
        replay(suspects, steps);
    }
    step_ += steps;
    worker_->credit(share_a_step_ * static_cast<double>(steps));
}

void Block::replay(LaneMask suspects, Index steps) {
    const WatchRows rows(job_->model());
    const Kernel*& kernel = watched_[kicked_ ? 1 : 0];
    if (kernel == nullptr) {
        kernel = &job_->kernel(kicked_ ? "watched, kicked" : "watched",
                               [&] { return watched_iteration(job_->model(), kicked_); });
    }
    if (!replayed_) {
        replayed_ = std::make_unique<Lanes>(rows.count(), lanes.width());
    }
    Lanes& replayed = *replayed_;
    std::copy(lanes[0], lanes[rows.phase + 1], replayed[0]);
    std::copy(saved_[0], saved_[rows.dimension], replayed[0]);
    std::copy(saved_[rows.phase], saved_[rows.phase + 1], replayed[rows.phase]);
    replayed.fill(rows.survived, 1, 0);

    const Index piece = job_->model().opaque() ? 1 : 16;
    for (Index done = 0; done < steps && suspects != 0; done += piece) {
        kernel->run(replayed, {.lanes = count_, .steps = std::min(piece, steps - done)},
                    job_->execution());
        const LaneMask gone =
            suspects & exec::simd().outside(replayed[rows.attempted], rows.dimension, lanes.width(),
                                            escape_radius);
        for_each_lane(gone, [&](int lane) {
            depart(lane, static_cast<Index>(replayed[rows.survived][lane]));
        });
        suspects &= ~gone;
    }
}

void Block::depart(int lane, Index steps_survived) {
    const WatchRows rows(job_->model());
    int huge = -1;
    int undefined = -1;
    for (int i = rows.dimension - 1; i >= 0; --i) {
        const double value = (*replayed_)[rows.attempted + i][lane];
        huge = std::abs(value) > escape_radius ? i : huge;
        undefined = std::isnan(value) ? i : undefined;
        lanes[i][lane] = nan;
    }
    departures_[lane] = {.step = step_ + steps_survived + 1,
                         .variable = huge >= 0 ? huge : undefined,
                         .undefined = huge < 0 && !overflows(lane)};
    live_ &= ~exec::only_lane(lane);
}

/// Whether the last step's NaN came of something like inf - inf, which is an escape too.
bool Block::overflows(int lane) const {
    Lanes single(rows_.count(), 1);
    for (int row = 0; row < rows_.count(); ++row) {
        *single[row] = (*replayed_)[row][lane];
    }
    const Kernel& kernel =
        job_->map().engine().kernel("plain", 1, [&] { return iteration(job_->model(), false); });
    std::feclearexcept(FE_OVERFLOW);
    kernel.run(single, {}, {.backend = Backend::Interpreter});
    return std::fetestexcept(FE_OVERFLOW) != 0;
}

void Block::store_escapes(Escapes& escapes) const {
    for (int lane = 0; lane < count_; ++lane) {
        escapes.step(points_[lane]) = departures_[lane].step;
        escapes.undefined(points_[lane]) = departures_[lane].undefined;
    }
}

} // namespace iterata::dynamics
