#include "fitting/shooting.hpp"

#include "dynamics/checks.hpp"
#include "fitting/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata::fitting {
namespace {

constexpr double least_damping = 1e-10;

double sum_of_squares(const std::vector<Shot>& shots) {
    double sum = 0;
    for (const Shot& shot : shots) {
        sum += shot.squares;
    }
    return sum;
}

/// How the best start moves with the parameters.
Matrix response(const Shot& shot) {
    const Index d = shot.start.size();
    return -solve_damped(shot.normal.topLeftCorner(d, d), least_damping,
                         shot.normal.topRightCorner(d, shot.normal.cols() - d));
}

/// The mean square of each segment.
std::vector<double> misfits(const Volley& volley) {
    std::vector<double> means(volley.shots.size());
    for (std::size_t s = 0; s < means.size(); ++s) {
        means[s] = volley.shots[s].squares / static_cast<double>(volley.segments[s].values);
    }
    return means;
}

/// The segments that fit worse than `factor` times the median.
std::vector<std::size_t> worse_than(const Volley& volley, double factor) {
    const std::vector<double> means = misfits(volley);
    std::vector<double> sorted = means;
    std::ranges::sort(sorted);
    std::vector<std::size_t> found;
    for (std::size_t s = 0; s < means.size(); ++s) {
        if (!(means[s] < factor * sorted[sorted.size() / 2])) {
            found.push_back(s);
        }
    }
    return found;
}

} // namespace

double Volley::squares() const { return sum_of_squares(shots); }

Index Volley::values() const {
    Index count = 0;
    for (const Segment& segment : segments) {
        count += segment.values;
    }
    return count;
}

Index Volley::freedom() const {
    return values() - std::ssize(segments) * weights.size() - parameters.size();
}

Shooting::Shooting(const Problem& problem, const Table<double>& scaled, Volley volley,
                   exec::Worker& worker)
    : problem_(&problem), scaled_(&scaled), volley_(std::move(volley)),
      runner_(problem, volley_.weights, worker) {}

/// Moves each shot to the best start near its own, by Levenberg and Marquardt.
void Shooting::settle(const Vector& parameters, std::span<const Segment> segments,
                      std::span<Shot> shots) {
    constexpr int most_iterations = 25;
    const Index d = problem_->dimension();
    runner_.run(parameters, *scaled_, segments, shots);
    std::vector<double> damping(shots.size(), least_damping);
    std::vector<std::size_t> moving(shots.size());
    std::iota(moving.begin(), moving.end(), 0);
    std::vector<Shot> trials(shots.size());
    std::vector<Segment> tried(shots.size());
    for (int iteration = 0; iteration < most_iterations && !moving.empty(); ++iteration) {
        std::size_t count = 0;
        for (const std::size_t s : moving) {
            const Shot& shot = shots[s];
            const Matrix step =
                solve_damped(shot.normal.topLeftCorner(d, d), damping[s], shot.descent.head(d));
            if (shot.descent.head(d).dot(step.col(0)) > 1e-6 * shot.squares + least_variance) {
                trials[count].start = shot.start + step;
                tried[count] = segments[s];
                moving[count++] = s;
            }
        }
        moving.resize(count);
        runner_.run(parameters, *scaled_, tried, std::span(trials).first(count));
        for (std::size_t i = 0; i < count; ++i) {
            const std::size_t s = moving[i];
            if (trials[i].squares < shots[s].squares) {
                std::swap(shots[s], trials[i]);
                damping[s] = std::max(damping[s] / 10, least_damping);
            } else {
                damping[s] = std::max(damping[s] * 10, 1e-3);
            }
        }
    }
}

Quadratic Shooting::expand(const Vector& parameters) {
    const Index d = problem_->dimension();
    const Index k = parameters.size();
    std::vector<Shot> shots = volley_.shots;
    if (parameters != volley_.parameters) {
        for (Shot& shot : shots) {
            shot.start += response(shot).lazyProduct(parameters - volley_.parameters);
        }
    }
    settle(parameters, volley_.segments, shots);

    const auto count = static_cast<double>(volley_.values());
    const double squares = sum_of_squares(shots);
    const double variance = squares / count + least_variance;
    Quadratic result{parameters, count * std::log(variance) / 2, variance, Vector::Zero(k),
                     Matrix::Zero(k, k)};
    for (const Shot& shot : shots) {
        const Matrix moves = response(shot).transpose();
        result.gradient -=
            (shot.descent.tail(k) + moves.lazyProduct(shot.descent.head(d))) / variance;
        result.information += (shot.normal.bottomRightCorner(k, k) +
                               moves.lazyProduct(shot.normal.topRightCorner(d, k))) /
                              variance;
    }
    if (squares < least_squares_) {
        least_squares_ = squares;
        volley_.parameters = parameters;
        volley_.shots = std::move(shots);
    }
    return result;
}

