#pragma once

#include "indicators/shared.hpp"

namespace iterata::indicators {

/// The rows of an analysis that measures angles between tangents, whatever the variables' units.
struct BalancedRows : Rows {
    using Rows::Rows;
    int sizes = take(dimension);
    int weights = take(dimension);
    int rooms = take(dimension);
};

/// Sets the weights that bring the variables to like sizes, from a look ahead. An angle's size is
/// its period. Another variable that stays near zero counts as large as the others could make it,
/// or as it could be without swamping them.
void balance(Block& block);

/// Orthonormal vectors, off every axis, as columns.
Eigen::MatrixXd seed_frame(int dimension, int count);

} // namespace iterata::indicators
