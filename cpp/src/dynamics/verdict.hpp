#pragma once

#include "dynamics/returns.hpp"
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

    void read_lane(int lane);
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

    const Tangents* tangents_;
    const RoundRows* rows_;
    Index max_period_;
    Chart* chart_;
    int d_;
    Round round_{};
    Evidence seen_;
    ReturnExaminer returns_;
};

} // namespace iterata::dynamics
