#include "indicators/shared.hpp"

#include <algorithm>
#include <numeric>

namespace iterata {
namespace {

using namespace indicators;

struct DisplacementRows : Rows {
    using Rows::Rows;
    int marks = take(dimension); // how far an angle has moved; where another variable started
};

const Kernel& unwrapping(const Job& job, bool kicked) {
    return iterating(job, "unwrapping", kicked, [&](Loop& loop) {
        const DisplacementRows rows(job.model());
        for (int i = 0; i < rows.dimension; ++i) {
            if (job.model().angles[i]) {
                loop.each_step(rows.marks + i,
                               loop.row(rows.marks + i) + lifted_move(loop, job.model(), i));
            }
        }
    });
}

/// The displacements of some members at one point of the sweep.
struct Batch {
    Index point = 0;
    Table<double> moves; // a row for each member
    std::array<bool, exec::max_width> escaped{};
};

void follow(Block& block, const DisplacementOptions& options, const Times& times,
            PointIndices members, Batch& batch) {
    const expr::Model& model = block.job().model();
    const DisplacementRows rows(model);
    const Kernel& kernel = unwrapping(block.job(), block.kicked());
    Lanes& lanes = block.lanes;
    block.iterate(options.transient);
    for (int i = 0; i < rows.dimension; ++i) {
        for (int lane = 0; lane < block.count(); ++lane) {
            lanes[rows.marks + i][lane] = model.angles[i] ? 0 : lanes[i][lane];
        }
    }
    Index done = 0;
    Index column = 0;
    for (const Index time : times) {
        advance(block, kernel, time - std::exchange(done, time));
        for (int i = 0; i < rows.dimension; ++i, ++column) {
            const bool angle = static_cast<bool>(model.angles[i]);
            const double* const marks = lanes[rows.marks + i];
            for (int lane = 0; lane < block.count(); ++lane) {
                batch.moves(members[lane], column) =
                    angle ? marks[lane] : lanes[i][lane] - marks[lane];
            }
        }
    }
    block.iterate(options.steps - done);
    for (int lane = 0; lane < block.count(); ++lane) {
        batch.escaped[members[lane]] = block.departure(lane).step >= 0;
    }
}

/// Adds the members up in their own order, whichever thread finishes first.
class Totals {
  public:
    explicit Totals(Displacement& result) : result_(&result) {}

    void add(Index number, Batch& batch) {
        const std::scoped_lock lock(adding_);
        if (number != next_) {
            waiting_.emplace(number, std::move(batch));
            return;
        }
        add_next(batch);
        while (!waiting_.empty() && waiting_.begin()->first == next_) {
            add_next(waiting_.extract(waiting_.begin()).mapped());
        }
    }

  private:
    void add_next(const Batch& batch) {
        for (Index member = 0; member < batch.moves.rows(); ++member) {
            if (!batch.escaped[member]) {
                result_->squared.row(batch.point) += batch.moves.row(member).square();
                result_->drift.row(batch.point) += batch.moves.row(member);
                ++result_->members(batch.point);
            }
        }
        ++next_;
    }

    Displacement* result_;
    std::mutex adding_;
    std::map<Index, Batch> waiting_;
    Index next_ = 0;
};

/// The map with the first value of each axis, so that a job for the other axes lacks none.
Map with_firsts(const Map& map, const std::vector<Axis>& axes, const char* keyword) {
    Values starts;
    Values parameters;
    for (const auto& [name, values] : axes) {
        if (values.empty()) {
            throw std::invalid_argument(keyword + (" has no values for '" + name + "'"));
        }
        const bool variable = map.input_index(name, keyword) < map.dimension();
        (variable ? starts : parameters).emplace_back(name, values[0]);
    }
    return map.with_start_of(starts).with_params(parameters);
}

Map accepting(const Map& map, const std::vector<Axis>& ensemble, const std::vector<Axis>& swept) {
    if (ensemble.empty()) {
        throw std::invalid_argument("ensemble names nothing; give the members' starts");
    }
    std::vector<std::string> names;
    for (const auto* axes : {&ensemble, &swept}) {
        for (const Axis& axis : *axes) {
            if (std::ranges::find(names, axis.name) != names.end()) {
                throw std::invalid_argument("the ensemble and the sweep name '" + axis.name +
                                            "' twice between them");
            }
            names.push_back(axis.name);
        }
    }
    return map.accepting(names);
}

} // namespace

Displacement mean_squared_displacement(const Map& map, const std::vector<Axis>& ensemble,
                                       const DisplacementOptions& options) {
    require_steps(options);
    if (options.sweep.carry) {
        throw std::invalid_argument("carry has no meaning for an ensemble, which has its starts");
    }
    const bool scattered = options.sweep.over.empty();
    const std::vector<Axis>& swept = scattered ? options.sweep.at : options.sweep.over;
    const Map member = with_firsts(accepting(map, ensemble, swept), ensemble, "ensemble");
    const Job grid(member, options.sweep, options.execution);
    const Sweep members{.at = ensemble};
    Job job(with_firsts(member, swept, scattered ? "at" : "over"), members, options.execution);

    const Times times = times_or_default(options.times, options.steps);
    const Index columns = std::ssize(times) * map.dimension();
    grid.require_memory(16.0 * static_cast<double>(columns) + 8, " or fewer times");
    job.lay_out(DisplacementRows(job.model()));
    exec::require_memory(8.0 * static_cast<double>(columns) * job.width() *
                             exec::allowed_threads(options.execution),
                         "the members' displacements", "use fewer times");
    const auto all = [&](Index steps) {
        return static_cast<Index>(std::min(1e18, static_cast<double>(steps) * grid.points()));
    };
    job.expect(job.plain(), all(options.transient));
    job.expect(unwrapping(job, false), all(options.steps));

    Displacement result{times, Table<double>::Zero(grid.points(), columns),
                        Table<double>::Zero(grid.points(), columns),
                        Column<std::int64_t>::Zero(grid.points())};
    Totals totals(result);
    const Index batches = (job.points() + job.width() - 1) / job.width();
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Batch batch;
        const MakeMeasure make = [&](Block& orbits) -> Measure {
            return [&](PointIndices own) {
                follow(orbits, options, times, own, batch);
                return std::nullopt;
            };
        };
        Shaker shaker(block, make);
        std::vector<Index> places;
        for (Index number = 0; (number = worker.claim()) < grid.points() * batches;) {
            const Index first = number % batches * job.width();
            const Index count = std::min<Index>(job.width(), job.points() - first);
            batch.point = number / batches;
            batch.moves.resize(count, columns);
            places.assign(count, batch.point);
            grid.load(block.lanes, places);
            for (const auto& [name, values] : ensemble) {
                std::copy_n(&values[first], count, block.lanes[member.input_index(name, "")]);
            }
            block.begin(static_cast<int>(count), 0, false);
            std::iota(places.begin(), places.end(), 0);
            shaker.measure(places);
            totals.add(number, batch);
            worker.credit(1 / static_cast<double>(grid.points() * batches));
        }
    });
    result.squared.colwise() /= result.members.cast<double>();
    result.drift.colwise() /= result.members.cast<double>();
    return result;
}

} // namespace iterata
