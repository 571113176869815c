#include "dynamics/tangents.hpp"

#include "dynamics/weights.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::dynamics {
namespace {

using exec::for_each_lane;

// Volumes can only leave the range of a double. A frame's vectors can also fall onto one another.
constexpr std::array volume_gears{32, 4, 1};
constexpr std::array frame_gears{8, 4, 2, 1};
constexpr Index chunks_between_reviews = 4;

double seed_of(const TangentRows& rows, int k, int i) {
    const auto entry = [&](int row, int j) {
        return seed_entry(row % rows.dimension, j, rows.dimension);
    };
    return rows.is_area(k) ? entry(i + 1, 0) * entry(i + 2, 1) - entry(i + 2, 0) * entry(i + 1, 1)
                           : entry(i, k);
}

} // namespace

double seed_entry(int i, int j, int dimension) {
    const auto n = static_cast<std::uint64_t>(j) * dimension + i + 1;
    // The fractional part of n^2 times the golden ratio, pushed out to a size from 0.5 to 1.
    const double centred = static_cast<double>(n * n * 0x9E3779B97F4A7C15ULL) * 0x1p-64 - 0.5;
    return centred + std::copysign(0.5, centred);
}

Tangents::Tangents(Block& block, const TangentRows& rows)
    : block_(&block), lanes_(block.lanes), rows_(rows),
      measurement_(&block.job().kernel("measurement " + std::to_string(rows.count),
                                       [&] { return measurement(rows); })),
      gears_(rows.volumes ? std::span<const int>(volume_gears) : frame_gears) {
    if (!rows.volumes) {
        pattern_ = block.job().map().engine().jacobian_pattern();
        jacobians_ = std::make_unique<Lanes>(frame_gears[0] * static_cast<int>(pattern_.size()),
                                             lanes_.width());
        workspace_ = std::make_unique<Lanes>(
            exec::frame_workspace_rows(rows.dimension, rows.count, lanes_.width()), 8);
    }
}

void Tangents::note_sizes(bool first) {
    const double* const state = lanes_[0];
    double* const sizes = lanes_[rows_.sizes];
    const Index cells = Index{rows_.dimension} * lanes_.width();
    for (Index cell = 0; cell < cells; ++cell) {
        sizes[cell] = std::max(first ? 0 : sizes[cell], std::abs(state[cell]));
    }
}

void Tangents::seed() {
    lanes_.fill(rows_.entries, rows_.entry_count(), 0);
    if (rows_.dimension > 1) {
        const Rows base(block_->job().model());
        const Kernel& plain = block_->job().plain();
        std::vector<int> moved;
        append_rows(moved, 0, rows_.dimension);
        moved.push_back(base.tally);
        block_->checkpoint(moved);
        for (int step = 0; step < 4; ++step) {
            note_sizes(false);
            block_->run(plain, {});
        }
        note_sizes(false);
        block_->restore(moved);
    }
}

LaneMask Tangents::rebalance() {
    note_sizes(false);
    std::array<double, exec::max_width> greatest{};
    const int count = block_->count();
    for (int i = 0; i < rows_.dimension; ++i) {
        const double* const sizes = lanes_[rows_.sizes + i];
        for (int lane = 0; lane < count; ++lane) {
            greatest[lane] = std::max(greatest[lane], sizes[lane]);
        }
    }
    LaneMask changed = 0;
    for (int i = 0; i < rows_.dimension; ++i) {
        const double* const sizes = lanes_[rows_.sizes + i];
        double* const weights = lanes_[rows_.weights + i];
        for (int lane = 0; lane < count; ++lane) {
            const double weight = weight_for(sizes[lane], greatest[lane]);
            changed |= weight == weights[lane] ? 0 : exec::only_lane(lane);
            weights[lane] = weight;
        }
    }
    return changed & block_->live();
}

