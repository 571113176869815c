#pragma once

#include "skeleton/shooting.hpp"

namespace iterata::skeleton {

/// The linearised equations of a cycle, J_k dx_k - dx_(k+1) + B_k dp = -r_k.
///
/// Reflections eliminate one point after another (Wright 1992), which leaves d equations in dx_0
/// and dp. No product of Jacobians is formed, so a very unstable cycle loses no accuracy.
class CyclicSystem {
  public:
    void factor(const Shooting& shooting);

    /// The number of independent equations among those left, judged by `tolerance`.
    [[nodiscard]] int rank(double tolerance = 1e-13) const;
    /// A Newton step that uses that many of them.
    void solve(int rank, VectorXd& step);
    /// The directions that leave that many of them unchanged, as columns.
    MatrixXd null_space(int rank);

  private:
    using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

    void load(const Shooting& shooting, Index k);
    void reflect(int column);
    void pivot_fully();
    void back_substitute(int rank, double share_of_residual, VectorXd& step);

    int d_ = 0;
    Index m_ = 0;
    Index q_ = 0;
    VectorXd scale_;
    Rows stack_;   // 2d equations, in this point, the next, the first, dp, and the right side
    Rows kept_;    // the top d of those for each point but the first
    Rows reduced_; // d equations in dx_0, dp and the right side
    std::vector<Index> order_;
    VectorXd head_;
};

} // namespace iterata::skeleton
