#include "fitting/shooting.hpp"

#include "dynamics/checks.hpp"
#include "fitting/likelihood.hpp"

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
void Shooting::settle(const Vector& parameters, std::vector<Shot>& shots) {
    constexpr int most_iterations = 25;
    const Index d = problem_->dimension();
    runner_.run(parameters, *scaled_, volley_.segments, shots);
    std::vector<double> damping(shots.size(), least_damping);
    std::vector<std::size_t> moving(shots.size());
    std::iota(moving.begin(), moving.end(), 0);
    std::vector<Shot> trials(shots.size());
    std::vector<Segment> segments(shots.size());
    for (int iteration = 0; iteration < most_iterations && !moving.empty(); ++iteration) {
        std::size_t count = 0;
        for (const std::size_t s : moving) {
            const Shot& shot = shots[s];
            const Matrix step =
                solve_damped(shot.normal.topLeftCorner(d, d), damping[s], shot.descent.head(d));
            if (shot.descent.head(d).dot(step.col(0)) > 1e-6 * shot.squares + least_variance) {
                trials[count].start = shot.start + step;
                segments[count] = volley_.segments[s];
                moving[count++] = s;
            }
        }
        moving.resize(count);
        runner_.run(parameters, *scaled_, segments, std::span(trials).first(count));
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
    settle(parameters, shots);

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

/// A start for the segment: the rough state `back` rows earlier, shifted, and then iterated.
Vector Shooting::guess(const Segment& segment, const Table<double>& states, Index back,
                       const Vector& shift) const {
    Index row = segment.first - std::min(back, segment.earlier);
    Vector state = states.row(row).transpose();
    for (Index i = 0; i < state.size(); ++i) {
        state(i) = problem_->scales[i].inverse(problem_->scales[i].of(state(i)) + shift(i));
    }
    for (; row < segment.first && state.allFinite(); ++row) {
        state = problem_->data->map_with(volley_.parameters, row)(state);
    }
    return state;
}

/// A segment has a valley for each side of each fold on its way. And where the map has just
/// contracted, a start must be far more exact than the noise, which only iterating can make it.
bool Shooting::try_starts(const Table<double>& states, optimize::Random& random) {
    constexpr Index furthest_back = 6;
    constexpr Index attempts = 4 * furthest_back;
    const Index d = problem_->dimension();
    const double before = volley_.squares();
    std::vector<Shot> shots(volley_.segments.size());
    for (Index attempt = 0; attempt < attempts; ++attempt) {
        for (std::size_t s = 0; s < shots.size(); ++s) {
            const Segment& segment = volley_.segments[s];
            // A segment that fits badly looks further afield.
            const double misfit =
                std::sqrt(volley_.shots[s].squares / static_cast<double>(segment.values));
            Vector shift = Vector::Zero(d);
            for (const int i : problem_->data->observed) {
                if (attempt >= furthest_back) {
                    shift(i) = random.uniform() * random.normal() * std::min(misfit, 0.5) /
                               volley_.weights(i);
                }
            }
            shots[s].start = guess(segment, states, attempt % furthest_back, shift);
        }
        settle(volley_.parameters, shots);
        for (std::size_t s = 0; s < shots.size(); ++s) {
            if (shots[s].squares < volley_.shots[s].squares || volley_.shots[s].start.size() == 0) {
                volley_.shots[s] = shots[s];
            }
        }
    }
    return volley_.squares() < 0.999 * before;
}

void Shooting::aim(const Table<double>& states, optimize::Random& random) {
    constexpr int most_rounds = 4;
    volley_.shots.assign(volley_.segments.size(), {});
    for (int round = 0; round < most_rounds && try_starts(states, random); ++round) {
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
