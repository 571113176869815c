#pragma once

// Matrix products at the CPU's full width, where Eigen is built for the baseline only. As in
// simd.hpp, only plain data crosses into the files that are compiled for each instruction set.

#include <cstdint>

namespace iterata::exec {

inline constexpr std::int64_t widest_vector = 8;

/// `out = start + left * right`. Rows of `right` and `out` are `width` apart. Each sum is taken in
/// order, so a row's result does not depend on the other rows.
struct Product {
    std::int64_t rows;
    std::int64_t depth;
    std::int64_t width; // a multiple of widest_vector
    const double* left;
    std::int64_t row_step; // in `left`; swapping the two steps transposes it
    std::int64_t depth_step;
    const double* right;
    const double* start;     // null for zeros; may be `out`
    std::int64_t start_step; // between its rows; 0 repeats one row
    double* out;
};

/// With the instruction set of simd().
void multiply(const Product& product);

namespace baseline {
void multiply_tiles(const Product& product);
}
namespace avx2 {
void multiply_tiles(const Product& product);
}
namespace avx512 {
void multiply_tiles(const Product& product);
}

} // namespace iterata::exec
