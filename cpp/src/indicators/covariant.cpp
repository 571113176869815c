#include "dynamics/recorder.hpp"
#include "dynamics/spectrum.hpp"
#include "expr/derivative.hpp"
#include "indicators/ginelli.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace indicators;

const Kernel& recording(const Job& job, bool kicked) {
    return iterating(job, "states and Jacobians", kicked, [&](Loop& loop) {
        const int d = job.model().dimension();
        for (int i = 0; i < d; ++i) {
            loop.record.push_back(loop.row(i).id);
        }
        for (const expr::Partial& entry : expr::jacobian(loop.graph, job.model().next, d)) {
            loop.record.push_back(entry.value);
        }
    });
}

template <int width> class Follower {
  public:
    Follower(Block& block, const CovariantOptions& options, const Eigen::MatrixXd& seeds)
        : block_(block), options_(options), kernel_(recording(block.job(), block.kicked())),
          recorder_(block, kernel_) {
        for (int lane = 0; lane < block.lanes.width(); lane += width) {
            groups_.emplace_back(block, lane, seeds, options.steps, options.settle);
        }
    }

    void follow(PointIndices points, CovariantVectors& result) {
        const Index aligning = std::min(options_.transient, options_.settle);
        const auto groups = std::span(groups_).first((block_.count() + width - 1) / width);
        block_.iterate(options_.transient - aligning);
        balance(block_);
        std::ranges::for_each(groups, &Ginelli<width>::start);
        const Index recorded = kernel_.program().recorded;
        const int d = block_.job().map().dimension();
        const Index steps = aligning + options_.steps + options_.settle;
        recorder_.each_chunk(steps, [&](Index done, Index now) {
            for (Index row = 0, step = done - aligning; row < now * recorded; row += recorded) {
                store_state(step, row, points, result);
                for (Ginelli<width>& group : groups) {
                    group.forwards(step, recorder_.tape()[row + d]);
                    block_.worker().tick(group.cost());
                }
                ++step;
            }
        });
        for (Ginelli<width>& group : block_.live() == 0 ? groups.first(0) : groups) {
            group.backwards(points, result);
        }
        for_each_lane(block_.departed(), [&](int lane) {
            for (Table<double>* table : {&result.states, &result.vectors, &result.angles,
                                         &result.least_angle, &result.mean_angle}) {
                table->row(points[lane]).setConstant(dynamics::nan);
            }
        });
    }

  private:
    void store_state(Index step, Index row, PointIndices points, CovariantVectors& result) const {
        const int d = block_.job().map().dimension();
        for (int i = 0; options_.keep && step >= 0 && step < options_.steps && i < d; ++i) {
            for (int lane = 0; lane < block_.count(); ++lane) {
                result.states(points[lane], step * d + i) = recorder_.tape()[row + i][lane];
            }
        }
    }

    Block& block_;
    const CovariantOptions& options_;
    const Kernel& kernel_;
    Recorder recorder_;
    std::vector<Ginelli<width>> groups_;
};

template <int width>
Measure measure(Block& block, const CovariantOptions& options, const Eigen::MatrixXd& seeds,
                CovariantVectors& result) {
    return [&, follower =
                   std::make_shared<Follower<width>>(block, options, seeds)](PointIndices points) {
        follower->follow(points, result);
        return std::nullopt;
    };
}

} // namespace

CovariantVectors covariant_vectors(const Map& map, const CovariantOptions& options) {
    require_steps(options);
    require_range("settle", options.settle, 0, max_steps);
    const Index count = exponent_count(map, options.count);
    const Index d = map.dimension();
    const Index kept = options.keep ? options.steps : 0;
    const Index span = options.steps + options.settle;
    Job job(map, options.sweep, options.execution);
    const double result_bytes = 8.0 * static_cast<double>(kept + 2) * (d + d * count + count);
    job.require_memory(result_bytes, " or fewer steps, or do not keep the vectors");
    // The frames live outside the lanes, but a block of them should fit the cache all the same.
    BalancedRows rows(job.model());
    rows.take(256);
    job.lay_out(rows);
    const Index orbits = std::min<Index>(job.chains() + job.width() - 1,
                                         job.width() * exec::allowed_threads(options.execution));
    exec::require_memory(result_bytes * static_cast<double>(job.points()) +
                             8.0 * static_cast<double>(span) * orbits *
                                 (d * count + triangle(count)),
                         "the frames of " + std::to_string(span) + " steps",
                         "use fewer steps, or ask for fewer vectors with count");
    job.expect(job.plain(), options.transient);
    job.expect(recording(job, false), span + options.settle);

    CovariantVectors result{{},
                            job.table<double>(kept * d),
                            job.table<double>(kept * d * count),
                            job.table<double>(kept * (count - 1)),
                            job.table<double>(count - 1),
                            job.table<double>(count - 1)};
    const Eigen::MatrixXd seeds = seed_frame(static_cast<int>(d), static_cast<int>(count));
    follow_orbits(job, options.transient + span, result.escapes, result.trapped, [&](Block& block) {
        return (job.width() == 1 ? measure<1> : measure<8>)(block, options, seeds, result);
    });
    return result;
}

} // namespace iterata
