#pragma once

#include "iterata/execution.hpp"

#include <Eigen/Core>

#include <array>
#include <bit>
#include <span>

namespace iterata::optimize {

/// Blackman and Vigna's xoshiro256++, with our own distributions: those of <random> differ from
/// one standard library to the next.
class Random {
  public:
    explicit Random(std::uint64_t seed);

    std::uint64_t bits() {
        auto& [a, b, c, d] = state_;
        const std::uint64_t result = std::rotl(a + d, 23) + a;
        const std::uint64_t shifted = b << 17U;
        c ^= a;
        d ^= b;
        b ^= c;
        a ^= d;
        c ^= shifted;
        d = std::rotl(d, 45);
        return result;
    }

    /// In [0, 1).
    double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
    /// From 0 to `count - 1`.
    Index below(Index count) { return static_cast<Index>(uniform() * static_cast<double>(count)); }
    double normal();
    /// An index, with a chance in proportion to its weight.
    Index roulette(const Eigen::VectorXd& weights);

    void fill_bits(std::span<std::uint16_t> values);
    void fill_uniform(Eigen::Ref<Eigen::MatrixXd> values);
    Eigen::MatrixXd uniform(Index rows, Index columns);
    Eigen::MatrixXd normal(Index rows, Index columns);

  private:
    std::array<std::uint64_t, 4> state_{};
    double spare_normal_ = 0;
    bool has_spare_ = false;
};

} // namespace iterata::optimize
