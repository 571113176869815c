#pragma once

// Rounding can drop an orbit exactly onto a repelling cycle, as it does every orbit of the doubling
// map. Such orbits are followed again with kicks.

#include "dynamics/block.hpp"

#include <optional>

namespace iterata::dynamics {

/// Looks for short cycles under the first `count` lanes of some states, which it leaves alone.
class Traps {
  public:
    Traps(const Job& job, exec::Worker& worker) : job_(&job), worker_(&worker) {}

    /// Those of the lanes whose orbits, `after` so many steps, repeat exactly.
    LaneMask repeating(const Lanes& states, int count, LaneMask lanes, Index after = 0);
    /// Those that repeat, and repel.
    LaneMask repelling(const Lanes& states, int count, LaneMask lanes, Index after = 0);

  private:
    Lanes& copy_of(const Lanes& states);
    void run(const Kernel& kernel, const exec::Run& run);

    const Job* job_;
    exec::Worker* worker_;
    std::unique_ptr<Lanes> copy_;
};

using PointIndices = std::span<const Index>;
/// Follows a block's orbits and stores what it finds under their points. It returns the lanes whose
/// tangents grew, if it has tangents.
using Measure = std::function<std::optional<LaneMask>(PointIndices)>;
/// Makes the measure for a block, whose kernels must kick if it is `kicked`.
using MakeMeasure = std::function<Measure(Block&)>;

/// Measures a block's orbits, and once more with kicks those that fall onto a repelling cycle.
class Shaker {
  public:
    Shaker(Block& block, const MakeMeasure& make);

    /// Returns the lanes that fell even so, or escaped when kicked. They keep their first values.
    LaneMask measure(PointIndices points);

  private:
    LaneMask caught(const Block& block, std::optional<LaneMask> expanding);
    LaneMask again(PointIndices points, LaneMask lanes, bool kicked);

    Block* block_;
    const MakeMeasure* make_;
    Measure measure_;
    Lanes starts_;
    Traps traps_;
};

/// Measures every point of the job, each of which takes that many steps, and notes how it ended.
void follow_orbits(Job& job, Index steps, Escapes& escapes, Column<bool>& trapped,
                   const MakeMeasure& make);

} // namespace iterata::dynamics
