#pragma once

#include "dynamics/block.hpp"
#include "dynamics/tangent_loops.hpp"

namespace iterata::dynamics {

struct Exponent {
    double value;
    double error;
    double smoothed; // with the middle of the run weighted most, which removes a bounded wobble
};

/// Entry i of the j-th vector that every run starts from: irregular, and off every axis.
double seed_entry(int i, int j, int dimension);

/// Carries tangents along a block's orbits and measures their growth.
///
/// They run free for a block of steps. A lane in which that was unsafe does the chunk over in a
/// lower gear, with shorter blocks. Each lane chooses by its own history, so neighbours never
/// matter.
class Tangents {
  public:
    Tangents(Block& block, const TangentRows& rows);

    /// Makes fresh tangents, sizing up the variables by a look ahead.
    void seed();
    /// Notes the present sizes of the variables; the first call of a point passes `first`.
    void note_sizes(bool first);
    /// Starts the measurements from nothing. Tangents keep their directions, but are stirred
    /// so that whatever has been annihilated can grow again.
    void restart();
    /// Takes steps of a kernel to which `add_tangents` has added.
    void advance(const Kernel& kernel, Index steps);
    /// Adds up the growth since the last call, and ends a batch of that length if it is not 0.
    void measure(Index batch_length, double emphasis = 0);
    /// A lane's exponents since the restart, largest first.
    void read(int lane, std::span<Exponent> exponents) const;

  private:
    static constexpr int most_gears = 4;

    void stir(int k);
    LaneMask rebalance();
    void rebalance_frames();
    void shift_up();
    void advance_chunk(const Kernel& kernel, Index steps);
    void attempt(const Kernel& kernel, Index steps, int gear, LaneMask wanted);
    void factorise(int steps, LaneMask wanted);
    void note_annihilated(LaneMask lanes);

    Block* block_;
    Lanes& lanes_;
    TangentRows rows_;
    const Kernel* measurement_;
    std::span<const int> gears_;                // block lengths, longest first
    std::array<LaneMask, most_gears> avoids_{}; // the lanes that skip each gear
    const Kernel* kernel_ = nullptr;            // the one that `changing_` is for
    std::vector<int> changing_;
    std::unique_ptr<Lanes> kept_;
    std::span<const exec::MatrixPlace> pattern_;
    std::unique_ptr<Lanes> jacobians_;
    std::unique_ptr<Lanes> workspace_;
    Index chunks_ = 0;
    Index steps_ = 0;
    Index measured_ = 0;
    int batches_ = 0;
    double emphasis_ = 0;
};

} // namespace iterata::dynamics