void Tangents::stir(int k) {
    if (rows_.is_determinant(k)) {
        lanes_.fill(rows_.first(k), 1, 1);
        return;
    }
    const int count = block_->count();
    const bool area = rows_.is_area(k);
    std::array<double, exec::max_width> sizes{};
    for (int i = 0; i < rows_.dimension; ++i) {
        const double* const entries = lanes_[rows_.first(k) + i * rows_.stride()];
        const double* const weights = lanes_[rows_.weights + i];
        for (int lane = 0; lane < count; ++lane) {
            sizes[lane] +=
                std::abs(area ? entries[lane] / weights[lane] : entries[lane] * weights[lane]);
        }
    }
    for (int i = 0; i < rows_.dimension; ++i) {
        double* const entries = lanes_[rows_.first(k) + i * rows_.stride()];
        const double* const weights = lanes_[rows_.weights + i];
        const double seed = seed_of(rows_, k, i);
        for (int lane = 0; lane < count; ++lane) {
            const double fresh = area ? seed * weights[lane] : seed / weights[lane];
            const bool usable = sizes[lane] > 0 && sizes[lane] < infinity;
            entries[lane] = usable ? entries[lane] + 0x1p-40 * sizes[lane] * fresh : fresh;
        }
    }
}

void Tangents::restart() {
    rebalance();
    for (int k = 0; k < rows_.count; ++k) {
        stir(k);
        block_->worker().tick(5.0 * rows_.dimension * block_->count());
    }
    lanes_.fill(rows_.alive, rows_.count, 1);
    if (!rows_.volumes) {
        factorise(0, block_->live());
    }
    measure(0);
    for (const int sum : {rows_.totals, rows_.smoothed, rows_.batches, rows_.squares}) {
        lanes_.fill(sum, rows_.count, 0);
    }
    avoids_.fill(0);
    chunks_ = steps_ = measured_ = batches_ = 0;
    emphasis_ = 0;
}

void Tangents::advance(const Kernel& kernel, Index steps) {
    if (kernel_ != &kernel) {
        kernel_ = &kernel;
        changing_ = kernel.program().carried;
        if (!rows_.volumes) {
            append_rows(changing_, rows_.entries, rows_.entry_count());
            append_rows(changing_, rows_.shifts, rows_.count);
            append_rows(changing_, rows_.norms, rows_.count);
        }
    }
    const Index longest =
        std::max<Index>(rows_.volumes ? 1 : frame_gears[0],
                        Block::longest_chunk(kernel.cost(), rows_.volumes ? 1024 : 32));
    for (Index done = 0; done < steps && block_->live() != 0; done += longest) {
        advance_chunk(kernel, std::min(longest, steps - done));
        if (++chunks_ % chunks_between_reviews == 0) {
            shift_up();
            rebalance_frames();
        }
    }
    steps_ += steps;
}

void Tangents::shift_up() {
    std::shift_left(avoids_.begin(), avoids_.end(), 1);
    avoids_.back() = 0;
}

void Tangents::advance_chunk(const Kernel& kernel, Index steps) {
    block_->checkpoint(changing_);
    LaneMask pending = block_->live();
    bool first = true;
    for (int gear = 0; pending != 0; ++gear) {
        const LaneMask trying = pending & ~avoids_[gear];
        if (trying == 0) {
            continue;
        }
        if (!first) {
            if (!kept_) {
                kept_ = std::make_unique<Lanes>(lanes_.rows(), lanes_.width());
            }
            kept_->copy_from(lanes_, changing_);
            block_->restore(changing_);
        }
        attempt(kernel, steps, gear, trying);
        const LaneMask troubled = trying & exec::simd().outside(lanes_[rows_.trouble], 1,
                                                                lanes_.width(), exec::safe_shift);
        if (std::exchange(first, false)) {
            block_->commit(steps); // the orbits are the same in every gear
        } else {
            lanes_.copy_from(*kept_, changing_, exec::first_lanes(block_->count()) & ~pending);
        }
        if (gear + 1 == std::ssize(gears_)) {
            note_annihilated(troubled & block_->live());
            return;
        }
        avoids_[gear] |= troubled;
        pending &= (~trying | troubled) & block_->live();
    }
}

