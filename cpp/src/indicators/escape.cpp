#include "indicators/region.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace indicators;

/// Orbits leave at very different times, so a lane takes the next point as soon as it is free.
class Pool {
  public:
    Pool(const Job& job, exec::Worker& worker, const Region& region, Index transient,
         EscapeTimes& result)
        : job_(job), worker_(worker), region_(region), result_(result), transient_(transient),
          inputs_(job.model().inputs()), all_(exec::first_lanes(job.width())),
          stepping_(region.stepping(false)), judging_(region.judging()),
          longest_(job.model().opaque() ? 1 : Block::longest_chunk(stepping_.cost(), 1024)),
          lanes_(job.rows(), job.width()), starts_(job.rows(), job.width()),
          loaded_(job.rows(), job.width()), suspects_(job.rows(), job.width()),
          suspects_starts_(job.rows(), job.width()), traps_(job, worker) {
        region.set_edges(lanes_);
        region.set_edges(suspects_starts_);
    }

    void run() {
        Index chunk = 1;
        for (bool fresh = refill(); busy_ != 0; fresh = refill()) {
            // A callback is never asked about a state outside the bounds, where it may fail.
            const Index steps = fresh && job_.model().opaque() ? 0 : chunk;
            const LaneMask done = advance(lanes_, stepping_, busy_, steps);
            for_each_lane(done, [&](int lane) { finish(lane); });
            // Long enough for about a quarter of the lanes to finish.
            const bool many = 4 * std::popcount(done) > job_.width();
            chunk = std::min(longest_, many ? std::max<Index>(8, chunk / 2) : 2 * chunk);
        }
        shake_suspects();
    }

  private:
    /// Returns those of the `busy` lanes that are done.
    LaneMask advance(Lanes& lanes, const Kernel& kernel, LaneMask busy, Index steps) {
        const int count = exec::max_width - std::countl_zero(busy);
        if (steps > 0) {
            kernel.run(lanes, {.lanes = count, .steps = steps}, job_.execution());
        }
        judging_.run(lanes, {.lanes = count}, job_.execution());
        worker_.tick(static_cast<double>((steps + 4) * (count + 7)) * (kernel.cost() + 1) / 8);
        return busy & exec::simd().outside(lanes[region_.done], 1, lanes.width(), 0.5);
    }

    /// The first point of a chain that nobody has had; -1 if there is none.
    Index next_chain() {
        if (chain_ == last_chain_ && last_chain_ < job_.chains()) {
            chain_ = std::min(job_.chains(), worker_.claim() * job_.width());
            last_chain_ = std::min(job_.chains(), chain_ + job_.width());
        }
        return chain_ == last_chain_ ? -1 : chain_++ * job_.chain_length();
    }

    bool refill() {
        std::array<Index, exec::max_width> points; // NOLINT(*-member-init): only `count` are read
        int count = 0;
        LaneMask filled = 0;
        for_each_lane(all_ & ~busy_, [&](int lane) {
            points_[lane] = (chained_ & only_lane(lane)) != 0 ? points_[lane] + 1 : next_chain();
            if (points_[lane] >= 0) {
                points[count++] = points_[lane];
                filled |= only_lane(lane);
            }
        });
        if (count == 0) {
            return false;
        }
        job_.load(loaded_, std::span(points).first(count));
        for (int row = 0; row < inputs_; ++row) {
            const LaneMask carrying = row < region_.rows.dimension ? carrying_ : 0;
            const double* value = loaded_[row];
            for_each_lane(filled, [&](int lane) {
                double& cell = lanes_[row][lane];
                cell = (carrying & only_lane(lane)) != 0 ? carried(cell, *value) : *value;
                starts_[row][lane] = cell;
                ++value;
            });
        }
        for_each_lane(filled, [&](int lane) {
            lanes_[region_.taken][lane] = -static_cast<double>(transient_);
        });
        busy_ |= filled;
        chained_ = carrying_ = 0;
        return true;
    }

