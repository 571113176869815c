#pragma once

// Vector math whose lanes never affect one another. Each function has a usual range, computed in
// vectors, and leaves the rest to the C library lane by lane, which also gives C's special cases.

#include "exec/simd.hpp"
#include "exec/simd/elementary.hpp"

#include <cmath>

namespace iterata::exec::ITERATA_ISA {

using expr::Op;

inline constexpr double harmless = 0.5;

XSIMD_INLINE Mask within(const Batch& x, double low, double high) { return x >= low && x <= high; }
XSIMD_INLINE Mask moderate(const Batch& x) { return within(xsimd::abs(x), 1e-100, 1e100); }

template <Op op> XSIMD_INLINE Mask is_usual(const Batch& a, const Batch& b) {
    const Batch size = xsimd::abs(a);
    if constexpr (op == Op::Sin) {
        return size <= 1e6;
    } else if constexpr (op == Op::Exp || op == Op::Expm1 || op == Op::Sinh || op == Op::Cosh) {
        return size <= 700;
    } else if constexpr (op == Op::Log || op == Op::Log2 || op == Op::Log10) {
        return within(a, 1e-300, 1e300);
    } else if constexpr (op == Op::Log1p) {
        return a > -1 && a <= 1e300;
    } else if constexpr (op == Op::Asin || op == Op::Acos || op == Op::Atanh) {
        return size < 1;
    } else if constexpr (op == Op::Acosh) {
        return within(a, 1, 1e100);
    } else if constexpr (op == Op::Erf) {
        return Mask(false); // xsimd's is up to 65 ulp off
    } else if constexpr (op == Op::Cbrt) {
        return moderate(a);
    } else if constexpr (op == Op::Atan2) {
        return moderate(a) && moderate(b);
    } else if constexpr (op == Op::Mod) {
        return Mask(has_fma) && within(b, 1e-100, 1e100) && size <= b * 0x1p50 &&
               (size >= 1e-200 || a == 0);
    } else if constexpr (op == Op::Pow) {
        const Batch span = (xsimd::abs(exponent_of(a)) + 1) * xsimd::abs(b);
        return Mask(has_fma) && within(a, 1e-300, 1e300) && span <= 1000 && xsimd::abs(b) <= 64;
    } else {
        return size <= 1e100;
    }
}

// The functions that xsimd and the C library both have, under one name.
// clang-format off
#define ITERATA_PLAIN_FUNCTIONS(DO) \
    DO(Log1p, log1p) DO(Log2, log2) DO(Log10, log10) DO(Cbrt, cbrt) DO(Asin, asin) DO(Acos, acos) \
    DO(Sinh, sinh) DO(Cosh, cosh) DO(Tanh, tanh) DO(Asinh, asinh) DO(Acosh, acosh) DO(Atanh, atanh)
#define ITERATA_IN_VECTORS(Name, name) if constexpr (op == Op::Name) { return xsimd::name(a); }
#define ITERATA_ALONE(Name, name) case Op::Name: return std::name(a);
// clang-format on

template <Op op> XSIMD_INLINE Batch in_vectors(const Batch& a, const Batch& b) {
    ITERATA_PLAIN_FUNCTIONS(ITERATA_IN_VECTORS)
    if constexpr (op == Op::Exp || op == Op::Expm1) {
        return elementary::exp<op == Op::Expm1>(a);
    } else if constexpr (op == Op::Log) {
        return elementary::log(a);
    } else if constexpr (op == Op::Atan) {
        return elementary::atan(a);
    } else if constexpr (op == Op::Pow) {
        return elementary::pow(a, b);
    } else if constexpr (op == Op::Mod) {
        return elementary::mod(a, b);
    } else if constexpr (op == Op::Atan2) {
        return xsimd::atan2(a, b);
    }
    return a;
}

inline double alone(Op op, double a, double b) {
    switch (op) {
        ITERATA_PLAIN_FUNCTIONS(ITERATA_ALONE)
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Atan: return std::atan(a);
    case Op::Expm1: return std::expm1(a);
    case Op::Log: return std::log(a);
    case Op::Erf: return std::erf(a);
    case Op::Exp: return std::exp(a);
    case Op::Pow: return std::pow(a, b);
    case Op::Atan2: return std::atan2(a, b);
    default: break;
    }
    const double remainder = std::fmod(a, b);
    if (remainder == 0) {
        return std::copysign(0.0, b);
    }
    return (remainder < 0) == (b < 0) ? remainder : remainder + b;
}

template <Op op> XSIMD_INLINE elementary::Wave evaluate(const Batch& a, const Batch& b) {
    if constexpr (op == Op::Sin) {
        return elementary::sincos(a);
    } else {
        return {in_vectors<op>(a, b), a};
    }
}

template <Op op>
[[gnu::noinline]] void evaluate_mixed(const double* a, const double* b, double* out,
                                      double* cosine) {
    double xs[batch_size];
    double ys[batch_size];
    const Batch x = load<Batch>(a);
    const Batch y = expr::arity(op) == 2 ? load<Batch>(b) : x;
    store(xs, x); // `out` may be `a`
    store(ys, y);
    const Mask usual = is_usual<op>(x, y);
    const Batch stand_in(op == Op::Acosh ? 1 + harmless : harmless);
    const auto result =
        evaluate<op>(xsimd::select(usual, x, stand_in), xsimd::select(usual, y, stand_in));
    store(out, xsimd::select(usual, result.sine, x));
    if constexpr (op == Op::Sin) {
        store(cosine, xsimd::select(usual, result.cosine, x));
    }
    // Lanes that have escaped are parked on NaN, and must cost nothing.
    const Mask parked = op == Op::Pow ? xsimd::isnan(x) && y != 0 : xsimd::isnan(x);
    for (auto apart = (~(usual || parked)).mask(); apart != 0; apart &= apart - 1) {
        const int lane = __builtin_ctzll(apart);
        out[lane] = alone(op, xs[lane], ys[lane]);
        if constexpr (op == Op::Sin) {
            cosine[lane] = alone(Op::Cos, xs[lane], 0);
        }
    }
}

template <Op op>
void on_lanes(const double* a, const double* b, double* out, double* cosine, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += batch_size) {
        const Batch x = load<Batch>(a + i);
        const Batch y = expr::arity(op) == 2 ? load<Batch>(b + i) : x;
        if (!xsimd::all(is_usual<op>(x, y))) [[unlikely]] {
            // An array that this function does not use may be null.
            evaluate_mixed<op>(a + i, expr::arity(op) == 2 ? b + i : b, out + i,
                               op == Op::Sin ? cosine + i : cosine);
            continue;
        }
        const auto result = evaluate<op>(x, y);
        store(out + i, result.sine);
        if constexpr (op == Op::Sin) {
            store(cosine + i, result.cosine);
        }
    }
}

template <Op op> MathPair on_one(double a, double b) {
    const Batch x(a);
    const Batch y(b);
    if (!xsimd::all(is_usual<op>(x, y))) [[unlikely]] {
        return {alone(op, a, b), op == Op::Sin ? alone(Op::Cos, a, b) : 0};
    }
    const auto result = evaluate<op>(x, y);
    return {result.sine.first(), result.cosine.first()};
}

struct MathTables {
    MathFunction lanes[expr::op_count];
    SingleMathFunction single[expr::op_count];
};

template <int code = static_cast<int>(Op::Mod)> consteval MathTables math_tables() {
    if constexpr (code == expr::op_count) {
        return {};
    } else {
        MathTables tables = math_tables<code + 1>();
        if constexpr (constexpr auto op = static_cast<Op>(code); op != Op::Cos) {
            tables.lanes[code] = on_lanes<op>;
            tables.single[code] = on_one<op>;
        }
        return tables;
    }
}

inline constexpr MathTables math = math_tables();

} // namespace iterata::exec::ITERATA_ISA
