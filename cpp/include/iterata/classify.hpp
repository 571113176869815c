#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

namespace iterata {

enum class Regime : std::uint8_t {
    Periodic,
    Quasiperiodic,
    Chaotic,
    Hyperchaotic,
    Escaped,
    Undefined, ///< the equations gave NaN
    Undecided,
};

struct ClassifyOptions {
    Sweep sweep = {};
    Index transient = 512;
    Index steps = 262'144; ///< the most that one point may take
    Index max_period = 64;
    Index count = 0; ///< how many of the largest exponents; 0: up to 4
    Execution execution = {};
};

struct Chart {
    Column<std::uint8_t> regime; ///< values of Regime
    Column<std::int32_t> period; ///< 0: none, or above max_period
    Table<double> exponents;     ///< of a cycle, exact; NaN where the orbit escaped
    Table<double> min;           ///< of each variable on the attractor
    Table<double> max;
    Table<double> mean;
    Table<bool> extinct; ///< the variable has died away to zero
    /// The steps taken, transient included: for an orbit that ended early, the one that ended it.
    Column<std::int64_t> steps;
    /// The variable that escaped, became NaN or, in an undecided orbit, kept spreading; else -1.
    Column<std::int32_t> culprit;
    Column<bool> stuck; ///< undecided because the orbit sits exactly on a repelling cycle
};

/// The regime of each point, found in rounds of doubling length that stop once it is clear.
Chart classify(const Map& map, const ClassifyOptions& options = {});

} // namespace iterata
