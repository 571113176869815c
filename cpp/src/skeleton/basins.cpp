#include "iterata/basins.hpp"

#include "dynamics/job.hpp"
#include "skeleton/attractor.hpp"
#include "skeleton/shooting.hpp"
#include "skeleton/trap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata {
namespace {

using namespace dynamics;
using namespace skeleton;
using exec::for_each_lane;

constexpr Index points_kept = 4096; // of an attractor that is no cycle

/// Alternates two jobs: run the starts in lanes until they fall into a known trap, and look closely
/// at a few that did not, to find new attractors. Neither depends on the threads.
class Sorter {
  public:
    Sorter(const Map& map, const BasinsOptions& options)
        : options_(&options), job_(map, options.sweep, options.execution), scale_(map.dimension()) {
        job_.require_memory(12);
        job_.lay_out(Rows(job_.model()));
        job_.expect(job_.plain(), 64);
        result_.labels = job_.column<std::int32_t>();
        Table<double> corners = Table<double>::Zero(1, map.dimension());
        for (const Axis& axis :
             options.sweep.over.empty() ? options.sweep.at : options.sweep.over) {
            const int variable = map.input_index(axis.name, "over");
            if (variable >= map.dimension()) {
                throw std::invalid_argument("basins sweeps starts, but '" + axis.name +
                                            "' is a parameter; the variables are " +
                                            expr::list_names(map.variables()));
            }
            corners(0, variable) =
                std::abs(std::ranges::max(axis.values, {}, [](double x) { return std::abs(x); }));
        }
        scale_ = sizes_of(map, corners);
    }

    Basins run() && {
        discover(sample_of(job_.points(), [](Index i) { return i; }));
        Index budget = std::min<Index>(options_->steps, 256);
        sort(job_.points(), [](Index i) { return i; }, budget);
        for (std::vector<Index> pending = still_pending(); !pending.empty();
             pending = still_pending()) {
            const auto point_of = [&](Index i) { return pending[i]; };
            if (has_continuum() && !std::exchange(continua_sorted_, true)) {
                sort_continua(pending, budget);
                continue;
            }
            if (!discover(sample_of(std::ssize(pending), point_of))) {
                if (budget == options_->steps) {
                    break;
                }
                budget = std::min(16 * budget, options_->steps);
                continua_sorted_ = false;
            }
            sort(std::ssize(pending), point_of, budget);
        }
        put_in_order();
        return std::move(result_);
    }

  private:
    template <class PointOf> static std::vector<Index> sample_of(Index count, PointOf point_of) {
        std::vector<Index> sample(std::min<Index>(count, 64));
        for (Index i = 0; i < std::ssize(sample);
             ++i) { // by the golden ratio, so as not to follow a row
            const double place = std::fmod(0.5 + 0.6180339887498949 * static_cast<double>(i), 1.0);
            sample[i] =
                point_of(count <= 64 ? i : static_cast<Index>(place * static_cast<double>(count)));
        }
        return sample;
    }

    [[nodiscard]] std::vector<Index> still_pending() const {
        std::vector<Index> pending;
        const std::int32_t* const first = result_.labels.data();
        const std::int32_t* const last = first + result_.labels.size();
        for (const auto* label = std::find(first, last, Basins::undecided); label != last;
             label = std::find(label + 1, last, Basins::undecided)) {
            pending.push_back(label - first);
        }
        return pending;
    }

    template <class PointOf> void sort(Index count, PointOf point_of, Index budget) {
        const Kernel& kernel = job_.plain();
        const int width = job_.width();
        constexpr Index blocks_a_claim = 16;
        const auto work = [&](exec::Worker& worker) {
            Lanes lanes(job_.rows(), width);
            std::vector<Streak> streaks(traps_.size());
            std::array<Index, exec::max_width> points{};
            for (Index first = 0; (first = worker.claim() * blocks_a_claim * width) < count;) {
                for (const Index end = std::min(count, first + blocks_a_claim * width); first < end;
                     first += width) {
                    const auto block = std::span(points).first(std::min<Index>(width, end - first));
                    std::ranges::generate(block,
                                          [&, i = first]() mutable { return point_of(i++); });
                    job_.load(lanes, block);
                    sort_block(kernel, lanes, block, budget, streaks, worker);
                    worker.credit(static_cast<double>(block.size()) / static_cast<double>(count));
                }
            }
        };
        job_.run(work, count <= 64 ? 0 : 0.8, count > blocks_a_claim * width);
    }

