#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

#include <optional>

namespace iterata {

struct BifurcationOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 500;
    std::string variable = {}; ///< a variable, helper or expression; the first variable if empty
    Index bins = 0;            ///< if positive, count the values instead of keeping them
    /// The range of the bins; by default that of all the orbits which stay bounded.
    std::optional<std::pair<double, double>> limits = {};
    Execution execution = {};
};

struct Diagram {
    /// The value after each step, or with bins the share of the steps in each. An orbit that
    /// escaped has no attractor to show: its values are NaN and its shares 0.
    Table<double> values;
    std::pair<double, double> limits; ///< of the bins
    Escapes escapes;
};

Diagram bifurcation(const Map& map, const BifurcationOptions& options = {});

} // namespace iterata