void Shooting::refine(double tolerance) {
    const Data& data = *problem_->data;
    least_squares_ = dynamics::infinity;
    polish([&](const Vector& parameters) { return expand(parameters); }, volley_.parameters,
           {data.bounds.lower.head(data.parameters), data.bounds.upper.head(data.parameters)},
           tolerance);
}

/// Settles on the first rows, then on more: a short orbit has few valleys to be caught in.
void Shooting::settle_gradually(std::span<const Segment> segments, std::span<Shot> shots) {
    const Index longest = std::ranges::max(segments, {}, &Segment::rows).rows;
    std::vector<Segment> heads(segments.begin(), segments.end());
    for (Index rows = 2; rows < longest; rows += 1 + rows / 8) {
        for (std::size_t s = 0; s < heads.size(); ++s) {
            heads[s].rows = std::min(rows, segments[s].rows);
        }
        settle(volley_.parameters, heads, shots);
    }
}

/// A start for the segment: the rough state `back` rows earlier, shifted by noise of that relative
/// size, and then iterated. Where the map has just contracted, a start must be far more exact than
/// the noise, which only iterating can make it.
Vector Shooting::guess(const Segment& segment, const Table<double>& states, Index back,
                       double noise, optimize::Random& random) const {
    Index row = segment.first - std::min(back, segment.earlier);
    Vector state = states.row(row).transpose();
    for (const int i : problem_->data->observed) {
        const Scale& scale = problem_->scales[i];
        state(i) = scale.inverse(scale.of(state(i)) + noise * random.normal() / volley_.weights(i));
    }
    for (; row < segment.first && state.allFinite(); ++row) {
        state = problem_->data->map_with(volley_.parameters, row)(state);
    }
    return state;
}

/// A segment has a valley for each side of each fold on its way, so it gets many starts. Later
/// attempts are for the segments that still fit badly, and look further afield.
void Shooting::try_starts(const Table<double>& states, Index attempt, optimize::Random& random) {
    constexpr Index furthest_back = 6;
    const bool early = attempt < 2 * furthest_back;
    const std::vector<std::size_t> chosen = worse_than(volley_, attempt < 4 ? 0 : early ? 1 : 2);
    const std::vector<double> means = misfits(volley_);
    std::vector<Segment> segments;
    std::vector<Shot> shots;
    for (const std::size_t s : chosen) {
        const double noise = early ? 0 : random.uniform() * std::min(std::sqrt(means[s]), 0.5);
        segments.push_back(volley_.segments[s]);
        shots.push_back(
            {guess(segments.back(), states, attempt / 2 % furthest_back, noise, random)});
    }
    if (attempt % 2 == 1 && !chosen.empty()) {
        settle_gradually(segments, shots);
    }
    settle(volley_.parameters, segments, shots);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        Shot& best = volley_.shots[chosen[i]];
        if (shots[i].squares < best.squares || best.start.size() == 0) {
            best = std::move(shots[i]);
        }
    }
}

void Shooting::aim(const Table<double>& states, optimize::Random& random) {
    constexpr int most_rounds = 4;
    constexpr Index attempts = 48;
    volley_.shots.assign(volley_.segments.size(), {});
    for (int round = 0; round < most_rounds; ++round) {
        const double before = volley_.squares();
        for (Index attempt = 0; attempt < attempts; ++attempt) {
            try_starts(states, attempt, random);
        }
        if (!(volley_.squares() < 0.999 * before)) {
            return;
        }
        refine(fine_tolerance);
    }
}

Paths Shooting::paths() {
    const Table<double> blank =
        Table<double>::Constant(scaled_->rows(), scaled_->cols(), dynamics::nan);
    Paths paths{blank, blank};
    runner_.run(volley_.parameters, *scaled_, volley_.segments, volley_.shots, &paths);
    return paths;
}

} // namespace iterata::fitting
