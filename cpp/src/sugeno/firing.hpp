#pragma once

#include "sugeno/membership.hpp"

namespace iterata::sugeno {

/// How strongly the rules of a valid system fire. For one thread; the system must outlive it, and
/// only the parameters of its sets may change.
class Firing {
  public:
    explicit Firing(const SugenoSystem& system);
    Firing(const Firing&) = delete;
    Firing& operator=(const Firing&) = delete;

    /// A column for each rule, from a block of rows whose inputs' columns are `stride` apart.
    const Block& operator()(const double* inputs, Index stride);

  private:
    const SugenoSystem* system_;
    std::vector<Index> negated_;            // the sets whose complements are wanted
    Block degrees_;                         // the sets, and then their complements
    std::vector<const double*> conditions_; // columns of `degrees_`, rule after rule
    Block strengths_;
};

/// `sum += columns * coefficients`, for `count` adjacent columns of a block.
void add_columns(const double* columns, Index count, const double* coefficients, double* sum);

} // namespace iterata::sugeno
