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

/// Those of the lanes whose state repeats exactly after 12 steps, as a short cycle's does.
LaneMask repeating(Block& block, LaneMask lanes) {
    std::vector<int> state;
    append_rows(state, 0, block.job().map().dimension());
    block.checkpoint(state);
    block.run(block.job().plain(), {.steps = 12});
    for (const int row : state) {
        exec::for_each_lane(lanes, [&](int lane) {
            lanes &=
                block.lanes[row][lane] == block.saved()[row][lane] ? lanes : ~exec::only_lane(lane);
        });
    }
    block.restore(state);
    return lanes;
}

/// The points whose orbits fell exactly onto a repelling cycle, with their starts and parameters.
struct Fallen {
    std::mutex adding;
    std::vector<Index> points;
    std::vector<std::vector<double>> inputs;

    /// An orbit that started on its cycle has that cycle's exponents by right.
    void add(Block& block, LaneMask lanes, Lanes& starts) {
        lanes = lanes == 0 ? 0 : repeating(block, lanes);
        if (lanes == 0) {
            return;
        }
        const int d = block.job().map().dimension();
        std::swap_ranges(starts[0], starts[d], block.lanes[0]);
        lanes &= ~repeating(block, lanes);
        std::swap_ranges(starts[0], starts[d], block.lanes[0]);
        const std::scoped_lock lock(adding);
        inputs.resize(starts.rows());
        exec::for_each_lane(lanes, [&](int lane) {
            points.push_back(block.point(lane));
            for (int row = 0; row < starts.rows(); ++row) {
                inputs[row].push_back(starts[row][lane]);
            }
        });
    }
};

Spectrum spectrum(Job& job, const LyapunovOptions& options, Index count, bool kicked,
                  Fallen& fallen) {
    Rows rows(job.model());
    const TangentRows tangent_rows(rows, static_cast<int>(count));
    job.lay_out(rows);
    const Kernel& kernel =
        job.kernel((kicked ? "kicked tangents " : "tangents ") + std::to_string(count), [&] {
            Loop loop = iteration(job.model(), kicked);
            add_tangents(loop, job.model(), tangent_rows);
            return loop;
        });
    job.expect(job.plain(kicked), std::max<Index>(0, options.transient - aligning_steps));
    job.expect(kernel, options.steps + std::min(options.transient, aligning_steps));

    Spectrum result{job.table<double>(count), job.table<double>(count), job.escapes(),
                    job.column<bool>()};
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Tangents tangents(block, tangent_rows);
        Lanes starts(job.model().inputs(), job.width());
        std::vector<Exponent> exponents(count);
        while (block.load_next(options.transient + options.steps, kicked)) {
            std::copy(block.lanes[0], block.lanes[starts.rows()], starts[0]);
            follow(block, tangents, kernel, options.transient, options.steps);
            block.store_escapes(result.escapes);
            LaneMask expanding = 0;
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
                result.trapped(block.point(lane)) = false;
                // Growth that shear or a poorly aligned start could not explain.
                expanding |= exponents[0].value * static_cast<double>(options.steps) > 20
                                 ? exec::only_lane(lane)
                                 : 0;
            }
            fallen.add(block, expanding, starts);
        }
    });
    return result;
}

/// Runs the fallen points again with kicks. Any that fall even so keep their exponents, and are
/// marked.
void shake_loose(const Map& map, const LyapunovOptions& options, Fallen& fallen, Spectrum& result) {
    Sweep sweep;
    for (int row = 0; row < std::ssize(fallen.inputs); ++row) {
        const bool variable = row < map.dimension();
        sweep.at.push_back(
            {variable ? map.variables()[row] : map.parameters()[row - map.dimension()],
             std::move(fallen.inputs[row])});
    }
    Execution execution = options.execution;
    execution.progress = [&](double) {
        if (options.execution.progress) {
            options.execution.progress(1);
        }
    };
    Job job(map, sweep, execution);
    Fallen again;
    const Spectrum shaken = spectrum(job, options, result.exponents.cols(), true, again);
    std::ranges::sort(again.points);
    for (Index i = 0; i < std::ssize(fallen.points); ++i) {
        const Index point = fallen.points[i];
        result.trapped(point) =
            shaken.escapes.step(i) >= 0 || std::ranges::binary_search(again.points, i);
        if (!result.trapped(point)) {
            result.exponents.row(point) = shaken.exponents.row(i);
            result.errors.row(point) = shaken.errors.row(i);
        }
    }
}

} // namespace

Spectrum lyapunov(const Map& map, const LyapunovOptions& options) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 1, max_steps);
    const Index count = options.count == 0 ? map.dimension() : options.count;
    require_range("count", count, 1, map.dimension());
    Job job(map, options.sweep, options.execution);
    job.require_memory(16.0 * static_cast<double>(count) + 10);
    Fallen fallen;
    Spectrum result = spectrum(job, options, count, false, fallen);
    if (!fallen.points.empty()) {
        shake_loose(job.map(), options, fallen, result);
    }
    return result;
}

} // namespace iterata
