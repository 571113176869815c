#pragma once

#include <cstdint>

namespace iterata::expr {

/// Every value is a double. A comparison gives 1 or 0.
enum class Op : std::uint8_t {
    // Leaves.
    Constant,
    Input,   // a row of the lanes: a variable, a parameter or an accumulator
    Unknown, // the variable that a root solves for
    Opaque,  // one output of the map's callback: the next state, the Jacobian by rows, the borders
    // Arithmetic, exact or correctly rounded on every CPU.
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Round, // half to even
    Min,   // b if b < a else a, as Python's
    Max,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    And,
    Or,
    Select,   // b if a else c
    Root,     // the first zero of a, a function of an Unknown, from b to c
    Exponent, // floor(log2 |a|), read from the bits: -1023 for 0, 1024 for inf and NaN
    Unscale,  // 2^-Exponent(a)
    // Instructions that only lowered programs hold.
    Copy,
    Record,
    Call,
    // Calls of the vector math.
    Mod,
    Pow,
    Atan2,
    Sin, // as an instruction, gives the cosine too
    Cos,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Cbrt,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Erf,
};

inline constexpr int op_count = static_cast<int>(Op::Erf) + 1;

constexpr bool is_math(Op op) { return op >= Op::Mod; }
constexpr bool is_boolean(Op op) { return op >= Op::Less && op <= Op::Or; }

constexpr int arity(Op op) {
    if (op <= Op::Opaque || op == Op::Call) {
        return 0;
    }
    if (op == Op::Select || op == Op::Root) {
        return 3;
    }
    const bool binary =
        op <= Op::Divide || (op >= Op::Min && op <= Op::Or) || (op >= Op::Mod && op <= Op::Atan2);
    return binary ? 2 : 1;
}

} // namespace iterata::expr
