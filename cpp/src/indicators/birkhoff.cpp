#include "indicators/averager.hpp"

namespace iterata {

using namespace indicators;

Average birkhoff_average(const Map& map, const std::string& expression,
                         const AverageOptions& options) {
    require_steps(options, 2);
    Job job(map, options.sweep, options.execution);
    Average result = averages_for(job);
    Rows rows(job.model());
    const int sizes = rows.take();
    job.lay_out(rows);
    const auto kernel = [&](bool kicked) -> const Kernel& {
        return iterating(job, "average of " + expression, kicked, [&](Loop& loop) {
            const Expr value = observed(loop, job.model(), expression);
            loop.record = {value.id};
            loop.each_step(sizes, loop.row(sizes) + abs(value));
        });
    };
    job.expect(kernel(false), options.steps);
    job.expect(job.plain(), options.transient);

    const auto make = [&](Block& block) -> Measure {
        return [&, sums = std::make_shared<Averager>(block, kernel(block.kicked()))](
                   PointIndices points) {
            block.iterate(options.transient);
            block.lanes.fill(sizes, 1, 0);
            sums->run(options.steps);
            for (int lane = 0; lane < block.count(); ++lane) {
                const double mean =
                    block.departure(lane).step < 0 ? sums->mean(0, lane) : dynamics::nan;
                store_average(result, points[lane], mean, sums->error(0, lane),
                              block.lanes[sizes][lane] / static_cast<double>(options.steps));
            }
            return std::nullopt;
        };
    };
    follow_orbits(job, options.transient + options.steps, result.escapes, result.trapped, make);
    return result;
}

} // namespace iterata
