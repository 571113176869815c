#pragma once

#include "iterata/arrays.hpp"
#include "iterata/execution.hpp"

#include <string>
#include <vector>

namespace iterata {

/// Values of a parameter, or of a variable's start.
struct Axis {
    std::string name;
    std::vector<double> values;
};

/// That many evenly spaced values, both ends included, as NumPy's function gives them.
std::vector<double> linspace(double first, double last, Index count);

/// The points to analyse; with neither `over` nor `at`, the map's own.
struct Sweep {
    std::vector<Axis> over = {}; ///< a grid, whose last axis runs fastest
    std::vector<Axis> at = {};   ///< scattered points: one value of each axis a point
    /// Along the last axis, start each point where the one before ended.
    bool carry = false;
    /// For `at` with `carry`: the length of the last axis, if the points form several rows.
    Index row_length = 0;
};

/// Which orbits ended early, by passing 1e150 in size or because the equations gave NaN.
struct Escapes {
    Column<std::int64_t> step; ///< counted from the start, transient included; -1 if it went on
    Column<bool> undefined;    ///< it was NaN, and not from an overflow
};

} // namespace iterata