    /// The lanes that were in a trap at each of the last few looks.
    using Streak = std::array<LaneMask, 4>;

    void sort_block(const Kernel& kernel, Lanes& lanes, std::span<const Index> points, Index budget,
                    std::vector<Streak>& streaks, exec::Worker& worker) {
        const auto count = static_cast<int>(points.size());
        LaneMask open = exec::first_lanes(count);
        const auto settle = [&](LaneMask settled, std::int32_t label) {
            for_each_lane(settled, [&](int lane) { result_.labels(points[lane]) = label; });
            open &= ~settled;
        };
        std::ranges::fill(streaks, Streak{});
        Index done = 0;
        for (std::size_t look = 0; open != 0 && done < budget; ++look) {
            const Index steps = done < 64 ? 8 : 16;
            kernel.run(lanes, {.lanes = 64 - std::countl_zero(open), .steps = steps},
                       job_.execution());
            done += steps;
            settle(open & exec::simd().outside(lanes[0], job_.map().dimension(), lanes.width(),
                                               exec::escape_radius),
                   Basins::escaped);
            // Cycles come first, since one may lie in the cells of a chaotic attractor.
            for (const int looks : {1, 4}) {
                for (std::size_t trap = 0; trap < traps_.size() && open != 0; ++trap) {
                    if (traps_[trap].looks() == looks) {
                        Streak& streak = streaks[trap];
                        const LaneMask now = streak[look % 4] = traps_[trap].holds(lanes, open);
                        settle(looks == 1 ? now : streak[0] & streak[1] & streak[2] & streak[3],
                               static_cast<std::int32_t>(trap));
                    }
                }
            }
            worker.tick(static_cast<double>(8 * steps) * (kernel.cost() + 1));
        }
        settle(open, Basins::undecided);
    }

    [[nodiscard]] Map started_at(Index point) const {
        Lanes lane(job_.rows(), 1);
        job_.load(lane, std::span(&point, 1));
        return job_.map().with_start({lane[0], lane[job_.map().dimension()]});
    }

    /// Whether the sample leads to any attractor not yet known.
    bool discover(std::vector<Index> sample) {
        const std::size_t known = traps_.size();
        int failures = 0;
        for (bool resort = true; !sample.empty() && failures < 4;) {
            if (resort) {
                sort(
                    std::ssize(sample), [&](Index i) { return sample[i]; },
                    std::min<Index>(options_->steps, 1024));
                std::erase_if(sample, [&](Index point) {
                    return result_.labels(point) != Basins::undecided;
                });
            }
            if (!sample.empty()) {
                resort = add_attractor(started_at(sample.back()));
                failures += resort ? 0 : 1;
                sample.pop_back();
            }
        }
        return traps_.size() > known;
    }

    [[nodiscard]] bool is_known(const Attractor& found) const {
        for (std::size_t i = 0; i < traps_.size(); ++i) {
            const Attractor& known = result_.attractors[i];
            if (known.period != found.period || known.continuum != found.continuum) {
                continue;
            }
            const Index count = found.period > 0 ? found.period : 256;
            Index inside = 0;
            for (Index k = 0; k < count && !known.continuum; ++k) {
                inside += traps_[i].holds(&found.points(found.points.rows() - 1 - k, 0)) ? 1 : 0;
            }
            if (known.continuum || inside > (found.period > 0 ? 0 : count / 2)) {
                return true;
            }
        }
        return false;
    }

