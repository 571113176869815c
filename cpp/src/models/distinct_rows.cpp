#include "models/distinct_rows.hpp"

#include "exec/columns.hpp"
#include "models/padding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata::models {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

MatrixXd padded_rows(const Eigen::Ref<const MatrixXd>& rows) {
    MatrixXd result = MatrixXd::Zero(round_up(rows.rows(), exec::column_length), rows.cols());
    result.topRows(rows.rows()) = rows;
    return result;
}

VectorXd roots_of(const VectorXd& weights) {
    const VectorXd relative = weights / weights.maxCoeff();
    return padded_rows((relative / relative.mean()).cwiseSqrt());
}

/// Standardises the columns in place.
Units standardise(MatrixXd& columns, const Sample& sample, exec::Worker& worker) {
    const VectorXd shares = sample.roots.head(sample.rows).cwiseAbs2() / sample.rows;
    Units units{VectorXd::Zero(columns.cols()), VectorXd::Zero(columns.cols())};
    for (Index j = 0; j < columns.cols(); ++j) {
        worker.tick(5.0 * sample.rows);
        auto column = columns.col(j).head(sample.rows);
        const double size = column.cwiseAbs().maxCoeff();
        // Differences of this size are rounding, which standardising would turn into a signal.
        if (column.maxCoeff() - column.minCoeff() <= std::max(1e-14 * size, 1e-290)) {
            units.mean(j) = column(0);
            column.setZero();
            continue;
        }
        column /= size; // so that squares cannot overflow
        const double mean = shares.dot(column);
        column.array() -= mean;
        const double spread = std::max(std::sqrt(shares.dot(column.cwiseAbs2())), 1e-16);
        column /= spread;
        units.mean(j) = mean * size;
        units.spread(j) = spread * size;
    }
    return units;
}

} // namespace

std::vector<Index> shuffled_rows(Index size, Index count, optimize::Random& random) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    for (Index i = 0; i < count; ++i) {
        std::swap(order[i], order[i + random.below(size - i)]);
    }
    return order;
}

Sample Sample::drawn(Index count, optimize::Random& random) const {
    if (rows <= count) {
        return *this;
    }
    std::vector<Index> chosen = shuffled_rows(rows, count, random);
    chosen.resize(count);
    const auto all = Eigen::indexing::all;
    return {count, padded_rows(inputs(chosen, all)), padded_rows(targets(chosen, all)),
            roots_of(roots(chosen).cwiseAbs2())};
}

DistinctRows distinct_rows(const Eigen::Ref<const Points>& inputs,
                           const Eigen::Ref<const Points>& targets, const VectorXd& weights,
                           exec::Worker& worker) {
    std::vector<Index> order;
    for (Index row = 0; row < inputs.rows(); ++row) {
        if (weights(row) > 0) {
            order.push_back(row);
        }
    }
    const auto before = [&](Index a, Index b) {
        worker.tick(50);
        return inputs.row(a) == inputs.row(b)
                   ? std::ranges::lexicographical_compare(targets.row(a), targets.row(b))
                   : std::ranges::lexicographical_compare(inputs.row(a), inputs.row(b));
    };
    std::ranges::sort(order, before);

    DistinctRows result;
    result.places.assign(inputs.rows(), -1);
    std::vector<Index> distinct;
    VectorXd counts = VectorXd::Zero(std::ssize(order));
    for (const Index row : order) {
        if (distinct.empty() || before(distinct.back(), row)) {
            distinct.push_back(row);
        }
        result.places[row] = std::ssize(distinct) - 1;
        counts(result.places[row]) += weights(row);
    }

    Sample& sample = result.sample;
    sample.rows = std::ssize(distinct);
    sample.roots = roots_of(counts.head(sample.rows));
    sample.inputs.setZero(sample.padded(), inputs.cols());
    sample.targets.setZero(sample.padded(), targets.cols());
    for (Index i = 0; i < sample.rows; ++i) {
        sample.inputs.row(i) = inputs.row(distinct[i]);
        sample.targets.row(i) = targets.row(distinct[i]);
        worker.tick(20.0 * inputs.cols());
    }
    result.input_units = standardise(sample.inputs, sample, worker);
    result.target_units = standardise(sample.targets, sample, worker);
    for (Index j = 0; j < inputs.cols(); ++j) {
        if (result.input_units.spread(j) > 0) {
            sample.inputs.col(std::ssize(result.varying)) = sample.inputs.col(j);
            result.varying.push_back(j);
        }
    }
    sample.inputs.conservativeResize(Eigen::NoChange, std::ssize(result.varying));
    return result;
}

} // namespace iterata::models
