#pragma once

#include "skeleton/cyclic_system.hpp"

namespace iterata::skeleton {

/// Each variable's least and greatest value, as two columns.
using Limits = Eigen::Matrix<double, Eigen::Dynamic, 2>;

/// Newton's method for a cycle at fixed parameters.
class CycleSolver {
  public:
    CycleSolver(const Map& map, const Execution& execution, Index period, const VectorXd& scale);

    /// Moves the points onto a cycle, keeping them within `limits` if given; false if that fails.
    bool solve(VectorXd& u, const Limits* limits = nullptr);
    /// Whether two cycles are one. Newton's method stops well short of a multiple root, so points
    /// that differ are the same cycle if the points midway are a cycle too.
    bool same(const VectorXd& a, const VectorXd& b, Index shift);
    /// Whether the cycle is a shorter one, gone round several times.
    bool repeats(const VectorXd& u);
    /// The directions in which the cycle is free to move, to first order.
    MatrixXd free_directions(const VectorXd& u, double tolerance);
    /// The points, `share` of the way to those of `b` from its point `shift` on.
    [[nodiscard]] VectorXd between(const VectorXd& a, const VectorXd& b, Index shift,
                                   double share) const;

    Shooting shooting;

  private:
    void confine(VectorXd& u, const Limits& limits) const;
    /// The residual in units of the cycle's own size, which may be far below the scale.
    [[nodiscard]] double relative_residual(const VectorXd& u) const;

    CyclicSystem system_;
    VectorXd step_;
    VectorXd last_;
};

/// The multipliers, kind and itinerary of a cycle, with its least point put first.
Cycle describe(Shooting& with_borders, const VectorXd& u);

/// The cycle that Newton's method finds from these points; an error, naming `what`, if there is
/// none near them.
VectorXd polished(const Map& map, const Execution& execution, const Table<double>& points,
                  const std::string& what);

} // namespace iterata::skeleton
