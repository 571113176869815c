#pragma once

#include "exec/workers.hpp"
#include "models/membership.hpp"
#include "optimize/random.hpp"

namespace iterata::sugeno {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Distinct, standardised rows, followed by rows of no weight that fill the last block.
struct Sample {
    Index rows = 0;
    MatrixXd inputs = {};
    MatrixXd targets = {};
    VectorXd roots = {}; ///< of the weights, whose mean is 1

    [[nodiscard]] Index padded() const { return roots.size(); }
    /// At most `count` of the rows, drawn at random.
    [[nodiscard]] Sample drawn(Index count, optimize::Random& random) const;
};

/// A value is `mean + spread * standardised`. A constant column has no spread.
struct Units {
    VectorXd mean = {};
    VectorXd spread = {};
};

struct Prepared {
    Sample sample = {};
    Units input_units = {};
    Units target_units = {};
    std::vector<Index> varying = {}; ///< the caller's column for each input of the sample
    std::vector<Index> places = {};  ///< the sample's row for each of the caller's; -1: no weight
};

/// Sorts the rows and merges copies. So a weight is exactly a repeat count, the order of the rows
/// does not matter, and leaving a row out leaves no copy of it behind.
Prepared prepare(const Eigen::Ref<const Points>& inputs, const Eigen::Ref<const Points>& targets,
                 const VectorXd& weights, exec::Worker& worker);

} // namespace iterata::sugeno
