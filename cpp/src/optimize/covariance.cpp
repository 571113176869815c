#include "optimize/covariance.hpp"

#include <Eigen/Eigenvalues>

namespace iterata::optimize {

using Eigen::MatrixXd;
using Eigen::VectorXd;

Covariance::Covariance(Eigen::Index dimension) : lengths_(VectorXd::Ones(dimension)) {
    constexpr Eigen::Index largest_full = 200;
    if (dimension <= largest_full) {
        matrix_ = root_ = MatrixXd::Identity(dimension, dimension);
    }
}

MatrixXd Covariance::shape(const MatrixXd& normals) const {
    if (diagonal()) {
        return lengths_.asDiagonal() * normals;
    }
    return root_ * normals;
}

void Covariance::update(double kept, const MatrixXd& steps, const VectorXd& weights) {
    if (diagonal()) {
        const VectorXd variances = kept * lengths_.cwiseAbs2() + steps.cwiseAbs2() * weights;
        lengths_ = variances.cwiseMax(0.25 * lengths_.cwiseAbs2()).cwiseSqrt();
        return;
    }
    const MatrixXd weighted = steps * weights.asDiagonal();
    matrix_ *= kept;
    matrix_.noalias() += weighted * steps.transpose();
}

void Covariance::factorise() {
    if (!diagonal()) {
        const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(matrix_);
        lengths_ = solver.eigenvalues().cwiseMax(0.0).cwiseSqrt();
        const MatrixXd stretched = solver.eigenvectors() * lengths_.asDiagonal();
        root_.noalias() = stretched * solver.eigenvectors().transpose();
    }
}

} // namespace iterata::optimize
