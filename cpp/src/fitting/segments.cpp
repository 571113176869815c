#include "fitting/segments.hpp"

#include "dynamics/checks.hpp"
#include "dynamics/loops.hpp"
#include "expr/derivative.hpp"
#include "fitting/filter_loop.hpp"
#include "fitting/unknowns.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

/// Cuts rows that no long gap interrupts. What is left at the end joins the last segment.
void cut_stretch(const Data& data, std::span<const Index> rows, Index origin, Index length,
                 std::vector<Segment>& segments) {
    const int d = data.map.dimension();
    const std::size_t before = segments.size();
    Segment open;
    for (const Index row : rows) {
        if (open.values == 0) {
            open = {.first = row, .earlier = row - origin};
        }
        open.rows = row - open.first + 1;
        open.values += (!data.values.row(row).head(d).isNaN()).count();
        if (open.rows >= length && open.values >= 2 * d) {
            segments.push_back(std::exchange(open, {}));
        }
    }
    const bool alone = segments.size() == before;
    if (open.values > d && (alone || 2 * open.rows > length)) {
        segments.push_back(open);
    } else if (open.values > 0 && !alone) {
        segments.back().rows = open.first + open.rows - segments.back().first;
        segments.back().values += open.values;
    }
}

} // namespace

std::vector<Segment> cut(const Data& data, Index length) {
    std::vector<Segment> segments;
    for (Index r = 0; r < data.replicates(); ++r) {
        std::vector<Index> stretch;
        for (Index row = data.edges[r]; row < data.edges[r + 1]; ++row) {
            if (data.values.row(row).head(data.map.dimension()).isNaN().all()) {
                continue;
            }
            if (!stretch.empty() && row - stretch.back() > length) {
                cut_stretch(data, std::exchange(stretch, {}), data.edges[r], length, segments);
            }
            stretch.push_back(row);
        }
        cut_stretch(data, stretch, data.edges[r], length, segments);
    }
    return segments;
}

SegmentRunner::Rows::Rows(const Problem& problem)
    : unknowns(problem.dimension() + static_cast<int>(problem.data->parameters)) {
    dynamics::Rows rows(problem.model());
    sensitivity = rows.take(problem.dimension() * unknowns);
    forcing = rows.take(problem.dimension() * problem.data->parameters);
    for (int* first : {&value, &weight, &residual}) {
        *first = rows.take(std::ssize(problem.data->observed));
    }
    squares = rows.take();
    descent = rows.take(unknowns);
    normal = rows.take(packed(unknowns, 0));
    count = rows.count();
}

SegmentRunner::SegmentRunner(const Problem& problem, const Vector& weights, exec::Worker& worker)
    : problem_(&problem), data_(problem.data), worker_(&worker), d_(problem.dimension()),
      rows_(problem), kernel_(&problem.kernel("segments", width, [&] { return build(); })),
      lanes_(rows_.count, width) {
    problem.load_parameters(lanes_);
    for (int j = 0; j < std::ssize(data_->observed); ++j) {
        lanes_.fill(rows_.weight + j, 1, weights(data_->observed[j]));
    }
}

exec::Loop SegmentRunner::build() const {
    exec::Loop loop;
    loop.graph = problem_->model().graph;
    add_residuals(loop);
    add_step(loop);
    return loop;
}

void SegmentRunner::add_residuals(exec::Loop& loop) const {
    const Expr zero = loop.graph.constant(0);
    std::map<int, Expr> sums;
    const auto add = [&](int row, Expr term) {
        Expr& sum = sums.try_emplace(row, loop.row(row)).first->second;
        sum = sum + term;
    };
    for (int j = 0; j < std::ssize(data_->observed); ++j) {
        const int i = data_->observed[j];
        const Scale& scale = problem_->scales[i];
        const Expr value = loop.row(rows_.value + j);
        const Expr residual = scale.difference(value, scale.of(loop.row(i)));
        loop.each_step(rows_.residual + j, residual);
        // A choice, not a weight of zero: past its segment's end an orbit may become NaN.
        const auto weighted = [&](Expr term) {
            return select(is_present(value), loop.row(rows_.weight + j) * term, zero);
        };
        const auto slope = [&](int a) {
            const int row = rows_.sensitivity + i * rows_.unknowns + a;
            return weighted(times(scale.slope(loop.row(i)), loop.row(row)));
        };
        add(rows_.squares, weighted(residual) * weighted(residual));
        for (int a = 0; a < rows_.unknowns; ++a) {
            add(rows_.descent + a, slope(a) * weighted(residual));
            for (int b = 0; b <= a; ++b) {
                add(rows_.normal + packed(a, b), slope(a) * slope(b));
            }
        }
    }
    for (const auto& [row, sum] : sums) {
        loop.each_step(row, sum);
    }
}

