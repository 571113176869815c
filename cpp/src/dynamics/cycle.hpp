#pragma once

#include "dynamics/loops.hpp"
#include "dynamics/multipliers.hpp"
#include "iterata/map.hpp"

#include <Eigen/LU>

namespace iterata::dynamics {

/// A multiplier this near the unit circle is neutral. A double one is only known to the square root
/// of the rounding error.
inline constexpr double neutral_log_multiplier = 1e-7;
/// A cycle that closes this well needs no polishing.
inline constexpr double polished_residual = 1e-14;

/// One orbit followed for a supposed period, with the Jacobians along it. It keeps its storage
/// between uses, since a chart has a cycle at most of its points.
class TracedCycle {
  public:
    TracedCycle(const Map& map, const Execution& execution);

    /// Whether a cycle that long can be held, and whether it is small enough for dense algebra.
    [[nodiscard]] bool can_trace(Index period) const;
    [[nodiscard]] bool has_multipliers(Index period) const;

    void set_parameters(const Lanes& lanes, int lane);
    /// The sizes against which differences are judged; angles take their periods instead.
    void set_scales(std::span<const double> scales);
    void trace(std::span<const double> start, Index period);

    [[nodiscard]] Index period() const { return period_; }
    /// Point `period()` is where the orbit got to, which is point 0 if it is a cycle.
    [[nodiscard]] std::span<const double> point(Index step) const;
    [[nodiscard]] double scale(int variable) const { return scales_[variable]; }
    [[nodiscard]] bool is_angle(int variable) const {
        return static_cast<bool>(engine_->model().angles[variable]);
    }
    /// The least and greatest value of a variable on the cycle.
    [[nodiscard]] std::pair<double, double> extent(int variable) const;
    /// a - b, the short way round for an angle.
    [[nodiscard]] double difference(int variable, double a, double b) const;
    /// The greatest difference, in units of the scales.
    [[nodiscard]] double distance(std::span<const double> a, std::span<const double> b) const;
    [[nodiscard]] double residual() const { return distance(point(period_), point(0)); }

    /// The logs of the moduli of the `count` largest multipliers.
    std::span<const double> log_multipliers(int count);
    /// Moves onto the true cycle by Newton's method; false if that fails.
    bool polish();
    /// The least period for which the points repeat to `tolerance`.
    [[nodiscard]] Index least_period(double tolerance) const;

  private:
    const JacobianChain& chain();

    const exec::Engine* engine_;
    const Execution* execution_;
    const Kernel* kernel_ = nullptr;
    int d_;
    Lanes lanes_;
    std::vector<int> angles_;
    std::vector<double> periods_; // 0 for a variable that is no angle
    std::vector<double> scales_;
    std::vector<double> units_; // the scales as powers of two
    std::vector<double> tape_;  // for each step: the state, the angles' periods, the Jacobian
    Index stride_ = 0;
    Index period_ = 0;
    bool multiplied_ = false;
    JacobianChain chain_;
    Monodromy monodromy_;
    std::vector<double> logs_;
    Eigen::MatrixXd system_;
    Eigen::VectorXd gap_;
    Eigen::VectorXd guess_;
    Eigen::PartialPivLU<Eigen::MatrixXd> lu_;
};

} // namespace iterata::dynamics
