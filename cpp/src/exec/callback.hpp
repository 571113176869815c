#pragma once

#include "exec/instruction.hpp"
#include "exec/lanes.hpp"
#include "expr/model.hpp"

namespace iterata::exec {

/// Carries out a Call instruction: asks the model's callback about each of the first lanes in turn.
void run_callback(const expr::Model& model, const Instruction& call, Lanes& lanes, int count,
                  double* workspace);

/// How many numbers of workspace that takes.
int callback_workspace(const expr::Model& model, const Instruction& call);

} // namespace iterata::exec
