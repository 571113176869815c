#pragma once

#include "exec/columns.hpp"
#include "iterata/sugeno.hpp"

namespace iterata::sugeno {

/// Rows are taken this many at a time, which keeps the work on them in the cache.
inline constexpr Index block_rows = exec::column_length;
using Lanes = Eigen::Array<double, block_rows, 1>;
using Block = Eigen::Array<double, block_rows, Eigen::Dynamic>;

constexpr Index round_up(Index count, Index step) { return (count + step - 1) / step * step; }

/// The degrees of `block_rows` values in a valid set.
Lanes degrees(const FuzzySet& set, const double* values);

} // namespace iterata::sugeno
