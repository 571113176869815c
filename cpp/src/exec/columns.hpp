#pragma once

// Loops over columns of numbers, compiled once for each instruction set: `simd().columns`.

#include <cstdint>

namespace iterata::exec {

inline constexpr int column_length = 64;
/// The lanes in the widest vector.
inline constexpr int column_grain = 8;

enum class Fold : std::uint8_t { Product, Minimum, Maximum, ProbabilisticSum, Sum };

struct ColumnLoops {
    /// `sum += columns * coefficients`. The length is a multiple of `column_grain`.
    void (*add)(const double* columns, std::int64_t stride, std::int64_t count,
                const double* coefficients, double* sum, std::int64_t length);
    /// `result = scale * fold(columns)`, on at least one column of `column_length` numbers.
    void (*fold)(Fold fold, const double* const* columns, std::int64_t count, double scale,
                 double* result);
};

} // namespace iterata::exec
