#pragma once

#include "iterata/network.hpp"

namespace iterata::models {

/// The caller's function, or one that does nothing.
inline std::function<void(double)> progress_of(const Execution& execution) {
    return execution.progress ? execution.progress : [](double) {};
}

void require_finite(std::string_view name, const Eigen::Ref<const Points>& values);
void require_alpha(double alpha);

/// Checks the examples, and returns each distinct row of positive weight once, in sorted order,
/// with its total weight. Training magnifies rounding, so only the same sums in the same order
/// make a weight equal to a repetition. `classes` is unset for a regressor.
Examples distinct_examples(const Examples& examples, std::optional<Index> classes,
                           const Execution& execution);

/// The columns whose values differ by more than rounding.
std::vector<Index> varying_columns(const Points& values);

/// Weighted means and standard deviations. A constant column has scale 1.
Standardization standardization_of(const Points& values, const Eigen::VectorXd& weights);

Points standardize(const Eigen::Ref<const Points>& values, const Standardization& form);

} // namespace iterata::models
