#include "iterata/lyapunov.hpp"

#include "dynamics/spectrum.hpp"
#include "dynamics/traps.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace dynamics;

void measure_batches(Block& block, Tangents& tangents, const Kernel& kernel, Index steps) {
    constexpr Index most_batches = 16;
    const Index batches = std::min(steps, most_batches);
    for (Index batch = 0; batch < batches && block.live() != 0; ++batch) {
        const Index length = (steps + batch) / batches;
        tangents.advance(kernel, length);
        tangents.measure(length);
    }
}

void store(const Block& block, const Tangents& tangents, PointIndices points, Spectrum& result) {
    std::vector<Exponent> exponents(result.exponents.cols());
    for (int lane = 0; lane < block.count(); ++lane) {
        if (block.departure(lane).step < 0) {
            tangents.read(lane, exponents);
        } else {
            std::ranges::fill(exponents, Exponent{dynamics::nan, dynamics::nan, dynamics::nan});
        }
        for (Index k = 0; k < std::ssize(exponents); ++k) {
            result.exponents(points[lane], k) = exponents[k].value;
            result.errors(points[lane], k) = exponents[k].error;
        }
    }
}

} // namespace

Spectrum lyapunov(const Map& map, const LyapunovOptions& options) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 1, max_steps);
    const int count = exponent_count(map, options.count);
    Job job(map, options.sweep, options.execution);
    job.require_memory(16.0 * count + 10);
    const TangentRows rows = lay_out_tangents(job, count, options.transient, options.steps);

    Spectrum result{job.table<double>(count), job.table<double>(count), {}, {}};
    const auto make = [&](Block& block) -> Measure {
        const Kernel& kernel = tangent_kernel(job, rows, block.kicked());
        return [&, tangents = std::make_shared<Tangents>(block, rows)](PointIndices points) {
            align(block, *tangents, kernel, options.transient);
            measure_batches(block, *tangents, kernel, options.steps);
            store(block, *tangents, points, result);
            return expanding(block, rows);
        };
    };
    follow_orbits(job, options.transient + options.steps, result.escapes, result.trapped, make);
    return result;
}

} // namespace iterata
