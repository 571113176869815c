#include "indicators/averager.hpp"

#include "exec/product.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata::indicators {
namespace {

// Steps are weighted and summed in groups, with a lane of the clock for each step of a group.
constexpr int group = exec::max_width;
enum ClockRow : std::uint8_t {
    Offset,
    Step,
    Length = Step + 2,
    Weight = Length + 2,
    End = Weight + 3 // a spare row, since `multiply` takes three in one pass, and two in two

};

/// The weights of a group's steps in the whole run, and in its half.
Loop bump() {
    Loop loop;
    for (int part = 0; part < 2; ++part) {
        const Expr t = (loop.row(Step + part) + loop.row(Offset)) * (1 / loop.row(Length + part));
        loop.each_step(Weight + part, call(Op::Exp, max(-1 / (t * (1 - t)), t.number(-200))));
    }
    return loop;
}

} // namespace

Averager::Averager(Block& block, const Kernel& kernel)
    : block_(&block), kernel_(&kernel),
      bump_(&block.job().map().engine().kernel("bump", group, bump)),
      recorded_(kernel.program().recorded),
      cells_(std::max(exec::widest_vector, recorded_ * block.lanes.width())),
      chunk_(Block::longest_chunk(kernel.cost(), block.lanes.width() == 1 ? 16 * group : group)),
      tape_(static_cast<int>(chunk_ * recorded_), block.lanes.width()), clock_(End, group),
      padded_(group * exec::widest_vector), partial_(3 * cells_) {
    clock_.fill(Weight, 3, 0);
    std::iota(clock_[Offset], clock_[Offset] + group, 0.5);
}

void Averager::run(Index steps) {
    for (Sums& sums : sums_) {
        sums.weighted.assign(cells_, 0);
        sums.weight = 0;
    }
    run_half(0, steps / 2, steps, sums_[1]);
    run_half(steps / 2, steps - steps / 2, steps, sums_[2]);
}

void Averager::run_half(Index first, Index length, Index steps, Sums& half) {
    clock_.fill(Length, 1, static_cast<double>(steps));
    clock_.fill(Length + 1, 1, static_cast<double>(length));
    for (Index done = 0; done < length && block_->live() != 0; done += chunk_) {
        const Index now = std::min(chunk_, length - done);
        block_->advance(*kernel_, now, tape_[0]);
        for (Index step = 0; step < now; step += group) {
            clock_.fill(Step, 1, static_cast<double>(first + done + step));
            clock_.fill(Step + 1, 1, static_cast<double>(done + step));
            add(step, std::min<Index>(group, now - step), half);
        }
    }
}

void Averager::add(Index step, Index count, Sums& half) {
    bump_->run(clock_, {.lanes = static_cast<int>(count)}, block_->job().execution());
    const double* values = tape_[step * recorded_];
    if (tape_.width() == 1) {
        for (Index cell = 0; cell < count * recorded_; cell += recorded_) {
            std::copy_n(values + cell, recorded_, &padded_[cell / recorded_ * cells_]);
        }
        values = padded_.data();
    }
    exec::multiply({.rows = 3,
                    .depth = count,
                    .width = cells_,
                    .left = clock_[Weight],
                    .row_step = group,
                    .depth_step = 1,
                    .right = values,
                    .start = nullptr,
                    .start_step = 0,
                    .out = partial_.data()});
    for (int part = 0; part < 2; ++part) {
        Sums& sums = part == 0 ? sums_[0] : half;
        sums.weight += std::accumulate(clock_[Weight + part], clock_[Weight + part] + count, 0.0);
        for (Index cell = 0; cell < cells_; ++cell) {
            sums.weighted[cell] += partial_[part * cells_ + cell];
        }
    }
}

double Averager::error(int value, int lane) const {
    return std::abs(sums_[1].mean(at(value, lane)) - sums_[2].mean(at(value, lane)));
}

Average averages_for(const Job& job) {
    job.require_memory(34);
    return {{}, job.column<double>(), job.column<double>(), job.column<double>()};
}

void store_average(Average& result, Index point, double value, double error, double size) {
    const bool known = !std::isnan(value);
    const double digits = error == 0 ? 16 : std::clamp(std::log10(size / error), 0.0, 16.0);
    result.value(point) = known ? value : nan;
    result.error(point) = known ? error : nan;
    result.digits(point) = known ? digits : nan;
}

} // namespace iterata::indicators
