#include "dynamics/round.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

void add_evidence(Loop& loop, const expr::Model& model, const RoundRows& rows) {
    Expr distance;
    for (int i = 0; i < rows.dimension; ++i) {
        const Expr x = next_state(loop, i);
        loop.each_step(rows.min + i, min(loop.row(rows.min + i), x));
        loop.each_step(rows.max + i, max(loop.row(rows.max + i), x));
        loop.each_step(rows.sum + i, loop.row(rows.sum + i) + x);
        Expr gap = x - loop.row(rows.reference + i);
        if (!model.angles[i]) {
            gap = gap * loop.row(rows.per_scale + i);
        } else {
            const Expr turns = gap * (1 / loop.graph.at(model.angles[i].period));
            gap = turns - call(Op::Round, turns);
        }
        distance = i == 0 ? abs(gap) : max(distance, abs(gap));
    }
    // The clock stops at the first return, and so reads its lag.
    const Expr closest = loop.row(rows.closest);
    const Expr lag = loop.row(rows.lag);
    loop.each_step(rows.lag, select(closest <= return_tolerance, lag, lag + 1));
    loop.each_step(rows.closest, min(closest, distance));
}

void begin_round(Lanes& lanes, const RoundRows& rows) {
    const int d = rows.dimension;
    std::copy(lanes[0], lanes[d], lanes[rows.reference]);
    const double* const state = lanes[0];
    const double* const sizes = lanes[rows.last_size];
    const double* const greatest = lanes[rows.tangents.sizes];
    double* const per_scale = lanes[rows.per_scale];
    const Index cells = Index{d} * lanes.width();
    for (Index cell = 0; cell < cells; ++cell) {
        per_scale[cell] =
            1 / scale_of(std::max(sizes[cell], std::abs(state[cell])), greatest[cell]);
    }
    lanes.fill(rows.min, d, infinity);
    lanes.fill(rows.max, d, -infinity);
    lanes.fill(rows.sum, d, 0);
    lanes.fill(rows.lag, 1, 0);
    lanes.fill(rows.closest, 1, infinity);
}

/// Vanishes smoothly at both ends of the round.
double bump(double time) { return std::exp(-1 / (time * (1 - time))); }

} // namespace

const Kernel& round_kernel(const Job& job, const RoundRows& rows, bool kicked) {
    return job.kernel((kicked ? "kicked round " : "round ") + std::to_string(rows.tangents.count),
                      [&] {
                          Loop loop = iteration(job.model(), kicked);
                          add_evidence(loop, job.model(), rows);
                          add_tangents(loop, job.model(), rows.tangents);
                          return loop;
                      });
}

void run_round(Block& block, Tangents& tangents, const Kernel& kernel, const RoundRows& rows,
               Index length, Index early) {
    constexpr Index most_batches = 16;
    Lanes& lanes = block.lanes;
    tangents.restart();
    begin_round(lanes, rows);
    const Index batches = std::min(length, most_batches);
    // Few points reach the longest rounds, and those are the ones that need the finest measurement.
    const Index stretch =
        length < long_round ? length : std::clamp<Index>((1 << 20) / length, 16, 64);
    Index done = 0;
    for (Index batch = 0; batch < batches && block.live() != 0; ++batch) {
        const Index batch_length = (length + batch) / batches;
        for (Index left = batch_length; left > 0 && block.live() != 0;) {
            const Index now = std::min(left, stretch);
            tangents.advance(kernel, now);
            left -= now;
            const double middle =
                static_cast<double>(2 * done + now) / static_cast<double>(2 * length);
            tangents.measure(left == 0 ? batch_length : 0, bump(middle));
            if (done < early) {
                std::copy(lanes[rows.closest], lanes[rows.closest + 1], lanes[rows.closest_early]);
            }
            done += now;
        }
    }
}

std::vector<Index> round_lengths(Index budget) {
    // A verdict needs two rounds, so even a small budget is split.
    Index length = std::clamp<Index>(budget / 3, 1, 512);
    std::vector<Index> lengths;
    for (; budget >= 2 * length; length *= 2) {
        lengths.push_back(length);
        budget -= length;
    }
    lengths.push_back(budget);
    return lengths;
}

} // namespace iterata::dynamics
