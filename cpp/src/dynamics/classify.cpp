#include "iterata/classify.hpp"

#include "dynamics/verdict.hpp"

#include <algorithm>
#include <numeric>

namespace iterata {
namespace {

using namespace dynamics;
using exec::for_each_lane;

/// Points waiting for their turn in a block, each as the values of some rows.
class Queue {
  public:
    explicit Queue(const std::vector<int>& rows) : rows_(&rows) {}

    [[nodiscard]] int size() const { return count_; }

    void push(const Lanes& lanes, int lane) {
        const std::size_t first = count_++ * rows_->size();
        values_.resize(std::max(values_.size(), first + rows_->size()));
        std::ranges::transform(*rows_, &values_[first], [&](int row) { return lanes[row][lane]; });
    }

    /// Fills as many lanes as it can, and returns their number.
    int pop_into(Lanes& lanes) {
        const int taken = std::min(count_, lanes.width());
        count_ -= taken;
        const double* value = &values_[count_ * rows_->size()];
        for (int lane = 0; lane < taken; ++lane) {
            for (const int row : *rows_) {
                lanes[row][lane] = *value++;
            }
        }
        return taken;
    }

  private:
    const std::vector<int>* rows_;
    std::vector<double> values_;
    int count_ = 0;
};

/// Takes one worker's points through their stages: the transient, then each round. Points settle at
/// different stages, so the rest wait in a queue for each stage until they fill a block again.
class Classifier {
  public:
    Classifier(const Job& job, exec::Worker& worker, const ClassifyOptions& options,
               const RoundRows& rows, Chart& chart)
        : job_(&job), options_(&options), rows_(&rows), lengths_(round_lengths(options.steps)),
          block_(job, worker), tangents_(block_, rows.tangents),
          judge_(block_, tangents_, rows, options.max_period, chart), successor_(rows.count(), 1) {
        append_rows(start_rows_, 0, rows.phase + 1);
        round_rows_ = start_rows_;
        start_rows_.push_back(rows.point);
        append_rows(round_rows_, rows.tangents.entries,
                    rows.tangents.entry_count() + rows.dimension);
        append_rows(round_rows_, rows.origin, rows.point + 1 - rows.origin);
        for (int queue = 0; queue < 2 * stages(); ++queue) {
            queues_.emplace_back(queue % stages() == 0 ? start_rows_ : round_rows_);
        }
    }

    void run() {
        const auto full = [&](const Queue& queue) { return queue.size() >= job_->width(); };
        const auto waiting = [](const Queue& queue) { return queue.size() > 0; };
        bool fresh_points = true;
        while (true) {
            if (const auto late = std::find_if(queues_.rbegin(), queues_.rend(), full);
                late != queues_.rend()) {
                serve(*late);
            } else if (fresh_points) {
                fresh_points = start_fresh_points();
            } else if (const auto early = std::ranges::find_if(queues_, waiting);
                       early != queues_.end()) {
                serve(*early);
            } else {
                return;
            }
        }
    }

  private:
    [[nodiscard]] int stages() const { return static_cast<int>(lengths_.size()) + 1; }
    Queue& queue(bool kicked, int stage) { return queues_[(kicked ? stages() : 0) + stage]; }

    bool start_fresh_points() {
        const Index first = block_.worker().claim() * job_->width();
        const Index count = std::min<Index>(job_->width(), job_->chains() - first);
        if (count <= 0) {
            return false;
        }
        std::array<Index, exec::max_width> points{};
        for (Index lane = 0; lane < count; ++lane) {
            points[lane] = (first + lane) * job_->chain_length();
            block_.lanes[rows_->point][lane] = static_cast<double>(points[lane]);
        }
        job_->load(block_.lanes, std::span(points).first(count));
        run_transient(static_cast<int>(count), false);
        return true;
    }

    void serve(Queue& queue) {
        const auto place = static_cast<int>(&queue - queues_.data());
        const int count = queue.pop_into(block_.lanes);
        if (place % stages() == 0) {
            run_transient(count, place >= stages());
        } else {
            run_next_round(count, place >= stages(), place % stages() - 1);
        }
    }

    void run_transient(int count, bool kicked) {
        Lanes& lanes = block_.lanes;
        const int d = rows_->dimension;
        block_.begin(count, 0, kicked);
        std::copy(lanes[0], lanes[d], lanes[rows_->origin]);
        tangents_.note_sizes(true);
        block_.iterate(options_->transient);
        finish_departed();
        if (block_.live() == 0) {
            return;
        }
        tangents_.seed();
        lanes.fill(rows_->last_size, d, 0);
        lanes.fill(rows_->last_range, d, dynamics::nan);
        lanes.fill(rows_->last_vote, 1, 0);
        if (block_.departed() == 0) {
            run_next_round(count, kicked, 0);
        } else {
            for_each_lane(block_.live(), [&](int lane) { queue(kicked, 1).push(lanes, lane); });
        }
    }

