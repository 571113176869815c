#pragma once

#include "indicators/shared.hpp"

namespace iterata::indicators {

/// The bounds and holes of `escape_times`, as kernels. Their edges are rows, so that one kernel
/// serves any values of them.
class Region {
  public:
    Region(const Job& job, const EscapeOptions& options);

    /// Steps the orbits that are inside and have steps left, and holds the others still.
    [[nodiscard]] const Kernel& stepping(bool kicked) const;
    /// Fills `exit` and `done`.
    [[nodiscard]] const Kernel& judging() const;
    void set_edges(Lanes& lanes) const;

    Rows rows;
    int taken = rows.take(); // negative in the transient
    int exit = rows.take();
    int done = rows.take();

  private:
    struct Side {
        std::string expression;
        Interval range;
        int row;      // of its lower edge; the upper follows
        int variable; // -1 for any other expression
        bool arc;     // of an angle, so that it may cross the wrap
    };
    using Sides = std::vector<Side>;

    Sides sides_of(const Box& box, const std::string& keyword);
    [[nodiscard]] Expr value(Loop& loop, const Side& side) const;
    [[nodiscard]] Expr within(Loop& loop, const Sides& sides) const;
    [[nodiscard]] Expr finite(Loop& loop) const;
    [[nodiscard]] Expr going(Loop& loop) const;
    [[nodiscard]] Expr exit_of(Loop& loop) const;

    const Job* job_;
    Index steps_;
    bool transient_;
    int limit_ = rows.take();
    std::string name_;
    Sides bounds_;
    std::vector<Sides> holes_;
};

} // namespace iterata::indicators
