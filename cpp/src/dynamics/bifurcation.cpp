#include "iterata/bifurcation.hpp"

#include "dynamics/ranges.hpp"
#include "dynamics/recorder.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace dynamics;
using exec::for_each_lane;
using Limits = std::pair<double, double>;

struct DiagramRows : Rows {
    using Rows::Rows;
    int least = take();
    int greatest = take();
    int bins = take();
};

/// A kernel that iterates the map and hands `use` the value to be drawn.
template <class Use>
const Kernel& observing(const Job& job, const std::string& purpose, const std::string& variable,
                        Use use) {
    return job.kernel(purpose + " of " + variable, [&] {
        const expr::Model& model = job.model();
        Loop loop = iteration(model, false);
        const expr::NodeId value =
            variable.empty() ? model.next[0]
                             : expr::parse_expression(model, variable, loop.graph, model.next);
        use(loop, loop.graph.at(value));
        return loop;
    });
}

void keep_values(Job& job, const BifurcationOptions& options, Diagram& result) {
    const Kernel& kernel = observing(job, "values", options.variable,
                                     [](Loop& loop, Expr value) { loop.record = {value.id}; });
    job.expect(kernel, options.steps);
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Recorder recorder(block, kernel);
        while (block.load_next(options.transient + options.steps)) {
            block.iterate(options.transient);
            recorder.record(options.steps, result.values, 0);
            block.store_escapes(result.escapes);
            for_each_lane(block.departed(), [&](int lane) {
                result.values.row(block.point(lane)).setConstant(dynamics::nan);
            });
        }
    });
}

/// The range of each point's finite values, from a run that is that share of the job.
Table<double> find_ranges(Job& job, const BifurcationOptions& options, const DiagramRows& rows,
                          double share) {
    const Kernel& kernel = observing(job, "range", options.variable, [&](Loop& loop, Expr value) {
        const Expr finite = value + 0 * value; // NaN, which min and max pass over, if infinite
        loop.each_step(rows.least, min(loop.row(rows.least), finite));
        loop.each_step(rows.greatest, max(loop.row(rows.greatest), finite));
    });
    job.expect(kernel, options.steps);
    Table<double> ranges = job.table<double>(2);
    ranges.col(0).setConstant(infinity);
    ranges.col(1).setConstant(-infinity);
    job.run(
        [&](exec::Worker& worker) {
            Block block(job, worker);
            const Index chunk = Block::longest_chunk(kernel.cost(), 1024);
            while (block.load_next(options.transient + options.steps)) {
                block.iterate(options.transient);
                block.lanes.fill(rows.least, 1, infinity);
                block.lanes.fill(rows.greatest, 1, -infinity);
                for (Index done = 0; done < options.steps && block.live() != 0; done += chunk) {
                    block.advance(kernel, std::min(chunk, options.steps - done));
                }
                for_each_lane(block.live(), [&](int lane) {
                    ranges(block.point(lane), 0) = block.lanes[rows.least][lane];
                    ranges(block.point(lane), 1) = block.lanes[rows.greatest][lane];
                });
            }
        },
        share);
    return ranges;
}

Limits find_limits(Job& job, const BifurcationOptions& options, const DiagramRows& rows) {
    const Table<double> ranges = find_ranges(job, options, rows, 0.5);
    return bin_limits(ranges.col(0).minCoeff(), ranges.col(1).maxCoeff());
}

void count_values(Job& job, const BifurcationOptions& options, const DiagramRows& rows,
                  Diagram& result) {
    const Kernel& kernel = observing(job, "bins", options.variable, [&](Loop& loop, Expr value) {
        const Expr least = loop.row(rows.least);
        const Expr greatest = loop.row(rows.greatest);
        const Expr bins = loop.row(rows.bins);
        const Expr bin = min((value - least) * (bins / (greatest - least)), bins + -1);
        loop.record = {
            select(call(Op::And, least <= value, value <= greatest), bin, bin.number(-1)).id};
    });
    job.expect(kernel, options.steps);
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Recorder recorder(block, kernel);
        block.lanes.fill(rows.least, 1, result.limits.first);
        block.lanes.fill(rows.greatest, 1, result.limits.second);
        block.lanes.fill(rows.bins, 1, static_cast<double>(options.bins));
        std::array<double*, exec::max_width> counts{};
        while (block.load_next(options.transient + options.steps)) {
            block.iterate(options.transient);
            for (int lane = 0; lane < block.count(); ++lane) {
                counts[lane] = &result.values(block.point(lane), 0);
                std::fill_n(counts[lane], options.bins, 0);
            }
            recorder.each_chunk(options.steps, [&, count = block.count()](Index, Index steps) {
                for (Index step = 0; step < steps; ++step) {
                    const double* const bins = recorder.tape()[step];
                    for (int lane = 0; lane < count; ++lane) {
                        if (bins[lane] >= 0) {
                            counts[lane][static_cast<Index>(bins[lane])] += 1;
                        }
                    }
                }
            });
            block.store_escapes(result.escapes);
            for (int lane = 0; lane < block.count(); ++lane) {
                const bool bounded = block.departure(lane).step < 0;
                result.values.row(block.point(lane)) *=
                    bounded ? 1 / static_cast<double>(options.steps) : 0;
            }
        }
    });
}

void check_limits(const BifurcationOptions& options, const Limits& limits) {
    if (options.bins == 0) {
        throw std::invalid_argument("limits are the range of the bins; give bins too");
    }
    if (!(limits.first < limits.second) || !std::isfinite(limits.second - limits.first)) {
        throw std::invalid_argument("limits must be finite, the lower first, not (" +
                                    quote(limits.first) + ", " + quote(limits.second) + ")");
    }
}

void check_options(const BifurcationOptions& options) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 1, max_steps);
    require_range("bins", options.bins, 0, max_steps);
    if (options.limits) {
        check_limits(options, *options.limits);
    }
}

} // namespace

Table<double> dynamics::value_ranges(const Map& map, const BifurcationOptions& options) {
    check_options(options);
    Job job(map, options.sweep, options.execution);
    job.require_memory(16);
    const DiagramRows rows(job.model());
    job.lay_out(rows);
    job.expect(job.plain(), options.transient);
    return find_ranges(job, options, rows, 1);
}

Limits dynamics::bin_limits(double least, double greatest) {
    if (least > greatest) {
        return {0, 1};
    }
    // A lone fixed point still needs bins of some width.
    const double size = std::max(std::abs(least), std::abs(greatest));
    if (greatest - least <= 1e-9 * size + 1e-290) {
        const double margin = size < 1e-280 ? 0.5 : size / 20;
        return {least - margin, greatest + margin};
    }
    return {least + 0.0, greatest + 0.0}; // whichever of 0 and -0 was met first
}

Diagram bifurcation(const Map& map, const BifurcationOptions& options) {
    check_options(options);
    const Index columns = options.bins == 0 ? options.steps : options.bins;
    Job job(map, options.sweep, options.execution);
    job.require_memory(8.0 * static_cast<double>(columns) + 9,
                       options.bins == 0
                           ? ", or bins, which count the values instead of keeping them"
                           : " or fewer bins");
    const DiagramRows rows(job.model());
    job.lay_out(rows);
    job.expect(job.plain(), options.transient);

    Diagram result{job.table<double>(columns), {dynamics::nan, dynamics::nan}, job.escapes()};
    if (options.bins == 0) {
        keep_values(job, options, result);
    } else {
        result.limits = options.limits ? *options.limits : find_limits(job, options, rows);
        count_values(job, options, rows, result);
    }
    return result;
}

} // namespace iterata
