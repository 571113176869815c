#include "fitting/filter.hpp"

#include "dynamics/checks.hpp"
#include "fitting/polish.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

// Standard deviations, in units of the noise.
constexpr double vague = 30;    // of a start that was not observed
constexpr double unknown = 1e4; // of a state that has been lost in a gap

} // namespace

Filter::Filter(const Problem& problem, exec::Worker& worker)
    : problem_(&problem), data_(problem.data), worker_(&worker), rows_(problem),
      kernel_(&problem.kernel("filter", width, [&] { return filter_loop(problem, rows_); })),
      observed_(static_cast<int>(data_->observed.size())), lanes_(rows_.count, width),
      record_(static_cast<int>(2 * data_->counted.size()), width) {
    record_.fill(0, record_.rows(), 0);
    problem.load_parameters(lanes_);
    for (int j = 0; j < observed_; ++j) {
        const int i = data_->observed[j];
        lanes_.fill(rows_.low + j, 1, problem.low(i));
        lanes_.fill(rows_.high + j, 1, problem.high(i));
        lanes_.fill(rows_.widest + j, 1, std::pow(unknown * problem.spread(i), 2));
    }
}

void Filter::load(const Eigen::Ref<const Points>& points) {
    for (int lane = 0; lane < width; ++lane) {
        // Spare lanes get harmless values, since NaN slows the vector math.
        const Vector x = points.row(std::min<Index>(lane, points.rows() - 1));
        for (Index i = 0; i < data_->parameters; ++i) {
            lanes_[data_->estimated[i]][lane] = x(i);
        }
        const Variances variances = variances_at(*problem_, x);
        for (int j = 0; j < observed_; ++j) {
            lanes_[rows_.process + j][lane] = variances.process(data_->observed[j]);
            lanes_[rows_.observation + j][lane] = variances.observation(data_->observed[j]);
        }
    }
}

void Filter::start(const Eigen::Ref<const Points>& points, Index row, bool alike) {
    const auto variance = [&](int i) { return rows_.covariance + packed(i, i); };
    const auto vague_variance = [&](int i) {
        return std::pow((problem_->counts() ? 1 : vague) * problem_->spread(i), 2);
    };
    lanes_.fill(rows_.covariance, packed(problem_->dimension(), 0), 0);
    for (int j = 0; j < observed_; ++j) {
        const int i = data_->observed[j];
        double value = problem_->scaled(row, i);
        if (std::isnan(value)) {
            value = problem_->centre(i);
            lanes_.fill(variance(i), 1, vague_variance(i));
        } else {
            const double of_counting = problem_->counts() ? std::exp(-value) : 0;
            for (int lane = 0; lane < width; ++lane) {
                lanes_[variance(i)][lane] = lanes_[rows_.observation + j][lane] + of_counting;
            }
        }
        lanes_.fill(i, 1, problem_->scales[i].inverse(std::max(value, problem_->low(i))));
    }
    for (Index j = data_->parameters; j < std::ssize(data_->estimated); ++j) {
        const int i = data_->estimated[j];
        for (int lane = 0; lane < width; ++lane) {
            lanes_[i][lane] = points(std::min<Index>(lane, points.rows() - 1), j);
        }
        lanes_.fill(variance(i), 1, alike || data_->replicates() == 1 ? 0 : vague_variance(i));
    }
}

/// A callback has no second derivatives. Their sum with the covariance is that of the second
/// differences along the columns of its root.
void Filter::measure_drift(int lane) {
    constexpr double step = 0.1; // standard deviations
    const int d = problem_->dimension();
    std::vector<double> inputs(problem_->model().inputs());
    for (int row = 0; row < std::ssize(inputs); ++row) {
        inputs[row] = lanes_[row][lane];
    }
    const auto scaled_next = [&](const Vector& shift) {
        for (int i = 0; i < d; ++i) {
            const Scale& scale = problem_->scales[i];
            inputs[i] = scale.inverse(scale.of(lanes_[i][lane]) + shift(i));
        }
        std::vector<double> next = problem_->call_back(inputs);
        std::ranges::transform(problem_->scales, next, next.begin(),
                               [](const Scale& scale, double x) { return scale.of(x); });
        return Vector(Eigen::Map<Vector>(next.data(), d));
    };
    const Matrix root = square_root(covariance(lane));
    Vector sum = -2 * d * scaled_next(Vector::Zero(d));
    for (const auto column : root.colwise()) {
        sum += scaled_next(step * column) + scaled_next(-step * column);
    }
    for (int i = 0; i < d; ++i) {
        lanes_[rows_.drift + i][lane] = std::isfinite(sum(i)) ? sum(i) / (2 * step * step) : 0;
    }
}

Matrix Filter::covariance(int lane) {
    const int d = problem_->dimension();
    return Matrix::NullaryExpr(d, d, [&](Index i, Index j) {
        return lanes_[rows_.covariance + packed(static_cast<int>(i), static_cast<int>(j))][lane];
    });
}

void Filter::advance_to(Index row, int lanes) {
    for (Index j = 0; j < std::ssize(data_->drivers); ++j) {
        lanes_.fill(data_->drivers[j], 1, data_->values(row - 1, problem_->dimension() + j));
    }
    const Table<double>& values = problem_->counts() ? data_->values : problem_->scaled;
    for (int j = 0; j < observed_; ++j) {
        std::fill_n(lanes_[rows_.value + j], width, values(row, data_->observed[j]));
    }
    if (problem_->counts() && problem_->model().opaque()) {
        for (int lane = 0; lane < lanes; ++lane) {
            measure_drift(lane);
        }
    }
    kernel_->run(lanes_, {.lanes = lanes, .record = record_[2 * row * observed_]},
                 *problem_->execution);
    worker_->tick(50 + 2 * kernel_->cost());
}

Innovations Filter::innovations(const Eigen::Ref<const Points>& points, bool start_alike) {
    const Index count = data_->counted.size();
    const Eigen::Map<const Matrix> recorded(record_[0], 2 * width, count);
    Innovations all{Matrix(points.rows(), count), Matrix(points.rows(), count)};
    for (Index first = 0; first < points.rows(); first += width) {
        const int lanes = static_cast<int>(std::min<Index>(width, points.rows() - first));
        load(points.middleRows(first, lanes));
        for (Index r = 0; r < data_->replicates(); ++r) {
            start(points.middleRows(first, lanes), data_->edges[r], start_alike);
            for (Index row = data_->edges[r] + 1; row < data_->edges[r + 1]; ++row) {
                advance_to(row, lanes);
            }
        }
        all.standardised.middleRows(first, lanes) = recorded.topRows(lanes);
        all.log_variance.middleRows(first, lanes) = recorded.middleRows(width, lanes);
    }
    return all;
}

Track Filter::track(const Vector& x) {
    const int d = problem_->dimension();
    const Points point = x.transpose();
    Track track{Table<double>(data_->rows(), d),
                Table<double>::Constant(data_->rows(), d, dynamics::nan),
                {}};
    load(point);
    for (Index r = 0; r < data_->replicates(); ++r) {
        start(point, data_->edges[r], false);
        for (Index row = data_->edges[r]; row < data_->edges[r + 1]; ++row) {
            if (row > data_->edges[r]) {
                advance_to(row, 1);
                for (int j = 0; j < observed_; ++j) {
                    track.predicted(row, data_->observed[j]) = lanes_[rows_.predicted + j][0];
                }
            }
            for (int i = 0; i < d; ++i) {
                track.states(row, i) = lanes_[i][0];
            }
        }
    }
    track.last_covariance = covariance(0);
    return track;
}

} // namespace iterata::fitting
