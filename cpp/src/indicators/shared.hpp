#pragma once

#include "dynamics/traps.hpp"
#include "iterata/indicators.hpp"

namespace iterata::indicators {

using namespace dynamics;
using dynamics::nan;
using exec::for_each_lane;
using exec::only_lane;

template <class Options> void require_steps(const Options& options, Index least = 1) {
    require_range("transient", options.transient, 0, max_steps);
    require_range("steps", options.steps, least, max_steps);
}

void require_times(const Times& times, Index steps);
/// The checked times, or the default ones if there are none.
Times times_or_default(const Times& times, Index steps);

/// The kernel that iterates the map, with kicks or without, and does what `add` adds.
const Kernel& iterating(const Job& job, const std::string& name, bool kicked,
                        const std::function<void(Loop&)>& add);
/// Takes any number of steps of such a kernel.
void advance(Block& block, const Kernel& kernel, Index steps);

/// A variable, helper or expression, at the state before the loop's step.
Expr observed(Loop& loop, const expr::Model& model, const std::string& expression);
/// How far an angle moves in the loop's step, before it is wrapped.
Expr lifted_move(Loop& loop, const expr::Model& model, int angle);

/// The rows that change when the map is iterated.
std::vector<int> moving_rows(const expr::Model& model);

} // namespace iterata::indicators
