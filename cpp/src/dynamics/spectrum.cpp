#include "dynamics/spectrum.hpp"

#include <algorithm>

namespace iterata::dynamics {
namespace {

constexpr Index aligning_steps = 256;

} // namespace

int exponent_count(const Map& map, Index count) {
    count = count == 0 ? map.dimension() : count;
    require_range("count", count, 1, map.dimension());
    return static_cast<int>(count);
}

const Kernel& tangent_kernel(const Job& job, const TangentRows& rows, bool kicked) {
    return job.kernel((kicked ? "kicked tangents " : "tangents ") + std::to_string(rows.count),
                      [&] {
                          Loop loop = iteration(job.model(), kicked);
                          add_tangents(loop, job.model(), rows);
                          return loop;
                      });
}

TangentRows lay_out_tangents(Job& job, int count, Index transient, Index steps) {
    Rows rows(job.model());
    const TangentRows tangent_rows(rows, count);
    job.lay_out(rows);
    const Index aligning = std::min(transient, aligning_steps);
    job.expect(job.plain(), transient - aligning);
    job.expect(tangent_kernel(job, tangent_rows, false), aligning + steps);
    return tangent_rows;
}

void align(Block& block, Tangents& tangents, const Kernel& kernel, Index transient) {
    const Index aligning = std::min(transient, aligning_steps);
    tangents.note_sizes(true);
    block.iterate(transient - aligning);
    if (block.live() == 0) {
        return;
    }
    tangents.seed();
    if (aligning > 0) {
        tangents.restart();
        tangents.advance(kernel, aligning);
    }
    tangents.restart();
}

LaneMask expanding(const Block& block, const TangentRows& rows) {
    LaneMask lanes = 0;
    exec::for_each_lane(block.live(), [&](int lane) {
        lanes |= block.lanes[rows.totals][lane] > 20 ? exec::only_lane(lane) : 0;
    });
    return lanes;
}

} // namespace iterata::dynamics
