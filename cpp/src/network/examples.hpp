#pragma once

#include "exec/workers.hpp"
#include "iterata/network.hpp"

namespace iterata::models {

void require_finite(std::string_view name, const Eigen::Ref<const Points>& values);
void require_alpha(double alpha);

/// Checks the examples, and returns a weight for each. `classes` is unset for a regressor.
Eigen::VectorXd checked_weights(const Examples& examples, std::optional<Index> classes);

/// Each distinct row once, sorted and standardised, without the constant inputs. Training magnifies
/// rounding, so only the same sums in the same order make a weight equal to a repetition.
struct TrainingSet {
    Examples examples;
    std::vector<Index> varying; // the caller's column for each input
    Standardization inputs;     // of all the caller's columns
    Standardization targets;    // a constant column has scale 0, here and in `inputs`

    static TrainingSet of(const Examples& given, std::optional<Index> classes,
                          exec::Worker& worker);
};

Points standardize(const Eigen::Ref<const Points>& values, const Standardization& form);

} // namespace iterata::models
