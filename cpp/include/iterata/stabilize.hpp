#pragma once

#include "iterata/cycles.hpp"
#include "iterata/stepper.hpp"

#include <limits>
#include <optional>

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
    RealMatrix state_cost = {}; ///< Q; by default the identity
    RealMatrix push_cost = {};  ///< R; by default the identity
    RealMatrix gain = {};       ///< for Delayed, controls by variables; by default searched for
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
    std::vector<RealMatrix> gain; ///< for each point: controls by variables
    ComplexVector multipliers;    ///< of the cycle in the closed loop, largest first
    /// The feedback alone, for `Feedback`. Its variables are the closed loop's, then the pushes.
    Map law;
    std::optional<Map> cancelled; ///< with method Cancel, the map whose step the law undoes
};

/// Applies a controller's law to a plant that is stepped elsewhere. Once it is made, it allocates
/// nothing. For one thread at a time.
class Feedback {
  public:
    explicit Feedback(const Controller& controller);

    /// Call it once before each step of the plant. It gives a push for each of the controls, to add
    /// to a parameter for that step, or to a variable after it. They hold until the next call.
    [[nodiscard]] std::span<const double> operator()(const VectorIn& state);

  private:
    Stepper law_;
    std::optional<Stepper> cancelled_;
    std::vector<int> controlled_; // the place of each control in the cancelled map's state
    Index pushes_;
    RealVector variables_; // the law's
    RealVector next_;
};

/// Feedback that makes the cycle through these points attract. Throws std::invalid_argument if the
/// controls cannot do that.
Controller stabilize(const Map& map, const Table<double>& points,
                     const StabilizeOptions& options = {});

/// Whether the controls can steer a small deviation from the cycle in every direction.
bool is_controllable(const Map& map, const Table<double>& points,
                     const std::vector<std::string>& control);

} // namespace iterata
