#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace iterata::dynamics {

/// The power of 256 that brings a size near the greatest, so like variables are left as they are.
inline double weight_for(double size, double greatest) {
    const auto exponent = [](double value) {
        return static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52U);
    };
    const int gap = size == 0 ? 0 : exponent(greatest) - exponent(size);
    return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + std::min(gap / 8 * 8, 400))
                                 << 52U);
}

} // namespace iterata::dynamics
