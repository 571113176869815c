#pragma once

#include "iterata/fit.hpp"
#include "iterata/optimize.hpp"

namespace iterata::fitting {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// Whether this is one of the numbers, such as -999, that people write for a missing value.
bool is_missing_code(double value);

/// The arguments of a fit, checked, with the replicates stacked.
struct Data {
    Data(const Map& fitted, const std::vector<Table<double>>& replicates,
         const FitOptions& options);

    [[nodiscard]] Index rows() const { return values.rows(); }
    [[nodiscard]] Index replicates() const { return std::ssize(edges) - 1; }
    [[nodiscard]] bool is_angle(int variable) const;
    /// What the data lack for a fit; empty if they are enough.
    [[nodiscard]] std::string shortfall() const;
    /// The same data with gaps in these places.
    [[nodiscard]] Data without(const std::vector<Cell>& cells) const;
    /// Where a row of `values` is, for messages.
    [[nodiscard]] std::string place(Index row) const;
    /// The map with `estimates` for `estimated`, and with the drivers of a row.
    [[nodiscard]] Map map_with(const Vector& estimates, Index row) const;

    Map map;
    std::vector<Range> free;
    Table<double> values;       // the variables, then the drivers
    std::vector<Index> edges;   // each replicate's first row, then the number of rows
    std::vector<int> observed;  // variables
    std::vector<int> hidden;    // variables that are never observed
    std::vector<int> drivers;   // inputs of the map
    std::vector<int> estimated; // inputs of the map: the free parameters, then `hidden`
    Index parameters = 0;       // how many are free
    Bounds bounds;              // of `estimated`
    Vector counted; // for each row and observed variable: 1 if it has a value to predict, else 0
};

} // namespace iterata::fitting
