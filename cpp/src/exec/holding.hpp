#pragma once

#include "exec/program.hpp"

namespace iterata::exec {

/// Marks the operands that the interpreter still holds in registers, and the results that it
/// therefore need not store.
void mark_held_values(Program& program);

} // namespace iterata::exec
