// The matrix product, compiled once for each instruction set.

#include "exec/product.hpp"
#include "exec/simd/batch.hpp"

namespace iterata::exec::ITERATA_ISA {
namespace {

// A tile's sums, a row of `right` and one factor must fit in the registers: 32 or 16 of them.
constexpr int tile_rows = 6;
constexpr int tile_vectors = batch_size == 8 ? 4 : 2;

template <int rows, int vectors>
void tile(const Product& product, std::int64_t row, std::int64_t column) {
    Batch sums[rows][vectors];
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
        const std::int64_t first = (row + i) * product.start_step + column;
#pragma GCC unroll 4
        for (int j = 0; j < vectors; ++j) {
            sums[i][j] = product.start == nullptr
                             ? Batch(0.0)
                             : load<Batch>(product.start + first + j * batch_size);
        }
    }
    const double* left = product.left + row * product.row_step;
    for (std::int64_t k = 0; k < product.depth; ++k) {
        const double* right = product.right + k * product.width + column;
#pragma GCC unroll 8
        for (int i = 0; i < rows; ++i) {
            const Batch factor(left[i * product.row_step + k * product.depth_step]);
#pragma GCC unroll 4
            for (int j = 0; j < vectors; ++j) {
                sums[i][j] = xsimd::fma(factor, load<Batch>(right + j * batch_size), sums[i][j]);
            }
        }
    }
    double* const out = product.out + row * product.width + column;
    const std::int64_t width = product.width;
#pragma GCC unroll 8
    for (int i = 0; i < rows; ++i) {
#pragma GCC unroll 4
        for (int j = 0; j < vectors; ++j) {
            store(out + i * width + j * batch_size, sums[i][j]);
        }
    }
}

/// Covers the columns from `column` on with the widest tiles that fit.
template <int rows, int vectors>
void strip(const Product& product, std::int64_t row, std::int64_t column) {
    for (; column + vectors * batch_size <= product.width; column += vectors * batch_size) {
        tile<rows, vectors>(product, row, column);
    }
    if constexpr (vectors > 1) {
        strip<rows, vectors / 2>(product, row, column);
    }
}

template <int rows> void strips(const Product& product, std::int64_t row) {
    for (; row + rows <= product.rows; row += rows) {
        strip<rows, tile_vectors>(product, row, 0);
    }
    if constexpr (rows > 1) {
        strips<rows / 2>(product, row);
    }
}

} // namespace

void multiply_tiles(const Product& product) { strips<tile_rows>(product, 0); }

} // namespace iterata::exec::ITERATA_ISA
