#include "network/examples.hpp"

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "models/distinct_rows.hpp"

#include <cmath>

namespace iterata::models {
namespace {

using dynamics::quote;
using Eigen::VectorXd;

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
    if (!(alpha >= 0 && alpha <= 1e100)) {
        throw std::invalid_argument("alpha must be from 0 to 1e100, not " + quote(alpha));
    }
}

VectorXd checked_weights(const Examples& examples, std::optional<Index> classes) {
    const Index rows = examples.inputs.rows();
    VectorXd weights = examples.weights.size() == 0 ? VectorXd::Ones(rows) : examples.weights;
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
    return weights;
}

TrainingSet TrainingSet::of(const Examples& given, std::optional<Index> classes,
                            exec::Worker& worker) {
    const VectorXd weights = checked_weights(given, classes);
    // Sorting, changing the layout and holding out each make a copy.
    exec::require_memory(24.0 * static_cast<double>(given.inputs.size()), "training",
                         "use fewer rows or columns");
    const DistinctRows distinct = distinct_rows(given.inputs, given.targets, weights, worker);
    const Sample& sample = distinct.sample;
    Examples examples{Points(sample.rows, sample.inputs.cols()),
                      sample.targets.topRows(sample.rows), VectorXd::Zero(sample.rows)};
    for (Index row = 0; row < sample.rows; ++row) {
        examples.inputs.row(row) = sample.inputs.row(row);
        worker.tick(5 * static_cast<double>(sample.inputs.cols()));
    }
    // The loss wants the weights and the labels as they were given, not standardised.
    for (Index row = 0; row < weights.size(); ++row) {
        if (const Index place = distinct.places[row]; place >= 0) {
            examples.weights(place) += weights(row);
            if (classes) {
                examples.targets(place, 0) = given.targets(row, 0);
            }
        }
    }
    return {std::move(examples),
            distinct.varying,
            {distinct.input_units.mean, distinct.input_units.spread},
            {distinct.target_units.mean, distinct.target_units.spread}};
}

Points standardize(const Eigen::Ref<const Points>& values, const Standardization& form) {
    constexpr double far = 1e100; // leaves the layers room, so that no sum is inf - inf
    return ((values.rowwise() - form.mean.transpose()).array().rowwise() /
            form.scale.transpose().array())
        .max(-far)
        .min(far);
}

} // namespace iterata::models
