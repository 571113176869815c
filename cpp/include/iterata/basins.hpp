#pragma once

#include "iterata/classify.hpp"

namespace iterata {

struct BasinsOptions {
    Sweep sweep = {};      ///< over variables only
    Index steps = 100'000; ///< the most that one start may take to reach an attractor
    Index max_attractors = 100;
    Execution execution = {};
};

struct Attractor {
    Regime regime = Regime::Undecided;
    Index period = 0;
    Table<double> points; ///< the cycle, or a stretch of an orbit
    RealVector exponents;
    bool continuum = false; ///< it stands for all the neutral cycles of its period
};

struct Basins {
    static constexpr std::int32_t escaped = -1;   ///< or undefined
    static constexpr std::int32_t undecided = -2; ///< it reached no attractor

    Column<std::int32_t> labels;       ///< the attractor of each start
    std::vector<Attractor> attractors; ///< in order of their means
};

/// Finds the attractors that the starts lead to, and the basin of each.
Basins basins(const Map& map, const BasinsOptions& options);

} // namespace iterata
