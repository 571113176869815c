#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace iterata {

/// A map that can be called but not read. Analyses call it from the calling thread only.
struct Callback {
    using Function = std::function<void(std::span<const double> state,
                                        std::span<const double> parameters, std::span<double> out)>;
    Function step;          ///< writes the next state
    Function jacobian = {}; ///< writes the Jacobian row by row; central differences if empty
    Function borders = {};  ///< writes a smooth function for each border, which is zero on it
    std::vector<std::string> border_names = {};
};

} // namespace iterata
