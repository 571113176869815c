#pragma once

#include "expr/lexer.hpp"
#include "iterata/map.hpp"

#include <set>

namespace iterata::control {

using expr::literal;

/// Equations that define each push, and any variables and parameters that they need.
struct Law {
    std::string equations;
    Values parameters = {};
    std::vector<double> memory = {}; ///< the starts of the variables that it adds
};

/// Opens a map to pushes on some of its parameters and variables, and joins a law to them.
class Wiring {
  public:
    Wiring(const Map& map, const std::vector<std::string>& control);

    [[nodiscard]] const std::vector<std::string>& control() const { return control_; }
    /// The name that a law must define, for each control.
    [[nodiscard]] const std::vector<std::string>& pushes() const { return pushes_; }
    /// For each control that is a variable, the name of its next value before the push.
    [[nodiscard]] const std::vector<std::string>& unpushed() const { return unpushed_; }
    /// A name like `wanted` that is not in use; it is from now on.
    std::string fresh(std::string wanted);

    /// The map with each push as one more parameter, of value 0.
    [[nodiscard]] Map open() const;
    [[nodiscard]] Map close(const Law& law, const std::vector<double>& start) const;
    /// The law as a map of its own. The plant's variables come first and stand still. The last
    /// take in the controlled variables' next values, and give out the pushes.
    [[nodiscard]] Map alone(const Law& law) const;

  private:
    [[nodiscard]] Map join(const Law& law) const;
    [[nodiscard]] std::string pushed_equations() const;

    Map map_;
    std::vector<std::string> control_;
    std::vector<int> inputs_;
    std::vector<std::string> pushes_;
    std::vector<std::string> unpushed_; // for a parameter, the name of its pushed value
    std::set<std::string, std::less<>> taken_;
};

} // namespace iterata::control
