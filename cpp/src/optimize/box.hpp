#pragma once

#include "optimize/search.hpp"

namespace iterata::optimize {

/// Goes between the caller's box and the unit cube of its free variables, so that no algorithm
/// depends on the units.
class Box {
  public:
    /// Checks the bounds.
    explicit Box(Bounds bounds);

    [[nodiscard]] Index variables() const { return bounds_.lower.size(); }
    /// Of the free variables.
    [[nodiscard]] const VectorXd& widths() const { return widths_; }

    /// Checks that the start is in the box. An empty one stays empty.
    [[nodiscard]] VectorXd start_in_cube(const VectorXd& start) const;
    [[nodiscard]] VectorXd gradient_in_cube(const VectorXd& gradient) const;
    /// Fills every row of `points`. None leaves the box, whatever the rounding.
    void place(const double* in_cube, Points& points) const;

  private:
    Bounds bounds_;
    std::vector<Index> free_;
    VectorXd free_lower_;
    VectorXd free_upper_;
    VectorXd widths_;
};

} // namespace iterata::optimize
