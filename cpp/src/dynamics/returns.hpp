#pragma once

#include "dynamics/cycle.hpp"
#include "dynamics/evidence.hpp"

namespace iterata::dynamics {

/// What it means that an orbit came back near where it was.
enum class Return : std::uint8_t {
    None,
    Cycle,
    Lingering, // near a repelling cycle, which it may yet leave
    Stuck,     // on a repelling cycle
};

/// Follows up a round's return on that one orbit, to see whether it has reached a cycle.
class ReturnExaminer {
  public:
    explicit ReturnExaminer(const Evidence& round);

    /// For a first return after `lag` steps. If it gives Cycle, `cycle` is that, at its least
    /// period.
    Return examine(Index lag);
    bool is_sensitive();
    TracedCycle& cycle() { return cycle_; }

  private:
    void take_up_lane();
    Return examine_return(Index lag);
    bool polishes_to_sink();
    [[nodiscard]] bool is_on_cycle() const;
    [[nodiscard]] bool is_closed(double tolerance) const;
    void reduce_to_least_period();
    Index exact_return();
    [[nodiscard]] bool round_follows_cycle(double tolerance) const;
    [[nodiscard]] bool is_leaving_cycle() const;

    const Evidence* round_;
    int d_;
    TracedCycle cycle_;
    std::vector<double> scales_;
};

} // namespace iterata::dynamics