void Tangents::attempt(const Kernel& kernel, Index steps, int gear, LaneMask wanted) {
    lanes_.fill(rows_.trouble, 1, 0);
    const Index length = gears_[gear];
    if (rows_.volumes) {
        block_->run(kernel, {.steps = steps, .block = length});
        return;
    }
    for (Index done = 0; done < steps; done += length) {
        const Index now = std::min(length, steps - done);
        block_->run(kernel, {.steps = now, .record = (*jacobians_)[0]});
        factorise(static_cast<int>(now), wanted);
    }
}

void Tangents::factorise(int steps, LaneMask wanted) {
    exec::simd().advance_frames({
        .dimension = rows_.dimension,
        .count = rows_.count,
        .width = lanes_.width(),
        .lanes = wanted,
        .steps = steps,
        .pattern = pattern_.data(),
        .entries = static_cast<int>(pattern_.size()),
        .jacobians = (*jacobians_)[0],
        .weights = lanes_[rows_.weights],
        .alive = lanes_[rows_.alive],
        .frame = lanes_[rows_.entries],
        .shifts = lanes_[rows_.shifts],
        .norms = lanes_[rows_.norms],
        .trouble = lanes_[rows_.trouble],
        .workspace = (*workspace_)[0],
        .tick = [](void* worker, double cost) { static_cast<exec::Worker*>(worker)->tick(cost); },
        .context = &block_->worker(),
    });
    block_->worker().tick(1.0 * rows_.entry_count() * (rows_.count + steps));
}

/// A tangent that is zero, or NaN, stays so. It must not keep its lane in the lowest gear.
void Tangents::note_annihilated(LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) {
        for (int k = 0; k < rows_.count; ++k) {
            double size = 0;
            for (int i = 0; i < rows_.length(k); ++i) {
                size += std::abs(lanes_[rows_.first(k) + i * rows_.stride()][lane]);
            }
            double& alive = lanes_[rows_.alive + k][lane];
            if (alive == 1 && (size == 0 || !std::isfinite(size))) {
                alive = 0;
                std::ranges::for_each(avoids_,
                                      [&](LaneMask& mask) { mask &= ~exec::only_lane(lane); });
            }
        }
    });
}

/// Follows variables that grow by orders of magnitude, which would otherwise swamp a frame.
/// The change of norm is no growth, and is not counted.
void Tangents::rebalance_frames() {
    const LaneMask changed = rows_.volumes ? 0 : rebalance();
    if (changed == 0) {
        return;
    }
    block_->checkpoint(changing_);
    factorise(0, block_->live());
    const Lanes& before = block_->saved();
    lanes_.copy_from(before, changing_, exec::first_lanes(block_->count()) & ~changed);
    for_each_lane(changed, [&](int lane) {
        for (int k = 0; k < rows_.count; ++k) {
            const double ratio = before[rows_.norms + k][lane] / lanes_[rows_.norms + k][lane];
            lanes_[rows_.shifts + k][lane] =
                before[rows_.shifts + k][lane] + (std::isfinite(ratio) ? std::log2(ratio) / 2 : 0);
        }
    });
}

void Tangents::measure(Index batch_length, double emphasis) {
    lanes_.fill(rows_.batch_share, 1,
                batch_length == 0 ? 0 : 1 / static_cast<double>(batch_length));
    lanes_.fill(rows_.emphasis, 1, emphasis);
    block_->run(*measurement_, {});
    batches_ += batch_length == 0 ? 0 : 1;
    emphasis_ += emphasis * static_cast<double>(steps_ - std::exchange(measured_, steps_));
}

void Tangents::read(int lane, std::span<Exponent> exponents) const {
    const auto steps = static_cast<double>(steps_);
    for (int k = 0; k < rows_.count; ++k) {
        const double total = lanes_[rows_.totals + k][lane];
        const double scatter = lanes_[rows_.squares + k][lane] - total * total / steps;
        const double error = std::sqrt(std::max(scatter, 0.0) / ((batches_ - 1) * steps));
        Exponent exponent{.value = total / steps,
                          .error = total == -infinity ? 0 : error,
                          .smoothed = lanes_[rows_.smoothed + k][lane] / emphasis_};
        int place = k;
        for (; place > 0 && exponents[place - 1].value < exponent.value; --place) {
            exponents[place] = exponents[place - 1];
        }
        exponents[place] = exponent;
    }
}

} // namespace iterata::dynamics
