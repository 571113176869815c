#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

namespace iterata {

struct OrbitOptions {
    Sweep sweep = {};
    Index transient = 0;
    Index steps = 1000;
    Execution execution = {};
};

struct Orbit {
    /// Each row holds steps + 1 states, one after another. NaN follows the state that escaped.
    Table<double> states;
    Escapes escapes;
    /// The orbit fell exactly onto a repelling cycle, as rounding can make it.
    Column<bool> trapped;
};

Orbit orbit(const Map& map, const OrbitOptions& options = {});

} // namespace iterata
