#pragma once

#include "iterata/cycles.hpp"

#include <limits>

namespace iterata {

enum class ControlMethod : std::uint8_t {
    Poles,   ///< push = gain (x - x*), with the multipliers placed where they are asked for
    Lqr,     ///< the same law, with the gain of least quadratic cost
    Delayed, ///< push = gain (x_n - x_(n - period)), which needs no knowledge of x* (Pyragas 1992)
    Cancel,  ///< adds -f(x) + x* + pole (x - x*) to every variable, for any target x*
};

struct StabilizeOptions {
    /// Parameters to vary, or variables to add to; by default every variable.
    std::vector<std::string> control = {};
    ControlMethod method = ControlMethod::Poles;
    /// One for each variable, or one for all; by default 0.
    std::vector<std::complex<double>> poles = {};
    Eigen::MatrixXd state_cost = {}; ///< Q; by default the identity
    Eigen::MatrixXd push_cost = {};  ///< R; by default the identity
    Eigen::MatrixXd gain = {}; ///< for Delayed, controls by variables; by default searched for
    /// No push is made while any would be larger (Ott, Grebogi and Yorke 1990).
    double cap = std::numeric_limits<double>::infinity();
    Execution execution = {};
};

struct Controller {
    /// The closed loop. A linear law with no cap holds only near the cycle, so it then starts
    /// there.
    Map map;
    std::vector<std::string> control;
    Table<double> points;
    std::vector<Eigen::MatrixXd> gain; ///< for each point: controls by variables
    Eigen::VectorXcd multipliers;      ///< of the cycle in the closed loop, largest first
};

/// Feedback that makes the cycle through these points attract. Throws std::invalid_argument if the
/// controls cannot do that.
Controller stabilize(const Map& map, const Table<double>& points,
                     const StabilizeOptions& options = {});

/// Whether the controls can steer a small deviation from the cycle in every direction.
bool is_controllable(const Map& map, const Table<double>& points,
                     const std::vector<std::string>& control);

} // namespace iterata
