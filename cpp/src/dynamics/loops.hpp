#pragma once

#include "exec/kernel.hpp"

namespace iterata::dynamics {

using exec::Kernel;
using exec::LaneMask;
using exec::Lanes;
using exec::Loop;
using expr::Expr;
using expr::Op;

/// Hands out the rows of a block's lanes. The state comes first, then the parameters, then these
/// two.
class Rows {
  public:
    explicit Rows(const expr::Model& model)
        : dimension(model.dimension()), tally(model.inputs()), phase(tally + 1), count_(phase + 1) {
    }

    /// The first of `count` new rows.
    int take(Index count = 1);
    [[nodiscard]] int count() const { return count_; }

    int dimension;
    int tally; // stays NaN or infinite once the state has been, even if the state recovers
    int phase; // of the kicks

  private:
    int count_;
};

/// The rows from `first` to `first + count - 1`, added to a list.
void append_rows(std::vector<int>& list, int first, int count);

/// A loop that iterates the map, for an analysis to add to. Its first assignments are the state's.
/// Kicks multiply the state by 1 - u 2^-48, u near 1 and irregular, which shakes an orbit off a
/// repelling cycle that rounding has put it on.
Loop iteration(const expr::Model& model, bool kicked);

/// The state after the loop's step.
inline Expr next_state(Loop& loop, int variable) {
    return loop.graph.at(loop.step[variable].value);
}

} // namespace iterata::dynamics
