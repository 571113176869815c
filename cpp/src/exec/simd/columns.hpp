#pragma once

// Loops over columns of numbers. Each lane is summed in order and nothing is fused, so every
// instruction set gives the same bits.

#include "exec/columns.hpp"
#include "exec/simd/batch.hpp"

namespace iterata::exec::ITERATA_ISA {

/// Covers `length` numbers with tiles of `size` vectors, which stay in registers, and then the
/// rest with smaller ones.
template <int size>
void add_tiles(const double* columns, std::int64_t stride, std::int64_t count,
               const double* coefficients, double* sum, std::int64_t length) {
    constexpr std::int64_t tile = size * batch_size;
    for (; length >= tile; length -= tile, columns += tile, sum += tile) {
        Batch sums[size];
        for (int i = 0; i < size; ++i) {
            sums[i] = load<Batch>(sum + i * batch_size);
        }
        for (std::int64_t column = 0; column < count; ++column) {
            const Batch coefficient(coefficients[column]);
            for (int i = 0; i < size; ++i) {
                sums[i] += coefficient * load<Batch>(columns + column * stride + i * batch_size);
            }
        }
        for (int i = 0; i < size; ++i) {
            store(sum + i * batch_size, sums[i]);
        }
    }
    if constexpr (size > 1) {
        add_tiles<size - 1>(columns, stride, count, coefficients, sum, length);
    }
}

template <class Join>
void fold_with(Join join, const double* const* columns, std::int64_t count, double scale,
               double* result) {
    constexpr int size = 8;
    for (int first = 0; first < column_length; first += size * batch_size) {
        Batch values[size];
        for (int i = 0; i < size; ++i) {
            values[i] = load<Batch>(columns[0] + first + i * batch_size);
        }
        for (std::int64_t column = 1; column < count; ++column) {
            for (int i = 0; i < size; ++i) {
                values[i] = join(values[i], load<Batch>(columns[column] + first + i * batch_size));
            }
        }
        for (int i = 0; i < size; ++i) {
            store(result + first + i * batch_size, values[i] * scale);
        }
    }
}

inline void fold_columns(Fold fold, const double* const* columns, std::int64_t count, double scale,
                         double* result) {
    const auto with = [&](auto join) { fold_with(join, columns, count, scale, result); };
    switch (fold) {
    case Fold::Product: return with([](Batch a, Batch b) { return a * b; });
    case Fold::Minimum: return with([](Batch a, Batch b) { return xsimd::min(a, b); });
    case Fold::Maximum: return with([](Batch a, Batch b) { return xsimd::max(a, b); });
    case Fold::ProbabilisticSum: return with([](Batch a, Batch b) { return a + b - a * b; });
    case Fold::Sum: return with([](Batch a, Batch b) { return a + b; });
    }
}

inline constexpr ColumnLoops column_loops{add_tiles<8>, fold_columns};

} // namespace iterata::exec::ITERATA_ISA
