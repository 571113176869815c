#pragma once

#include "dynamics/cycle.hpp"
#include "dynamics/round.hpp"
#include "iterata/classify.hpp"

#include <optional>

namespace iterata::dynamics {

enum class Next : std::uint8_t { Done, GoOn, StartAgainKicked };

/// Judges each orbit at the end of a round, and writes its verdict into the chart once it has one.
class Judge {
  public:
    Judge(Block& block, const Tangents& tangents, const RoundRows& rows, Index max_period,
          Chart& chart);

    struct Round {
        Index length;
        Index length_before;
        bool last;
    };

    Next judge(int lane, const Round& round);
    void record_departure(int lane);

  private:
    /// What a round says on its own. It counts when the next round says the same.
    enum class Vote : std::uint8_t {
        None,
        Contracting,
        Quasiperiodic,
        AtLeastChaotic,
        Chaotic,
        Hyperchaotic
    };
    enum class Return : std::uint8_t { None, Cycle, Lingering, Stuck };

    [[nodiscard]] double at(int row) const { return block_->lanes[row][lane_]; }
    [[nodiscard]] double size(int i) const {
        return std::max(-at(rows_->min + i), at(rows_->max + i));
    }
    [[nodiscard]] double range(int i) const { return at(rows_->max + i) - at(rows_->min + i); }
    [[nodiscard]] double greatest(int i) const { return at(rows_->tangents.sizes + i); }

    void read_lane();
    Return examine_return(Index lag);
    bool polishes_to_sink();
    [[nodiscard]] bool is_on_cycle() const;
    [[nodiscard]] bool is_closed(double tolerance) const;
    void reduce_to_least_period();
    bool is_sensitive();
    Index exact_return();
    [[nodiscard]] bool round_follows_cycle(double tolerance) const;
    [[nodiscard]] bool is_leaving_cycle() const;

    [[nodiscard]] int spreading_variable() const;
    [[nodiscard]] bool ranges_within(double factor) const;
    [[nodiscard]] bool is_positive(const Exponent& exponent) const;
    [[nodiscard]] Vote vote(bool returned) const;
    [[nodiscard]] std::optional<Regime> conclude(Vote now, Vote before) const;
    void remember(Vote vote);

    Index record(Regime regime);
    void record_cycle();
    void record_round(Regime regime);
    [[nodiscard]] bool has_died(int i, double size_now, double size_before) const;

    Block* block_;
    const Tangents* tangents_;
    const RoundRows* rows_;
    Index max_period_;
    Chart* chart_;
    int d_;
    TracedCycle cycle_;
    int lane_ = 0;
    Round round_{};
    std::vector<Exponent> exponents_;
    std::vector<double> state_;
    std::vector<double> reference_;
    std::vector<double> scales_;
};

} // namespace iterata::dynamics
