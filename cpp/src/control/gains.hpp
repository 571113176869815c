#pragma once

#include "iterata/execution.hpp"

#include <Eigen/Core>

#include <complex>
#include <vector>

namespace iterata::control {

using Eigen::MatrixXd;
using Gains = std::vector<MatrixXd>;

/// dx_(k+1) = a[k] dx_k + b[k] push_k round a cycle, in units in which the sizes are alike.
struct LinearCycle {
    std::vector<MatrixXd> a;
    std::vector<MatrixXd> b;

    [[nodiscard]] Index period() const { return std::ssize(a); }
    [[nodiscard]] Index dimension() const { return a.front().rows(); }
    [[nodiscard]] Index controls() const { return b.front().cols(); }
};

/// The dimension of the deviations that pushes can reach.
Index reachable_dimension(const LinearCycle& cycle);

// Each of these gives no gains if it finds none.

/// The periodic linear-quadratic regulator.
Gains regulator(const LinearCycle& cycle, const MatrixXd& state_cost, const MatrixXd& push_cost,
                const Execution& execution);
/// Gains for which these, closed under conjugation, are the multipliers of the cycle.
Gains place_poles(const LinearCycle& cycle, const std::vector<std::complex<double>>& poles,
                  const Execution& execution);
/// One gain for all points, on x_n - x_(n - period), that makes the cycle attract as fast as it
/// can.
Gains delayed_gain(const LinearCycle& cycle, const Execution& execution);

} // namespace iterata::control