void SegmentRunner::add_step(exec::Loop& loop) const {
    const expr::Model& model = problem_->model();
    const int m = rows_.unknowns;
    std::vector<expr::Seed> seeds;
    std::vector<Expr> moved(static_cast<std::size_t>(d_) * m, loop.graph.constant(0));
    for (int a = 0; a < m; ++a) {
        for (int i = 0; i < d_; ++i) {
            seeds.push_back({i, a, loop.row(rows_.sensitivity + i * m + a).id});
            if (a >= d_ && model.opaque()) {
                moved[i * m + a] = loop.row(rows_.forcing + i * (m - d_) + a - d_);
            }
        }
        if (a >= d_ && !model.opaque()) {
            seeds.push_back({data_->estimated[a - d_], a, loop.graph.constant(1).id});
        }
    }
    for (const auto& [i, a, value] : expr::differentiate(loop.graph, model.next, seeds, d_)) {
        moved[i * m + a] = plus(moved[i * m + a], loop.graph.at(value));
    }
    for (int entry = 0; entry < d_ * m; ++entry) {
        loop.each_step(rows_.sensitivity + entry, moved[entry]);
    }
    for (int i = 0; i < d_; ++i) {
        loop.each_step(i, loop.graph.at(model.next[i]));
    }
}

void SegmentRunner::begin(std::span<const Shot> shots) {
    lanes_.fill(rows_.sensitivity, d_ * rows_.unknowns, 0);
    lanes_.fill(rows_.squares, rows_.count - rows_.squares, 0);
    for (int i = 0; i < d_; ++i) {
        lanes_.fill(rows_.sensitivity + i * rows_.unknowns + i, 1, 1);
        for (int lane = 0; lane < width; ++lane) {
            lanes_[i][lane] = shots[std::min<Index>(lane, std::ssize(shots) - 1)].start(i);
        }
    }
}

void SegmentRunner::load(const Table<double>& scaled, std::span<const Segment> segments,
                         Index step) {
    for (int lane = 0; lane < std::ssize(segments); ++lane) {
        const bool within = step < segments[lane].rows;
        const Index row = segments[lane].first + (within ? step : 0);
        for (int j = 0; j < std::ssize(data_->observed); ++j) {
            lanes_[rows_.value + j][lane] =
                within ? scaled(row, data_->observed[j]) : dynamics::nan;
        }
        for (Index j = 0; j < std::ssize(data_->drivers); ++j) {
            lanes_[data_->drivers[j]][lane] = data_->values(row, d_ + j);
        }
        if (within && problem_->model().opaque()) {
            difference_callback(lane);
        }
    }
}

void SegmentRunner::difference_callback(int lane) {
    const expr::Model& model = problem_->model();
    std::vector<double> inputs(model.inputs());
    for (int row = 0; row < model.inputs(); ++row) {
        inputs[row] = lanes_[row][lane];
    }
    const std::vector<double> here = problem_->call_back(inputs);
    for (Index p = 0; p < data_->parameters; ++p) {
        double& parameter = inputs[data_->estimated[p]];
        const double step = difference_step(*problem_, data_->bounds, p, parameter);
        const double kept = std::exchange(parameter, parameter + step);
        const std::vector<double> there = problem_->call_back(inputs);
        parameter = kept;
        for (int i = 0; i < d_; ++i) {
            lanes_[rows_.forcing + i * data_->parameters + p][lane] = (there[i] - here[i]) / step;
        }
    }
}

void SegmentRunner::step_through(const Table<double>& scaled, std::span<const Segment> segments,
                                 Paths* paths) {
    const int lanes = static_cast<int>(segments.size());
    const auto keep = [&](Index step, int row, Table<double>& table, int variable) {
        for (int lane = 0; lane < lanes; ++lane) {
            if (step < segments[lane].rows) {
                table(segments[lane].first + step, variable) = lanes_[row][lane];
            }
        }
    };
    const Index longest = std::ranges::max(segments, {}, &Segment::rows).rows;
    for (Index step = 0; step < longest; ++step) {
        for (int i = 0; i < d_ && paths != nullptr; ++i) {
            keep(step, i, paths->states, i);
        }
        load(scaled, segments, step);
        kernel_->run(lanes_, {.lanes = lanes}, *problem_->execution);
        worker_->tick(200 + 4 * kernel_->cost());
        for (int j = 0; j < std::ssize(data_->observed) && paths != nullptr; ++j) {
            keep(step, rows_.residual + j, paths->residuals, data_->observed[j]);
        }
    }
}

void SegmentRunner::collect(std::span<Shot> shots) const {
    const int m = rows_.unknowns;
    for (int lane = 0; lane < std::ssize(shots); ++lane) {
        Shot& shot = shots[lane];
        shot.descent.resize(m);
        shot.normal.resize(m, m);
        for (int a = 0; a < m; ++a) {
            shot.descent(a) = lanes_[rows_.descent + a][lane];
            for (int b = 0; b < m; ++b) {
                shot.normal(a, b) = lanes_[rows_.normal + packed(a, b)][lane];
            }
        }
        const double squares = lanes_[rows_.squares][lane];
        shot.squares = std::isfinite(squares + shot.normal.trace()) ? squares : dynamics::infinity;
    }
}

void SegmentRunner::run(const Vector& parameters, const Table<double>& scaled,
                        std::span<const Segment> segments, std::span<Shot> shots, Paths* paths) {
    for (Index p = 0; p < data_->parameters; ++p) {
        lanes_.fill(data_->estimated[p], 1, parameters(p));
    }
    for (std::size_t first = 0; first < shots.size(); first += width) {
        const std::size_t count = std::min<std::size_t>(width, shots.size() - first);
        begin(shots.subspan(first, count));
        step_through(scaled, segments.subspan(first, count), paths);
        collect(shots.subspan(first, count));
    }
}

} // namespace iterata::fitting
