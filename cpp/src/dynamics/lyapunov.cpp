#include "iterata/lyapunov.hpp"

#include "dynamics/tangents.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace dynamics;

constexpr Index aligning_steps = 256;
constexpr Index most_batches = 16;

void follow(Block& block, Tangents& tangents, const Kernel& kernel, Index transient, Index steps) {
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
    const Index batches = std::min(steps, most_batches);
    for (Index batch = 0; batch < batches && block.live() != 0; ++batch) {
        const Index length = (steps + batch) / batches;
        tangents.advance(kernel, length);
        tangents.measure(length);
    }
}

} // namespace

Spectrum lyapunov(const Map& map, const LyapunovOptions& options) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 1, max_steps);
    const Index count = options.count == 0 ? map.dimension() : options.count;
    require_range("count", count, 1, map.dimension());
    Job job(map, options.sweep, options.execution);
    job.require_memory(16.0 * static_cast<double>(count) + 9);

    Rows rows(job.model());
    const TangentRows tangent_rows(rows, static_cast<int>(count));
    job.lay_out(rows);
    const Kernel& kernel = job.kernel("tangents " + std::to_string(count), [&] {
        Loop loop = iteration(job.model(), false);
        add_tangents(loop, job.model(), tangent_rows);
        return loop;
    });
    job.expect(job.plain(), std::max<Index>(0, options.transient - aligning_steps));
    job.expect(kernel, options.steps + std::min(options.transient, aligning_steps));

    Spectrum result{job.table<double>(count), job.table<double>(count), job.escapes()};
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Tangents tangents(block, tangent_rows);
        std::vector<Exponent> exponents(count);
        while (block.load_next(options.transient + options.steps)) {
            follow(block, tangents, kernel, options.transient, options.steps);
            block.store_escapes(result.escapes);
            for (int lane = 0; lane < block.count(); ++lane) {
                if (block.departure(lane).step < 0) {
                    tangents.read(lane, exponents);
                } else {
                    std::ranges::fill(exponents,
                                      Exponent{dynamics::nan, dynamics::nan, dynamics::nan});
                }
                for (Index k = 0; k < count; ++k) {
                    result.exponents(block.point(lane), k) = exponents[k].value;
                    result.errors(block.point(lane), k) = exponents[k].error;
                }
            }
        }
    });
    return result;
}

} // namespace iterata
