#pragma once

#include "expr/op.hpp"

namespace iterata::exec {

/// The operand that is the result of the instruction before, which the interpreter still holds.
enum class Held : std::uint8_t { None, A, B };

/// `out = op(a, b, c)` on rows of the lanes; negative rows are scratch. The exceptions:
/// - Constant takes `constants[a]`.
/// - Sin puts the cosine in row `c`.
/// - Record copies `a` to row `out` of this step's record.
/// - Call fills `b` rows from `out` with the callback's next state (a = 0), Jacobian (1) or borders
/// (2).
/// - Root solves the program's equation `b`, whose arguments are the rows from `a` on.
struct Instruction {
    expr::Op op = expr::Op::Copy;
    int out = 0;
    int a = 0;
    int b = 0;
    int c = 0;
    Held held = Held::None;
    bool stored = true; // false if nothing reads the result from its row
};

} // namespace iterata::exec
