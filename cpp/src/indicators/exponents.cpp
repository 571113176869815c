#include "dynamics/spectrum.hpp"
#include "indicators/shared.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace indicators;

/// Gives `use` each block once its tangents are aligned, with a function that takes and measures
/// some steps.
template <class Use>
void follow_tangents(Job& job, const TangentRows& rows, Index transient, Index steps,
                     Endings& endings, Use use) {
    const auto make = [&](Block& block) -> Measure {
        const Kernel& kernel = tangent_kernel(job, rows, block.kicked());
        return [&, tangents = std::make_shared<Tangents>(block, rows)](PointIndices points) {
            align(block, *tangents, kernel, transient);
            use(block, points, [&](Index length) {
                if (block.live() != 0) {
                    tangents->advance(kernel, length);
                    tangents->measure(0);
                }
            });
            return expanding(block, rows);
        };
    };
    follow_orbits(job, transient + steps, endings.escapes, endings.trapped, make);
}

/// Writes `factor` times some rows of the lanes into the points' rows, from column `first` on.
void store(const Block& block, PointIndices points, int row, int count, double factor,
           Table<double>& table, Index first) {
    for (int lane = 0; lane < block.count(); ++lane) {
        const double scale = (block.live() & only_lane(lane)) != 0 ? factor : dynamics::nan;
        double* const cells = &table(points[lane], first);
        for (int k = 0; k < count; ++k) {
            cells[k] = scale * block.lanes[row + k][lane];
        }
    }
}

/// By insertion, since they are almost always in order, and some may be NaN.
void sort_descending(double* values, int count) {
    for (int k = 1; k < count; ++k) {
        for (int place = k; place > 0 && values[place - 1] < values[place]; --place) {
            std::swap(values[place - 1], values[place]);
        }
    }
}

} // namespace

LyapunovHistory lyapunov_history(const Map& map, const HistoryOptions& options) {
    require_steps(options);
    const int count = exponent_count(map, options.count);
    LyapunovHistory result;
    result.times = times_or_default(options.times, options.steps);
    const Index columns = std::ssize(result.times) * count;
    Job job(map, options.sweep, options.execution);
    job.require_memory(8.0 * static_cast<double>(columns) + 10, " or fewer times");
    const TangentRows rows = lay_out_tangents(job, count, options.transient, options.steps);
    result.exponents = job.table<double>(columns);

    const auto use = [&](Block& block, PointIndices points, auto take) {
        Index done = 0;
        Index column = 0;
        for (const Index time : result.times) {
            take(time - std::exchange(done, time));
            store(block, points, rows.totals, count, 1 / static_cast<double>(time),
                  result.exponents, column);
            for (const Index point : points) {
                sort_descending(&result.exponents(point, column), count);
            }
            column += count;
        }
        take(options.steps - done);
    };
    follow_tangents(job, rows, options.transient, options.steps, result, use);
    return result;
}

FiniteTimeExponents finite_time_exponents(const Map& map, const FiniteTimeOptions& options) {
    require_steps(options);
    require_range("window", options.window, 1, options.steps);
    const int count = exponent_count(map, options.count);
    const int d = map.dimension();
    const Index windows = options.steps / options.window;
    const Index steps = windows * options.window;
    Job job(map, options.sweep, options.execution);
    job.require_memory(8.0 * static_cast<double>(windows) * (count + d) + 10,
                       ", fewer steps or a longer window");
    const TangentRows rows = lay_out_tangents(job, count, options.transient, steps);
    FiniteTimeExponents result{
        {}, job.table<double>(windows * count), job.table<double>(windows * d)};

    const auto use = [&](Block& block, PointIndices points, auto take) {
        for (Index window = 0; window < windows; ++window) {
            store(block, points, 0, d, 1, result.states, window * d);
            // A window's growth is summed apart, so that it loses no digits to the total.
            block.lanes.fill(rows.batches, count, 0);
            take(options.window);
            store(block, points, rows.batches, count, 1 / static_cast<double>(options.window),
                  result.exponents, window * count);
        }
    };
    follow_tangents(job, rows, options.transient, steps, result, use);
    return result;
}

} // namespace iterata