    /// Returns whether the orbit stayed.
    bool store(const Lanes& lanes, int lane, Index point) {
        const auto exit = static_cast<std::int32_t>(lanes[region_.exit][lane]);
        const auto taken = std::max<Index>(0, static_cast<Index>(lanes[region_.taken][lane]));
        result_.exit(point) = exit;
        result_.steps(point) = exit == EscapeTimes::stayed ? -1 : taken;
        return exit == EscapeTimes::stayed;
    }

    /// Whether the state has few bits left, as it has just before rounding ends an orbit.
    [[nodiscard]] bool is_round(const Lanes& lanes, int lane) const {
        for (int i = 0; i < region_.rows.dimension; ++i) {
            if (std::countr_zero(std::bit_cast<std::uint64_t>(lanes[i][lane])) < 28) {
                return false;
            }
        }
        return true;
    }

    void finish(int lane) {
        const bool stayed = store(lanes_, lane, points_[lane]);
        busy_ &= ~only_lane(lane);
        worker_.credit(share_);
        if (job_.chain_length() > 1 && (points_[lane] + 1) % job_.chain_length() != 0) {
            chained_ |= only_lane(lane);
            carrying_ |= stayed ? only_lane(lane) : 0;
        }
        if (stayed ||
            (!job_.model().opaque() && is_round(lanes_, lane) && !is_round(starts_, lane))) {
            for (int row = 0; row < inputs_; ++row) {
                suspects_[row][suspects_points_.size()] = lanes_[row][lane];
                suspects_starts_[row][suspects_points_.size()] = starts_[row][lane];
            }
            suspects_points_.push_back(points_[lane]);
            if (std::ssize(suspects_points_) == job_.width()) {
                shake_suspects();
            }
        }
    }

    /// Follows again, with kicks, those whose fate was rounding's: they were on a repelling cycle,
    /// or about to fall onto one. An orbit that gets there in a few steps does so exactly.
    void shake_suspects() {
        constexpr Index few = 12;
        const auto count = static_cast<int>(suspects_points_.size());
        LaneMask fallen = traps_.repelling(suspects_, count, exec::first_lanes(count), few);
        fallen &= ~traps_.repeating(suspects_starts_, count, fallen, few);
        suspects_starts_.fill(region_.taken, 1, -static_cast<double>(transient_));
        suspects_starts_.fill(region_.rows.phase, 1, 0);
        while (fallen != 0) {
            const LaneMask done = advance(suspects_starts_, region_.stepping(true), fallen,
                                          std::min<Index>(longest_, 64));
            for_each_lane(done,
                          [&](int lane) { store(suspects_starts_, lane, suspects_points_[lane]); });
            fallen &= ~done;
        }
        suspects_points_.clear();
    }

    const Job& job_;
    exec::Worker& worker_;
    const Region& region_;
    EscapeTimes& result_;
    Index transient_;
    int inputs_;
    LaneMask all_;
    double share_ = 1 / static_cast<double>(job_.points());
    const Kernel& stepping_;
    const Kernel& judging_;
    Index longest_;
    Lanes lanes_;
    Lanes starts_;
    Lanes loaded_;
    Lanes suspects_;
    Lanes suspects_starts_;
    std::vector<Index> suspects_points_;
    Traps traps_;
    std::array<Index, exec::max_width> points_{};
    LaneMask busy_ = 0;
    LaneMask chained_ = 0;  // free lanes whose chains go on
    LaneMask carrying_ = 0; // those of them that go on from where they are
    Index chain_ = 0;
    Index last_chain_ = 0;
};

} // namespace

EscapeTimes escape_times(const Map& map, const EscapeOptions& options) {
    require_steps(options, 0);
    Job job(map, options.sweep, options.execution);
    job.require_memory(12);
    const Region region(job, options);
    job.lay_out(region.rows);
    // Most orbits may leave at once, so not all the steps are promised.
    job.expect(region.stepping(false), options.transient + std::min<Index>(options.steps, 200));
    EscapeTimes result{job.column<std::int64_t>(), job.column<std::int32_t>()};
    job.run(
        [&](exec::Worker& worker) { Pool(job, worker, region, options.transient, result).run(); });
    return result;
}

} // namespace iterata
