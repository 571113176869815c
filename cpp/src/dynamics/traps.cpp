#include "dynamics/traps.hpp"

#include "dynamics/spectrum.hpp"

#include <algorithm>

namespace iterata::dynamics {
namespace {

using exec::for_each_lane;
using exec::only_lane;

constexpr Index common_period = 12;

struct ProbeRows : Rows {
    using Rows::Rows;
    TangentRows tangent{*this, 1};
    int before = take(dimension);
};

} // namespace

Lanes& Traps::copy_of(const Lanes& states) {
    if (!copy_) {
        copy_ = std::make_unique<Lanes>(ProbeRows(job_->model()).count(), job_->width());
    }
    std::copy(states[0], states[job_->model().inputs()], (*copy_)[0]);
    return *copy_;
}

void Traps::run(const Kernel& kernel, const exec::Run& run) {
    kernel.run(*copy_, run, job_->execution());
    worker_->tick(static_cast<double>(run.steps) * (kernel.cost() + 1));
}

LaneMask Traps::repeating(const Lanes& states, int count, LaneMask lanes, Index after) {
    if (lanes == 0) {
        return 0;
    }
    const ProbeRows rows(job_->model());
    Lanes& copy = copy_of(states);
    if (after > 0) {
        run(job_->plain(), {.lanes = count, .steps = after});
    }
    std::copy(copy[0], copy[rows.dimension], copy[rows.before]);
    run(job_->plain(), {.lanes = count, .steps = common_period});
    for (int i = 0; i < rows.dimension; ++i) {
        for_each_lane(lanes, [&](int lane) {
            lanes &= copy[i][lane] == copy[rows.before + i][lane] ? lanes : ~only_lane(lane);
        });
    }
    return lanes;
}

LaneMask Traps::repelling(const Lanes& states, int count, LaneMask lanes, Index after) {
    lanes = repeating(states, count, lanes, after);
    if (lanes == 0) {
        return 0;
    }
    const ProbeRows rows(job_->model());
    const Kernel& kernel = tangent_kernel(*job_, rows.tangent, false);
    Lanes& copy = *copy_;
    for (int i = 0; i < rows.dimension; ++i) {
        copy.fill(rows.tangent.entries + i, 1, seed_entry(i, 0, rows.dimension));
    }
    // The first run aligns the tangent, so that the second does not depend on the units.
    for (int pass = 0; pass < 2; ++pass) {
        copy.fill(rows.tangent.shifts, 1, 0);
        run(kernel, {.lanes = count, .steps = 8 * common_period, .block = 2});
    }
    constexpr double doublings = 10;
    for_each_lane(lanes, [&](int lane) {
        lanes &= copy[rows.tangent.shifts][lane] > doublings ? lanes : ~only_lane(lane);
    });
    return lanes;
}

Shaker::Shaker(Block& block, const MakeMeasure& make)
    : block_(&block), make_(&make), measure_(make(block)),
      starts_(Rows(block.job().model()).count(), block.lanes.width()),
      traps_(block.job(), block.worker()) {}

LaneMask Shaker::caught(const Block& block, std::optional<LaneMask> expanding) {
    return expanding ? traps_.repeating(block.lanes, block.count(), *expanding & block.live())
                     : traps_.repelling(block.lanes, block.count(), block.live());
}

LaneMask Shaker::measure(PointIndices points) {
    std::copy(block_->lanes[0], block_->lanes[starts_.rows()], starts_[0]);
    LaneMask fallen = caught(*block_, measure_(points));
    // An orbit that started on its cycle is there by right. An angle may need a step to wrap.
    const bool wraps = fallen != 0 && !block_->job().map().angles().empty();
    fallen &= ~traps_.repeating(starts_, block_->count(), fallen, wraps ? 1 : 0);
    const LaneMask stuck = again(points, fallen, true);
    again(points, stuck, false);
    return stuck;
}

/// Returns those of the lanes that end on a repelling cycle, or escape.
LaneMask Shaker::again(PointIndices points, LaneMask lanes, bool kicked) {
    if (lanes == 0) {
        return 0;
    }
    Block block(block_->job(), block_->worker());
    std::vector<int> origins;
    std::vector<Index> chosen;
    for_each_lane(lanes, [&](int lane) {
        for (int row = 0; row < starts_.rows(); ++row) {
            block.lanes[row][origins.size()] = starts_[row][lane];
        }
        origins.push_back(lane);
        chosen.push_back(points[lane]);
    });
    block.begin(static_cast<int>(chosen.size()), 0, kicked);
    const std::optional<LaneMask> expanding = (*make_)(block)(chosen);
    LaneMask failed = 0;
    for_each_lane(caught(block, expanding) | block.departed(),
                  [&](int lane) { failed |= only_lane(origins[lane]); });
    return failed;
}

void follow_orbits(Job& job, Index steps, Escapes& escapes, Column<bool>& trapped,
                   const MakeMeasure& make) {
    escapes = job.escapes();
    trapped = job.column<bool>();
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Shaker shaker(block, make);
        std::array<Index, exec::max_width> points{};
        while (block.load_next(steps)) {
            for (int lane = 0; lane < block.count(); ++lane) {
                points[lane] = block.point(lane);
            }
            const LaneMask stuck = shaker.measure(std::span(points).first(block.count()));
            block.store_escapes(escapes);
            for (int lane = 0; lane < block.count(); ++lane) {
                trapped(points[lane]) = (stuck & only_lane(lane)) != 0;
            }
        }
    });
}

} // namespace iterata::dynamics
