#pragma once

#include <Eigen/Core>

namespace iterata::optimize {

/// The shape of CMA-ES's distribution, C = A A^T. In many dimensions it keeps only the diagonal,
/// since there a full matrix takes too long to learn and to factorise.
class Covariance {
  public:
    explicit Covariance(Eigen::Index dimension);

    [[nodiscard]] bool diagonal() const { return matrix_.size() == 0; }
    /// The lengths of the principal axes, as of the last `factorise`.
    [[nodiscard]] const Eigen::VectorXd& lengths() const { return lengths_; }

    /// C^(1/2) times each column.
    [[nodiscard]] Eigen::MatrixXd shape(const Eigen::MatrixXd& normals) const;
    /// C <- kept C + the sum over the columns y of `steps` of weight y y^T.
    void update(double kept, const Eigen::MatrixXd& steps, const Eigen::VectorXd& weights);
    void factorise();

  private:
    Eigen::MatrixXd matrix_;
    Eigen::MatrixXd root_;
    Eigen::VectorXd lengths_;
};

} // namespace iterata::optimize
