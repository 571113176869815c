#pragma once

#include "iterata/optimize.hpp"
#include "optimize/random.hpp"
#include "optimize/task.hpp"

namespace iterata::optimize {

using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A point of the unit cube, and its value.
struct Candidate {
    VectorXd x;
    double value = infinity;

    void keep_better(const Candidate& other) {
        if (other.value < value) {
            *this = other;
        }
    }
};

/// Points of the unit cube, one in each column, and their values.
struct Population {
    MatrixXd points;
    VectorXd values = {};

    [[nodiscard]] Index size() const { return points.cols(); }
    [[nodiscard]] Candidate operator[](Index i) const { return {points.col(i), values(i)}; }
    void set(Index i, const Candidate& candidate);
    /// The place of the first least value.
    [[nodiscard]] Index best() const;
    [[nodiscard]] Index worst() const;
};

/// The places of the values, from the least up; ties keep their order.
std::vector<Index> ranking(const VectorXd& values);

/// Whether `value` is below `other` by more than rounding in the objective would explain.
bool clearly_below(double value, double other);

/// As std::clamp, in a form that compilers vectorise.
inline double within(double x, double lower, double upper) {
    const double raised = x > lower ? x : lower;
    return raised < upper ? raised : upper;
}

template <class Array> auto clamp_to_cube(const Array& x) { return x.cwiseMax(0.0).cwiseMin(1.0); }

/// Where a paused algorithm has its points, and wants their values.
struct Request {
    const double* points = nullptr;
    Index count = 0;
    double* values = nullptr;
    double* gradient = nullptr;
    std::coroutine_handle<> asker = {};
};

/// A run as an algorithm sees it. The box is the unit cube of the variables that are free, and a
/// value that is not finite arrives as +infinity.
struct Search {
    struct Pause : std::suspend_always {
        Request* request;
        void await_suspend(std::coroutine_handle<> asker) const { request->asker = asker; }
    };

    Random random;
    VectorXd widths; // of the caller's box
    VectorXd start;  // empty if there is none
    Index budget = 0;
    bool has_gradient = false;
    Minimum result = {};
    Request request = {};
    WorkerRecord* at_work = nullptr; // who is charged for the evaluations

    [[nodiscard]] Index dimension() const { return widths.size(); }
    [[nodiscard]] Index spent() const { return result.evaluations; }
    [[nodiscard]] Index remaining() const { return budget - spent(); }

    /// The first population of a run: uniform, but for the caller's start.
    Population first_population(Index size);

    /// To be awaited. Each fills in the values.
    [[nodiscard]] Pause evaluate(Population& population);
    [[nodiscard]] Pause evaluate(Candidate& candidate);
    /// Only if `has_gradient`.
    [[nodiscard]] Pause evaluate(Candidate& candidate, VectorXd& gradient);
};

/// The values at `x` with each coordinate in turn taken from `moved`.
Task probe_axes(Search& search, const VectorXd& x, const VectorXd& moved, VectorXd& values);

} // namespace iterata::optimize
