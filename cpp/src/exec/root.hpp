#pragma once

#include "exec/kernel.hpp"

namespace iterata::exec {

/// Finds, in each lane, the first zero of an equation between two ends: a scan for a change of
/// sign, then Newton's method kept inside that bracket. It is NaN if the scan finds none.
class RootSolver {
  public:
    RootSolver(const Equation& equation, int width, const expr::Model& model);

    void solve(const double* arguments, double* out, int count, double* workspace,
               const Execution& execution) const;
    [[nodiscard]] int workspace_rows() const { return scratch() + rows_; }
    [[nodiscard]] double cost() const { return 12 * scan_.cost() + 6 * refine_.cost(); }

  private:
    [[nodiscard]] int scratch() const {
        return std::max(scan_.program().scratch, refine_.program().scratch);
    }

    int arguments_;
    int rows_;
    int width_;
    Kernel scan_;
    Kernel refine_;
};

} // namespace iterata::exec
