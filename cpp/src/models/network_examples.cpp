#include "models/network_examples.hpp"

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::models {
namespace {

using dynamics::quote;
using Eigen::VectorXd;
using RowArray = Eigen::Array<double, 1, Eigen::Dynamic>;

void check_weights(const VectorXd& weights) {
    for (const double weight : weights) {
        if (!(weight >= 0 && weight <= 1e100)) {
            throw std::invalid_argument("a sample weight is " + quote(weight) +
                                        "; each must be from 0 to 1e100");
        }
    }
    if (weights.sum() == 0) {
        throw std::invalid_argument("the sample weights are all zero; one must be positive");
    }
}

void check_labels(const Points& targets, Index classes) {
    dynamics::require_range("the number of columns of labels", targets.cols(), 1, 1);
    for (const double label : targets.col(0)) {
        if (label < 0 || label >= static_cast<double>(classes) || label != std::floor(label)) {
            throw std::invalid_argument("a label is " + quote(label) +
                                        "; each must be a whole number from 0 to " +
                                        std::to_string(classes - 1));
        }
    }
}

void check(const Examples& examples, const VectorXd& weights, std::optional<Index> classes) {
    const Index rows = examples.inputs.rows();
    if (examples.inputs.size() == 0 || examples.targets.rows() != rows || weights.size() != rows) {
        throw std::invalid_argument(
            "the examples have " + std::to_string(rows) + " rows of " +
            std::to_string(examples.inputs.cols()) + " inputs, " +
            std::to_string(examples.targets.rows()) + " rows of targets and " +
            std::to_string(weights.size()) +
            " weights; they need an input, and the same number of rows throughout");
    }
    require_finite("the inputs", examples.inputs);
    require_finite("the targets", examples.targets);
    check_weights(weights);
    if (classes) {
        check_labels(examples.targets, *classes);
    }
}

std::partial_ordering compare(const Examples& examples, Index a, Index b) {
    for (const Points* table : {&examples.inputs, &examples.targets}) {
        for (Index column = 0; column < table->cols(); ++column) {
            if ((*table)(a, column) != (*table)(b, column)) {
                return (*table)(a, column) <=> (*table)(b, column);
            }
        }
    }
    return std::partial_ordering::equivalent;
}

/// Each column's least and greatest value. Row by row, since that is how they lie in memory.
std::pair<RowArray, RowArray> extremes(const Points& values) {
    RowArray least = values.row(0);
    RowArray greatest = least;
    for (const auto row : values.rowwise()) {
        least = least.min(row.array());
        greatest = greatest.max(row.array());
    }
    return {least, greatest};
}

bool varies(double least, double greatest) {
    const double rounding = 4 * std::numeric_limits<double>::epsilon() * std::abs(least);
    return greatest - least > std::max(rounding, 1e-290);
}

} // namespace

void require_finite(std::string_view name, const Eigen::Ref<const Points>& values) {
    for (const auto row : values.rowwise()) {
        for (const double value : row) {
            if (!std::isfinite(value)) {
                throw std::invalid_argument(std::string(name) + " must be finite, not " +
                                            quote(value));
            }
        }
    }
}

void require_alpha(double alpha) {
    if (!std::isfinite(alpha) || alpha < 0) {
        throw std::invalid_argument("alpha must be finite and at least 0, not " + quote(alpha));
    }
}

Examples distinct_examples(const Examples& examples, std::optional<Index> classes,
                           const Execution& execution) {
    const VectorXd weights =
        examples.weights.size() == 0 ? VectorXd::Ones(examples.inputs.rows()) : examples.weights;
    check(examples, weights, classes);
    // Sorting, standardising and holding out each make a copy.
    exec::require_memory(24.0 * static_cast<double>(examples.inputs.size()), "training",
                         "use fewer rows or columns");
    std::vector<Index> order;
    for (Index row = 0; row < weights.size(); ++row) {
        if (weights(row) > 0) {
            order.push_back(row);
        }
    }
    exec::run_workers(1, progress_of(execution), [&](exec::Worker& worker) {
        std::ranges::sort(order, [&](Index a, Index b) {
            worker.tick(20);
            const std::partial_ordering relation = compare(examples, a, b);
            return std::is_eq(relation) ? weights(a) < weights(b) : std::is_lt(relation);
        });
    });
    std::vector<Index> kept;
    std::vector<double> totals;
    for (const Index row : order) {
        if (kept.empty() || std::is_neq(compare(examples, kept.back(), row))) {
            kept.push_back(row);
            totals.push_back(0);
        }
        totals.back() += weights(row);
    }
    const auto all = Eigen::indexing::all;
    return {examples.inputs(kept, all), examples.targets(kept, all),
            VectorXd::Map(totals.data(), std::ssize(totals))};
}

std::vector<Index> varying_columns(const Points& values) {
    const auto [least, greatest] = extremes(values);
    std::vector<Index> columns;
    for (Index column = 0; column < values.cols(); ++column) {
        if (varies(least(column), greatest(column))) {
            columns.push_back(column);
        }
    }
    return columns;
}

Standardization standardization_of(const Points& values, const VectorXd& weights) {
    const auto [least, greatest] = extremes(values);
    // In units of each column's largest value, no square overflows or underflows.
    const RowArray unit = least.abs().max(greatest.abs()).max(1e-300);
    const VectorXd shares = weights / weights.sum();
    RowArray mean = RowArray::Zero(values.cols());
    RowArray variance = mean;
    for (Index row = 0; row < values.rows(); ++row) {
        mean += shares(row) * (values.row(row).array() / unit);
    }
    for (Index row = 0; row < values.rows(); ++row) {
        variance += shares(row) * (values.row(row).array() / unit - mean).square();
    }
    Standardization form{(mean * unit).transpose(), (variance.sqrt() * unit).transpose()};
    for (Index column = 0; column < values.cols(); ++column) {
        if (!varies(least(column), greatest(column))) {
            form.mean(column) = least(column);
            form.scale(column) = 1;
        } else if (form.scale(column) == 0) {
            form.scale(column) = unit(column); // only rows of negligible weight differ
        }
    }
    return form;
}

Points standardize(const Eigen::Ref<const Points>& values, const Standardization& form) {
    constexpr double far = 1e100; // leaves the layers room, so that no sum is inf - inf
    return ((values.rowwise() - form.mean.transpose()).array().rowwise() /
            form.scale.transpose().array())
        .max(-far)
        .min(far);
}

} // namespace iterata::models
