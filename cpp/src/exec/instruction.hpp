#pragma once

#include "expr/op.hpp"

namespace iterata::exec {

/// `out = op(a, b, c)` on rows of the lanes; negative rows are scratch. Exceptions: Constant takes
/// `constants[a]`; Sin puts the cosine in row `c`; Record copies `a` to row `out` of this step's
/// record; Call fills the rows from `out` with the callback's next state (a = 0) or Jacobian (1).
struct Instruction {
    expr::Op op = expr::Op::Copy;
    int out = 0;
    int a = 0;
    int b = 0;
    int c = 0;
};

} // namespace iterata::exec
