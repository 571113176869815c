#pragma once

#include "exec/lanes.hpp"
#include "expr/model.hpp"

namespace iterata::exec {

/// Carries out the Call instruction: asks the model's callback about each lane in turn.
struct CallbackLanes {
    const expr::Model* model;
    const Lanes* lanes;
    int count;

    /// Fills the rows from `out` with the next state (part 0) or the Jacobian (part 1).
    static void call(const void* self, int part, double* out);
};

} // namespace iterata::exec
