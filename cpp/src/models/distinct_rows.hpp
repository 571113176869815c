#pragma once
// A table of examples as Sugeno systems and networks are fitted to it.

#include "exec/workers.hpp"
#include "iterata/arrays.hpp"
#include "optimize/random.hpp"

namespace iterata::models {

/// Distinct, standardised rows, padded with rows of no weight to a multiple of
/// `exec::column_length`.
struct Sample {
    Index rows = 0;
    Eigen::MatrixXd inputs = {};
    Eigen::MatrixXd targets = {};
    Eigen::VectorXd roots = {}; ///< of the weights, whose mean is 1

    [[nodiscard]] Index padded() const { return roots.size(); }
    /// At most `count` of the rows, drawn at random.
    [[nodiscard]] Sample drawn(Index count, optimize::Random& random) const;
};

/// A value is `mean + spread * standardised`. A constant column has no spread.
struct Units {
    Eigen::VectorXd mean = {};
    Eigen::VectorXd spread = {};
};

struct DistinctRows {
    Sample sample = {};
    Units input_units = {};
    Units target_units = {};
    std::vector<Index> varying = {}; ///< the caller's column for each input of the sample
    std::vector<Index> places = {};  ///< the sample's row for each of the caller's; -1: no weight
};

/// Sorts the rows and merges copies. So a weight is exactly a repeat count, the order of the rows
/// does not matter, and leaving a row out leaves no copy of it behind.
DistinctRows distinct_rows(const Eigen::Ref<const Points>& inputs,
                           const Eigen::Ref<const Points>& targets, const Eigen::VectorXd& weights,
                           exec::Worker& worker);

/// The numbers below `size`, of which the first `count` are drawn at random.
std::vector<Index> shuffled_rows(Index size, Index count, optimize::Random& random);

} // namespace iterata::models