    bool add_attractor(const Map& map) {
        std::optional<Attractor> found = attractor_of(map, job_.execution());
        if (!found || is_known(*found)) {
            return false;
        }
        const int d = map.dimension();
        if (found->period == 0 && d > 1 && found->exponents.size() == d &&
            std::abs(found->exponents.sum()) < 1e-9) {
            throw std::invalid_argument(title_of(map) +
                                        " preserves volume, so it has no attractors or basins; "
                                        "classify over the same starts tells its orbits apart");
        }
        if (std::ssize(traps_) == options_->max_attractors) {
            throw std::length_error(
                "there are more than max_attractors = " + std::to_string(traps_.size()) +
                " attractors; raise it, unless the map conserves something");
        }
        const VectorXd scale =
            scale_.cwiseMax(found->points.abs().colwise().maxCoeff().transpose().matrix());
        if (found->period > 0 && !found->continuum) {
            settle_on_cycle(map, scale, *found, job_.execution());
        }
        traps_.emplace_back(map, *found, scale, job_.execution());
        continua_sorted_ = continua_sorted_ && !found->continuum;
        result_.attractors.push_back(std::move(*found));
        return true;
    }

    [[nodiscard]] bool has_continuum() const {
        return std::ranges::any_of(result_.attractors, &Attractor::continuum);
    }

    /// No trap can hold a continuum of cycles, so each start is classified.
    void sort_continua(const std::vector<Index>& pending, Index transient) {
        const Map& map = job_.map();
        constexpr Index batch = 1 << 16;
        Lanes lane(job_.rows(), 1);
        for (Index first = 0; first < std::ssize(pending); first += batch) {
            const auto points =
                std::span(pending).subspan(first, std::min(batch, std::ssize(pending) - first));
            Sweep sweep;
            for (const std::string& name : map.variables()) {
                sweep.at.push_back({name, {}});
            }
            for (const Index& point : points) {
                job_.load(lane, std::span(&point, 1));
                for (int i = 0; i < map.dimension(); ++i) {
                    sweep.at[i].values.push_back(*lane[i]);
                }
            }
            const Chart chart = classify(map, {.sweep = sweep,
                                               .transient = transient,
                                               .steps = options_->steps,
                                               .count = 1,
                                               .execution = job_.execution()});
            for (Index i = 0; i < std::ssize(points); ++i) {
                const auto family =
                    std::ranges::find_if(result_.attractors, [&](const Attractor& attractor) {
                        return attractor.continuum && attractor.period == chart.period(i) &&
                               std::abs(chart.exponents(i, 0)) * chart.period(i) <
                                   neutral_log_multiplier;
                    });
                if (family != result_.attractors.end()) {
                    result_.labels(points[i]) =
                        static_cast<std::int32_t>(family - result_.attractors.begin());
                }
            }
        }
    }

    /// So that the labels do not depend on which attractor was met first.
    void put_in_order() {
        std::vector<Attractor>& attractors = result_.attractors;
        std::vector<std::vector<double>> keys;
        for (Attractor& attractor : attractors) {
            const VectorXd mean = attractor.points.colwise().mean().transpose();
            const VectorXd rounded = (1e6 * mean.cwiseQuotient(scale_)).array().round();
            keys.emplace_back(rounded.begin(), rounded.end());
            attractor.points.conservativeResize(
                attractor.period > 0 ? attractor.period : points_kept, Eigen::NoChange);
        }
        std::vector<std::int32_t> order(attractors.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::int32_t i) { return keys[i]; });
        if (std::ranges::is_sorted(order)) {
            return;
        }
        std::vector<std::int32_t> labels{Basins::undecided, Basins::escaped};
        labels.resize(order.size() + 2);
        std::vector<Attractor> sorted;
        for (const std::int32_t old : order) {
            labels[old + 2] = static_cast<std::int32_t>(sorted.size());
            sorted.push_back(std::move(attractors[old]));
        }
        attractors = std::move(sorted);
        result_.labels =
            result_.labels.unaryExpr([&](std::int32_t label) { return labels[label + 2]; });
    }

    const BasinsOptions* options_;
    Job job_;
    VectorXd scale_;
    std::vector<Trap> traps_;
    bool continua_sorted_ = false;
    Basins result_;
};

} // namespace

Basins basins(const Map& map, const BasinsOptions& options) {
    require_range("steps", options.steps, 1, max_steps);
    require_range("max_attractors", options.max_attractors, 1, 100'000);
    if (options.sweep.carry) {
        throw std::invalid_argument("basins cannot carry one start's end to the next");
    }
    return Sorter(map, options).run();
}

} // namespace iterata
