#pragma once

// The functions for which xsimd's own will not do. Each is valid on the range that math.hpp gives
// it. The polynomials are Chebyshev fits, evaluated in pairs so that one long orbit waits less on
// them.

#include "exec/simd/batch.hpp"

#include <numbers>

namespace iterata::exec::ITERATA_ISA::elementary {

using xsimd::fma;
using xsimd::fms;
using xsimd::fnma;

// Adding this rounds to a whole number, which then stands in the low bits.
inline constexpr double rounder = 0x1.8p52;
inline constexpr double ln2_high = 0x1.62e42fefa2p-1; // 40 bits, so that its multiples are exact
inline constexpr double ln2_low = 0x1.9ef35793c7673p-41;

XSIMD_INLINE Batch line(const Batch& x, double c0, double c1) {
    return fma(x, Batch(c1), Batch(c0));
}

struct Wave {
    Batch sine;
    Batch cosine;
};

/// xsimd picks its reduction by looking at all lanes, so a lane's last bit depends on its
/// neighbours.
XSIMD_INLINE Wave sincos(const Batch& x) {
    const Batch shifted = line(x, rounder, 2 * std::numbers::inv_pi);
    const Batch quarters = shifted - rounder;
    Batch r = fnma(quarters, Batch(0x1.921fb544p+0), x);
    r = fnma(quarters, Batch(0x1.0b4611a6p-34), r);
    r = fnma(quarters, Batch(0x1.3198a2e037073p-69), r);

    const Batch z = r * r;
    const Batch z2 = z * z;
    const Batch odd = fma(fma(line(z, -2.5051127944014188e-08, 1.5917848524808262e-10), z2,
                              line(z, -0.00019841269836722418, 2.755731608381636e-06)),
                          z2, line(z, -0.16666666666666666, 0.008333333333330925));
    const Batch even = fma(fma(line(z, 2.0876143827993133e-09, -1.1382456778061306e-11), z2,
                               line(z, 2.480158729874307e-05, -2.7557317260008837e-07)),
                           z2, line(z, 0.041666666666666664, -0.0013888888888887382));
    const Batch sine = fma(r * z, odd, r);
    const Batch cosine = fma(z2, even, line(z, 1, -0.5));

    constexpr std::uint64_t one = 1;
    const auto quadrant = bits_of(shifted);
    const Mask unswapped = xsimd::batch_bool_cast<double>((quadrant & one) == std::uint64_t{0});
    return {xsimd::select(unswapped, sine, cosine) ^ from_bits((quadrant >> 1) << 63),
            xsimd::select(unswapped, cosine, sine) ^ from_bits(((quadrant + one) >> 1) << 63)};
}

/// e^r 2^n, or that less one, for |r| <= ln(2)/2, with n as `n + rounder`.
template <bool less_one = false>
XSIMD_INLINE Batch scaled_exp(const Batch& r, const Batch& shifted) {
    const Batch r2 = r * r;
    const Batch r4 = r2 * r2;
    const Batch low = fma(line(r, 0.041666666666623824, 0.008333333333330039), r2,
                          line(r, 0.5000000000000001, 0.16666666666666669));
    const Batch middle = fma(line(r, 2.4801521057868204e-05, 2.7557268276905696e-06), r2,
                             line(r, 0.0013888888917367081, 0.00019841269863171557));
    const Batch high = line(r, 2.7620201591031547e-07, 2.5100472505694996e-08);

    const Batch scale = from_bits((bits_of(shifted) + std::uint64_t{1023}) << 52);
    const Batch square = scale * r2;
    const Batch head = fma(square, low, fma(scale, r, less_one ? scale - 1 : scale));
    return fma(square * r4, fma(high, r4, middle), head);
}

/// xsimd's divides, which halves the speed of one long orbit.
template <bool less_one> XSIMD_INLINE Batch exp(const Batch& x) {
    const Batch shifted = line(x, rounder, std::numbers::log2e);
    const Batch n = shifted - rounder;
    return scaled_exp<less_one>(fnma(n, Batch(ln2_low), fnma(n, Batch(ln2_high), x)), shifted);
}

/// xsimd's divides three times, and this once.
XSIMD_INLINE Batch atan(const Batch& x) {
    // Turns the angle back by 0, 1 or 2 eighths of a circle.
    const Batch size = xsimd::abs(x);
    const Mask low = size <= std::numbers::sqrt2 - 1;
    const Mask high = size > std::numbers::sqrt2 + 1;
    const Batch one = Batch(1) | xsimd::bitofsign(x);
    const Batch t = xsimd::select(low, x, xsimd::select(high, -one, x - one)) /
                    xsimd::select(low, Batch(1), xsimd::select(high, size, size + 1));
    const Batch eighths = xsimd::select(low, Batch(0), xsimd::select(high, 2 * one, one));
    const Batch z = t * t;
    const Batch z2 = z * z;
    const Batch z4 = z2 * z2;
    const Batch first = fma(line(z, -0.14285714285659326, 0.11111111105106705), z2,
                            line(z, -0.3333333333333333, 0.199999999999998));
    const Batch second = fma(line(z, -0.06666423628069258, 0.058789145444006215), z2,
                             line(z, -0.09090908751076636, 0.0769229630497447));
    const Batch third = fma(line(z, -0.034558092551413795, 0.01627194475162406), z2,
                            line(z, -0.052303478730160745, 0.04551108126325172));
    const Batch turned =
        fma(eighths, Batch(std::numbers::pi / 4), fma(eighths, Batch(3.061616997868383e-17), t));
    const Batch cube = t * z;
    return fma(cube * z4, fma(third, z4, second), fma(cube, first, turned));
}

/// log x = k ln 2 + high + low
struct Logarithm {
    Batch k;
    Batch high;
    Batch low;
};

XSIMD_INLINE Logarithm split_log(const Batch& x) {
    // Adding the bits of 1 less those of sqrt(1/2) carries into the exponent at sqrt(2).
    const Batch centred =
        from_bits(bits_of(x) + std::uint64_t{0x3FF0000000000000 - 0x3FE6A09E667F3BCD});
    const Batch k = exponent_of(centred);
    const Batch unscale = unscale_of(centred);
    const Batch f = fms(x, unscale, Batch(1)); // exact, with x = 2^k (1 + f)

    // log(1 + f) = 2 atanh(s), s = f / (2 + f)
    const Batch inverse = 1 / fma(x, unscale, Batch(1));
    const Batch s = f * inverse;
    const Batch s_low = fnma(s, f, fnma(s, Batch(2), f)) * inverse;
    const Batch z = s * s;
    const Batch z2 = z * z;
    const Batch tail = fma(fma(line(z, 0.1326850331279476, 0.13089445145246312), z2,
                               line(z, 0.181817954545265, 0.15386249788196105)),
                           z2 * z2,
                           fma(line(z, 0.28571428570795937, 0.2222222239345263), z2,
                               line(z, 0.6666666666666666, 0.4000000000000089)));
    return {k, 2 * s, fma(s * z, tail, 2 * fma(s_low, z, s_low))};
}

XSIMD_INLINE Batch log(const Batch& x) {
    const auto [k, high, low] = split_log(x);
    return fma(k, Batch(ln2_high), high + fma(k, Batch(ln2_low), low));
}

/// xsimd's is exp(y log x), which loses |y log x| ulp and gives 2^3 < 8. Here log x has two words.
XSIMD_INLINE Batch pow(const Batch& x, const Batch& y) {
    const auto [k, log_high, log_low] = split_log(x);
    // y log x, less a whole multiple n of ln 2
    const Batch twos = y * k;
    const Batch rest = y * log_high;
    const Batch rest_low = fma(y, log_low, fms(y, log_high, rest));
    const Batch shifted = fma(rest + rest_low, Batch(std::numbers::log2e), twos) + rounder;
    const Batch left = twos - (shifted - rounder);
    const Batch small =
        fma(fms(y, k, twos), Batch(std::numbers::ln2), fma(left, Batch(ln2_low), rest_low));
    return scaled_exp(fma(left, Batch(ln2_high), rest) + small, shifted);
}

/// Python's remainder, bit for bit, for b > 0.
XSIMD_INLINE Batch mod(const Batch& a, const Batch& b) {
    const Batch remainder = fnma(xsimd::floor(a / b), b, a);
    return xsimd::select(remainder < 0, remainder + b, remainder); // the quotient was rounded up
}

} // namespace iterata::exec::ITERATA_ISA::elementary
