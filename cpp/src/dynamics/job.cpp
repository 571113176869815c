#include "dynamics/job.hpp"

#include <algorithm>

namespace iterata::dynamics {
namespace {

constexpr Index max_points = 1'000'000'000'000'000;

Map accepting_axes(const Map& map, const Sweep& sweep) {
    std::vector<std::string> names;
    for (const Axis& axis : sweep.over.empty() ? sweep.at : sweep.over) {
        names.push_back(axis.name);
    }
    return map.accepting(names);
}

} // namespace

Job::Job(const Map& map, const Sweep& sweep, const Execution& execution)
    : map_(accepting_axes(map, sweep)), execution_(&execution),
      threads_(exec::allowed_threads(execution)) {
    if (!sweep.over.empty() && !sweep.at.empty()) {
        throw std::invalid_argument("give either over, for a grid, or at, for scattered points");
    }
    for (Index place = std::ssize(sweep.over) - 1; place >= 0; --place) {
        const Axis& axis = sweep.over[place];
        add_axis(axis, "over", points_);
        if (std::ssize(axis.values) > max_points / points_) {
            throw TooLarge("the grid is too large for memory: it has more than 1e15 points");
        }
        points_ *= std::ssize(axis.values);
    }
    for (const Axis& axis : sweep.at) {
        add_axis(axis, "at", 1);
        points_ = std::ssize(sweep.at.front().values);
        if (std::ssize(axis.values) != points_) {
            throw std::invalid_argument("at has " + std::to_string(points_) + " values of " +
                                        sweep.at.front().name + " but " +
                                        std::to_string(axis.values.size()) + " of " + axis.name);
        }
    }
    // Parameters first: a misspelt name is the likelier fault.
    for (int row = model().inputs() - 1; row >= 0; --row) {
        if (std::ranges::find(swept_, row, &SweptInput::row) == swept_.end()) {
            require_value(map_, row);
        }
    }
    if (sweep.carry) {
        form_chains(sweep);
    }
    if (model().opaque()) {
        threads_ = 1;
    }
}

void Job::add_axis(const Axis& axis, const char* keyword, Index stride) {
    const int row = map_.input_index(axis.name, keyword);
    if (std::ranges::find(swept_, row, &SweptInput::row) != swept_.end()) {
        throw std::invalid_argument(keyword + (" names '" + axis.name + "' twice"));
    }
    if (axis.values.empty()) {
        throw std::invalid_argument(keyword + (" has no values for '" + axis.name + "'"));
    }
    for (const double value : axis.values) {
        require_usable(map_, row, value);
    }
    swept_.push_back({row, axis.values, stride});
}

void Job::form_chains(const Sweep& sweep) {
    if (sweep.over.empty()) {
        chain_length_ = sweep.row_length > 0 ? sweep.row_length : points_;
        if (points_ % chain_length_ != 0) {
            throw std::invalid_argument("row_length " + std::to_string(chain_length_) +
                                        " does not divide the " + std::to_string(points_) +
                                        " points");
        }
    } else if (swept_.front().row < map_.dimension()) {
        throw std::invalid_argument("carry would replace the starts of " + sweep.over.back().name +
                                    " along the last axis; put a parameter last in over");
    } else {
        chain_length_ = std::ssize(sweep.over.back().values);
    }
}

void Job::require_memory(double bytes_a_point, const std::string& advice) const {
    exec::require_memory(bytes_a_point * static_cast<double>(points_),
                         "the result for " + std::to_string(points_) +
                             (points_ == 1 ? " point" : " points"),
                         "use fewer points" + advice);
}

void Job::lay_out(const Rows& rows) {
    constexpr Index cached_cells = 4096; // a block should stay in the first-level cache
    constexpr Index most_rows_in_lanes = 6000;
    constexpr int narrowest = 8;
    rows_ = rows.count();
    const Index each = (chains() + threads_ - 1) / threads_;
    if (each == 1 || model().opaque() || rows_ > most_rows_in_lanes) {
        width_ = 1;
    } else {
        width_ = narrowest;
        while (width_ < exec::max_width && width_ < each &&
               Index{2} * width_ * rows_ <= cached_cells) {
            width_ *= 2;
        }
    }
    threads_ = static_cast<int>(std::min<Index>(threads_, (chains() + width_ - 1) / width_));
    constexpr double copies = 6; // the lanes, their checkpoints and the workspace
    exec::require_memory(copies * 8 * rows_ * width_ * threads_, "the tangent vectors",
                         "ask for fewer exponents with count, or use fewer threads");
}

const Kernel& Job::kernel(const std::string& name, const std::function<Loop()>& build) const {
    return map_.engine().kernel(name, width_, build);
}

const Kernel& Job::plain(bool kicked) const {
    return kernel(kicked ? "kicked" : "plain", [&] { return iteration(model(), kicked); });
}

void Job::expect(const Kernel& kernel, Index steps) {
    const double all_steps = static_cast<double>(steps) * static_cast<double>(points_);
    kernel.expect(all_steps / width_, width_, *execution_);
    expected_nanoseconds_ += all_steps * kernel.cost() / std::min(width_, exec::simd().size);
}

void Job::load(Lanes& lanes, std::span<const Index> points) const {
    const int inputs = model().inputs();
    for (int row = 0; row < inputs; ++row) {
        std::fill_n(lanes[row], points.size(), map_.inputs()[row]);
    }
    lanes.fill(inputs, 2, 0); // the tally and the phase
    for (const auto& [row, values, stride] : swept_) {
        // Points mostly follow one another, and counting is much faster than dividing.
        Index within = 0;
        Index place = 0;
        for (std::size_t lane = 0; lane < points.size(); ++lane) {
            if (lane == 0 || points[lane] != points[lane - 1] + 1) {
                within = points[lane] % stride;
                place = points[lane] / stride % std::ssize(values);
            } else if (++within == stride) {
                within = 0;
                place = place + 1 == std::ssize(values) ? 0 : place + 1;
            }
            lanes[row][lane] = values[place];
        }
    }
}

void Job::run(const std::function<void(exec::Worker&)>& work, double share, bool may_share) {
    constexpr double worth_a_thread = 100'000; // nanoseconds
    const double worth = may_share ? 1 + expected_nanoseconds_ / worth_a_thread : 1;
    const double part = share * (1 - done_);
    const auto progress = [&](double done) {
        if (execution_->progress) {
            execution_->progress(done_ + part * done);
        }
    };
    exec::run_workers(static_cast<int>(std::min<double>(threads_, worth)), progress, work);
    done_ += part;
}

} // namespace iterata::dynamics
