#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

namespace iterata {

struct LyapunovOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 10'000;
    Index count = 0; ///< how many of the largest exponents; 0: all
    Execution execution = {};
};

struct Spectrum {
    Table<double> exponents; ///< natural log per step, descending; NaN where the orbit escaped
    Table<double> errors;    ///< standard errors, from 16 batches
    Escapes escapes;
    /// The orbit fell exactly onto a repelling cycle and could not be shaken off, so these are the
    /// cycle's exponents.
    Column<bool> trapped;
};

/// Lyapunov exponents: the growth rates of the diagonal of R in the QR factorisation of the
/// product of Jacobians (Benettin, Galgani, Giorgilli and Strelcyn 1980).
Spectrum lyapunov(const Map& map, const LyapunovOptions& options = {});

} // namespace iterata
