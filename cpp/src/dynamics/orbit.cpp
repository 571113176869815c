#include "iterata/orbit.hpp"

#include "dynamics/cycle.hpp"
#include "dynamics/recorder.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace dynamics;

/// Tells whether an orbit has fallen exactly onto a repelling cycle that it did not start on.
class TrapFinder {
  public:
    explicit TrapFinder(const Job& job)
        : cycle_(job.map(), job.execution()), d_(job.map().dimension()) {}

    bool is_trapped(std::span<const double> states, const Lanes& starts, int lane) {
        constexpr Index longest_period = 64;
        const auto last = states.last(d_);
        const Index most = std::min(longest_period, std::ssize(states) / d_ - 1);
        Index period = 1;
        while (period <= most &&
               !std::equal(last.begin(), last.end(), last.begin() - period * d_)) {
            ++period;
        }
        if (period > most || !cycle_.has_multipliers(period)) {
            return false;
        }
        for (Index back = 0; back < period; ++back) {
            const double* const point = last.data() - back * d_;
            int i = 0;
            while (i < d_ && point[i] == starts[i][lane]) {
                ++i;
            }
            if (i == d_) {
                return false;
            }
        }
        cycle_.set_parameters(starts, lane);
        cycle_.trace(last, period);
        return cycle_.log_multipliers(1)[0] > neutral_log_multiplier;
    }

  private:
    TracedCycle cycle_;
    int d_;
};

} // namespace

Orbit orbit(const Map& map, const OrbitOptions& options) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 0, max_steps);
    const int d = map.dimension();
    Job job(map, options.sweep, options.execution);
    job.require_memory(8.0 * d * static_cast<double>(options.steps + 1) + 10, " or fewer steps");
    job.lay_out(Rows(job.model()));
    const Kernel& kernel = job.kernel("states", [&] {
        Loop loop = iteration(job.model(), false);
        loop.record = job.model().next;
        return loop;
    });
    job.expect(job.plain(), options.transient);
    job.expect(kernel, options.steps);

    const Index columns = (options.steps + 1) * d;
    Orbit result{job.table<double>(columns), job.escapes(), job.column<bool>()};
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Recorder recorder(block, kernel);
        TrapFinder traps(job);
        Lanes starts(job.model().inputs(), job.width());
        while (block.load_next(options.transient + options.steps)) {
            std::copy(block.lanes[0], block.lanes[starts.rows()], starts[0]);
            block.iterate(options.transient);
            for (int lane = 0; lane < block.count(); ++lane) {
                for (int i = 0; i < d; ++i) {
                    result.states(block.point(lane), i) = block.lanes[i][lane];
                }
            }
            recorder.record(options.steps, result.states, d);
            block.store_escapes(result.escapes);
            for (int lane = 0; lane < block.count(); ++lane) {
                const std::span states(&result.states(block.point(lane), 0), columns);
                const Index end = block.departure(lane).step;
                result.trapped(block.point(lane)) =
                    end < 0 && traps.is_trapped(states, starts, lane);
                if (end >= 0) {
                    const Index kept = end > options.transient ? end - options.transient + 1 : 0;
                    std::ranges::fill(states.subspan(kept * d), dynamics::nan);
                }
            }
        }
    });
    return result;
}

} // namespace iterata
