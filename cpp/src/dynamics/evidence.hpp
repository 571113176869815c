#pragma once

#include "dynamics/round.hpp"

namespace iterata::dynamics {

/// A change of a range or a size, from one round to the next, that is no accident.
inline constexpr double marked_change = 1.5;
/// Growth over a round, in natural logs, that shear alone cannot give.
inline constexpr double clear_growth = 20;

/// What one round showed of the orbit in one lane.
struct Evidence {
    Evidence(Block& block, const RoundRows& rows)
        : block(&block), rows(&rows), d(rows.dimension), exponents(rows.tangents.count), state(d),
          reference(d) {}

    [[nodiscard]] double& at(int row) const { return block->lanes[row][lane]; }
    [[nodiscard]] double min(int i) const { return at(rows->min + i); }
    [[nodiscard]] double max(int i) const { return at(rows->max + i); }
    [[nodiscard]] double size(int i) const { return std::max(-min(i), max(i)); }
    [[nodiscard]] double range(int i) const { return max(i) - min(i); }
    [[nodiscard]] double& greatest(int i) const { return at(rows->tangents.sizes + i); }
    [[nodiscard]] double steps() const { return static_cast<double>(length); }

    Block* block;
    const RoundRows* rows;
    int d;
    int lane = 0;
    Index length = 0;
    std::vector<Exponent> exponents;
    std::vector<double> state;     // at the end of the round
    std::vector<double> reference; // at its start
};

} // namespace iterata::dynamics