    void run_next_round(int count, bool kicked, int round) {
        const Kernel*& kernel = kernels_[kicked ? 1 : 0];
        if (kernel == nullptr) {
            kernel = &round_kernel(*job_, *rows_, kicked);
        }
        const Index length = lengths_[round];
        block_.begin(
            count, std::accumulate(lengths_.begin(), lengths_.begin() + round, options_->transient),
            kicked);
        run_round(block_, tangents_, *kernel, *rows_, length,
                  std::min(2 * options_->max_period, length / 16));
        finish_departed();
        const Judge::Round facts{.length = length,
                                 .length_before = round == 0 ? 0 : lengths_[round - 1],
                                 .last = round + 2 == stages()};
        for_each_lane(block_.live(), [&](int lane) {
            switch (judge_.judge(lane, facts)) {
            case Next::Done: return finish(lane, true);
            case Next::GoOn: return queue(kicked, round + 2).push(block_.lanes, lane);
            case Next::StartAgainKicked: return enqueue(point_in(lane), lane, rows_->origin, true);
            }
        });
    }

    [[nodiscard]] Index point_in(int lane) const {
        return static_cast<Index>(block_.lanes[rows_->point][lane]);
    }

    void finish_departed() {
        for_each_lane(block_.departed(), [&](int lane) {
            judge_.record_departure(lane);
            finish(lane, false);
        });
    }

    void finish(int lane, bool bounded) {
        block_.worker().credit(1 / static_cast<double>(job_->points()));
        if (job_->chain_length() > 1 && (point_in(lane) + 1) % job_->chain_length() != 0) {
            enqueue(point_in(lane) + 1, lane, bounded ? 0 : -1, false);
        }
    }

    /// Queues a point to start from the state in the lane's rows from `state` on, or if that is
    /// negative from its own start.
    void enqueue(Index point, int lane, int state, bool kicked) {
        job_->load(successor_, std::span(&point, 1));
        *successor_[rows_->point] = static_cast<double>(point);
        for (int i = 0; i < rows_->dimension && state >= 0; ++i) {
            const double end = block_.lanes[state + i][lane];
            *successor_[i] = kicked ? end : carried(end, *successor_[i]);
        }
        queue(kicked, 0).push(successor_, 0);
    }

    const Job* job_;
    const ClassifyOptions* options_;
    const RoundRows* rows_;
    std::vector<Index> lengths_;
    Block block_;
    Tangents tangents_;
    Judge judge_;
    Lanes successor_;
    std::array<const Kernel*, 2> kernels_{};
    std::vector<int> start_rows_;
    std::vector<int> round_rows_;
    std::vector<Queue> queues_; // by stage, without and then with kicks
};

} // namespace

Chart classify(const Map& map, const ClassifyOptions& options) {
    constexpr Index default_count = 4;
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, 1, max_steps);
    require_range("max_period", options.max_period, 1, std::numeric_limits<std::int32_t>::max());
    const Index d = map.dimension();
    const Index count = options.count == 0 ? std::min(d, default_count) : options.count;
    require_range("count", count, 1, d);
    Job job(map, options.sweep, options.execution);
    job.require_memory(static_cast<double>(8 * count + 25 * d + 18));

    // Telling chaos from hyperchaos takes two exponents, however few are wanted.
    const RoundRows rows(job.model(), static_cast<int>(std::min(d, std::max<Index>(count, 2))));
    job.lay_out(rows);
    job.expect(job.plain(), options.transient);
    job.expect(round_kernel(job, rows, false), std::min<Index>(options.steps, 1024));

    Chart chart{.regime = job.column<std::uint8_t>(),
                .period = job.column<std::int32_t>(),
                .exponents = job.table<double>(count),
                .min = job.table<double>(d),
                .max = job.table<double>(d),
                .mean = job.table<double>(d),
                .extinct = job.table<bool>(d),
                .steps = job.column<std::int64_t>(),
                .culprit = job.column<std::int32_t>(),
                .stuck = job.column<bool>()};
    job.run([&](exec::Worker& worker) { Classifier(job, worker, options, rows, chart).run(); });
    return chart;
}

} // namespace iterata
