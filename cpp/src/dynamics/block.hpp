#pragma once

#include "dynamics/job.hpp"

#include <array>

namespace iterata::dynamics {

/// How an orbit ended.
struct Departure {
    Index step = -1;
    int variable = -1;
    bool undefined = false;
};

/// The orbits that one worker advances together, one to a lane. It notices those that escape,
/// finds the very step, and parks them on NaN.
class Block {
  public:
    Block(const Job& job, exec::Worker& worker);

    /// Loads the next points of the job; false once there are none. Progress is credited as they
    /// take their `steps`.
    bool load_next(Index steps, bool kicked = false);
    /// Starts on lanes that the caller has filled.
    void begin(int count, Index step, bool kicked);

    /// Takes plain steps.
    void iterate(Index steps);
    /// Takes steps of a kernel that iterates the map, at most `longest_chunk` of them.
    void advance(const Kernel& kernel, Index steps, double* record = nullptr);
    /// The most steps to take between looks for escapes and interrupts. It depends on the map
    /// alone, and so then do the results.
    static Index longest_chunk(double cost, Index most);

    // The parts of `advance`, for work that may have to be done over.
    void checkpoint(std::span<const int> rows) { saved_.copy_from(lanes, rows); }
    void restore(std::span<const int> rows) { lanes.copy_from(saved_, rows); }
    void run(const Kernel& kernel, exec::Run run);
    void commit(Index steps);

    void store_escapes(Escapes& escapes) const;

    [[nodiscard]] const Job& job() const { return *job_; }
    [[nodiscard]] exec::Worker& worker() const { return *worker_; }
    [[nodiscard]] const Lanes& saved() const { return saved_; }
    [[nodiscard]] int count() const { return count_; }
    [[nodiscard]] LaneMask live() const { return live_; }
    [[nodiscard]] LaneMask departed() const { return exec::first_lanes(count_) & ~live_; }
    [[nodiscard]] Index step() const { return step_; }
    [[nodiscard]] bool kicked() const { return kicked_; }
    [[nodiscard]] Index point(int lane) const { return points_[lane]; }
    [[nodiscard]] const Departure& departure(int lane) const { return departures_[lane]; }

    Lanes lanes;

  private:
    void replay(LaneMask suspects, Index steps);
    void depart(int lane, Index steps_survived);
    [[nodiscard]] bool overflows(int lane) const;

    const Job* job_;
    exec::Worker* worker_;
    Rows rows_;
    Lanes saved_;
    std::unique_ptr<Lanes> replayed_;      // made at the first escape
    std::array<const Kernel*, 2> plain_{}; // without and with kicks
    std::array<const Kernel*, 2> watched_{};
    std::array<Index, exec::max_width> points_{};
    std::array<Departure, exec::max_width> departures_{};
    int count_ = 0;
    LaneMask live_ = 0;
    Index step_ = 0;
    bool kicked_ = false;
    Index position_ = 0; // of the next points along their chains
    double share_a_step_ = 0;
    Index steps_due_ = 0;
};

} // namespace iterata::dynamics
