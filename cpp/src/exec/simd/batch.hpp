#pragma once

#include <xsimd/xsimd.hpp>

#include <cstdint>
#include <type_traits>

// ITERATA_ISA names the namespace, so that no function is shared between instruction sets.
namespace iterata::exec::ITERATA_ISA {

using Batch = xsimd::batch<double>;
using Mask = xsimd::batch_bool<double>;
inline constexpr int batch_size = Batch::size;

#if defined(__FMA__) || defined(__aarch64__)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

// Code for one lane and for vectors of lanes is written once, on T = double or Batch.
template <class T> inline constexpr int lanes_in = std::is_same_v<T, double> ? 1 : batch_size;

template <class T> T load(const double* source) {
    if constexpr (lanes_in<T> == 1) {
        return *source;
    } else {
        return T::load_unaligned(source);
    }
}
inline void store(double* target, double value) { *target = value; }
inline void store(double* target, const Batch& value) { value.store_unaligned(target); }

template <class T> auto bits_of(const T& x) { return xsimd::bitwise_cast<std::uint64_t>(x); }
template <class Bits> auto from_bits(const Bits& bits) { return xsimd::bitwise_cast<double>(bits); }

inline constexpr std::uint64_t exponent_field = 0x7FFULL << 52U;

template <class T> T exponent_of(const T& x) {
    // The field, placed at the low end of 2^52, converts to a double by a subtraction.
    constexpr std::uint64_t two_to_52 = 0x433ULL << 52U;
    return from_bits(((bits_of(x) & exponent_field) >> 52) | two_to_52) - (0x1p52 + 1023);
}

template <class T> T unscale_of(const T& x) {
    return from_bits((std::uint64_t{0x7FE} << 52U) - (bits_of(x) & exponent_field));
}

} // namespace iterata::exec::ITERATA_ISA
