#pragma once

#include "exec/simd.hpp"
#include "iterata/execution.hpp"

#include <Eigen/Core>

#include <complex>
#include <span>
#include <vector>

namespace iterata::dynamics {

/// The Jacobians along a cycle, as their nonzero entries, for balanced variables.
struct JacobianChain {
    int dimension = 0;
    std::span<const exec::MatrixPlace> pattern;
    const double* entries = nullptr;
    Index stride = 0; // from one step's entries to the next's
    Index length = 0;

    /// out = (the Jacobian of that step) * in
    void apply(Index step, const Eigen::MatrixXd& in, Eigen::MatrixXd& out) const;
};

/// A multiplier, in a form that neither overflows nor underflows.
struct Multiplier {
    double log_modulus;
    std::complex<double> direction; // of modulus 1

    [[nodiscard]] std::complex<double> value() const { return std::exp(log_modulus) * direction; }
};

/// The product of a chain of Jacobians, and its eigenvalues. It keeps its storage between uses.
class Monodromy {
  public:
    void multiply(const JacobianChain& chain);
    /// The product is `scaled() * 2^shift()`.
    [[nodiscard]] const Eigen::MatrixXd& scaled() const { return product_; }
    [[nodiscard]] Index shift() const { return shift_; }

    /// The multipliers of the chain last multiplied, largest first; NaN if a Jacobian is not
    /// finite. The first `accurate` are right even if far smaller than the largest.
    const std::vector<Multiplier>& multipliers(const JacobianChain& chain, int accurate);

  private:
    void solve_planar(const JacobianChain& chain);
    void solve_graded(const JacobianChain& chain);
    void add_eigenvalues(const Eigen::MatrixXd& matrix, Index shift);

    Eigen::MatrixXd product_;
    Eigen::MatrixXd spare_;
    Index shift_ = 0;
    std::vector<Multiplier> multipliers_;
};

} // namespace iterata::dynamics
