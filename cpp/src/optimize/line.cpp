#include "optimize/line.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace iterata::optimize {
namespace {

constexpr double resolution = 1e-13;

} // namespace

void Line::add(Sample sample) {
    samples_.insert(std::ranges::upper_bound(samples_, sample.at, {}, &Sample::at), sample);
    if (sample.value < best_.value) {
        best_ = sample;
    }
    if (std::isfinite(sample.value)) {
        highest_ = std::max(highest_, sample.value);
    }
}

double Line::next() const {
    if (samples_.front().at > 0) {
        return 0;
    }
    if (samples_.back().at < 1) {
        return 1;
    }
    const double range = highest_ - best_.value;
    const double rounding = 1e-15 * (range + std::abs(best_.value));
    // Parabolas alone would creep along one side of a lopsided minimum, so halving takes turns.
    std::optional<double> local;
    if (samples_.size() % 2 == 1) {
        local = promising_vertex(best_.value - rounding);
    } else if (samples_.size() % 4 != 0) {
        local = midpoint_beside_best(rounding);
    }
    return local ? *local : easiest_midpoint(best_.value - 1e-3 * range);
}

std::optional<double> Line::midpoint_beside_best(double rounding) const {
    const auto place = std::ranges::lower_bound(samples_, best_.at, {}, &Sample::at);
    const Sample& left = place == samples_.begin() ? best_ : place[-1];
    const Sample& right = place + 1 == samples_.end() ? best_ : place[1];
    const Sample& further = best_.at - left.at > right.at - best_.at ? left : right;
    if (further.value - best_.value > rounding && std::abs(further.at - best_.at) > resolution) {
        return (best_.at + further.at) / 2;
    }
    return std::nullopt;
}

std::optional<double> Line::promising_vertex(double goal) const {
    std::optional<double> chosen;
    for (std::size_t i = 1; i + 1 < samples_.size(); ++i) {
        const Sample& left = samples_[i - 1];
        const Sample& middle = samples_[i];
        const Sample& right = samples_[i + 1];
        if (middle.value > std::min(left.value, right.value)) {
            continue;
        }
        const double falling = (middle.value - left.value) / (middle.at - left.at);
        const double rising = (right.value - middle.value) / (right.at - middle.at);
        const double bend = (rising - falling) / (right.at - left.at);
        const double offset = (left.at - middle.at - falling / bend) / 2;
        const double promised = middle.value - bend * offset * offset;
        if (std::isfinite(promised) && promised < goal && std::abs(offset) > resolution) {
            goal = promised;
            chosen = middle.at + offset;
        }
    }
    return chosen;
}

double Line::easiest_midpoint(double goal) const {
    // The tiny term makes a flat line's widest interval the easiest.
    const auto depth = [&](const Sample& sample) {
        return std::sqrt(std::min(sample.value, highest_) - goal) + 1e-200;
    };
    double least = std::numeric_limits<double>::infinity();
    double chosen = 0.5;
    double left_depth = depth(samples_.front());
    for (std::size_t i = 1; i < samples_.size(); ++i) {
        const double width = samples_[i].at - samples_[i - 1].at;
        const double right_depth = depth(samples_[i]);
        if (const double difficulty = (left_depth + right_depth) / width; difficulty < least) {
            least = difficulty;
            chosen = samples_[i].at - width / 2;
        }
        left_depth = right_depth;
    }
    return chosen;
}

} // namespace iterata::optimize
