#pragma once

// The host-parasitoid operator on arrays, compiled once for each instruction set: `simd().hpm32`.

#include <cstdint>

namespace iterata::exec {

/// The lanes in the widest vector of floats. Every count is a multiple of it.
inline constexpr int hpm_grain = 16;

template <class T> struct HpmLoops {
    /// From h, p, sigma1 and sigma2 to the next h and p.
    void (*forward)(const T* const* in, T* const* out, std::int64_t count);
    /// From those four and the gradients of the two results, to the gradients of the four. A
    /// sigma's is not stored if its pointer is null; `sums` gets the total of each sigma's.
    void (*backward)(const T* const* in, T* const* out, std::int64_t count, double* sums);
};

} // namespace iterata::exec
