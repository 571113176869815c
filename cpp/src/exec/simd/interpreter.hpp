#pragma once

#include "exec/simd/math.hpp"

namespace iterata::exec::ITERATA_ISA {

/// Runs each instruction over all the lanes, so that decoding it is paid once for up to 64 orbits.
template <class T> class Interpreter {
  public:
    explicit Interpreter(const Interpretation& job)
        : job_(job), lanes_((job.lanes + lanes_in<T> - 1) / lanes_in<T> * lanes_in<T>) {}

    void run() {
        execute(job_.setup);
        for (std::int64_t done = 0; done < job_.steps;) {
            const std::int64_t end =
                job_.steps - done < job_.block ? job_.steps : done + job_.block;
            for (; done < end; ++done) {
                execute(job_.step);
                job_.record += std::int64_t{job_.recorded} * width();
            }
            execute(job_.block_end);
        }
    }

  private:
    static constexpr bool single = lanes_in<T> == 1;

    [[nodiscard]] std::int64_t width() const { return single ? 1 : job_.width; }
    [[nodiscard]] int lanes() const { return single ? 1 : lanes_; }

    template <class Condition> static T number(const Condition& condition) {
        return xsimd::select(condition, T(1), T(0));
    }

    void execute(const Code& code) {
        for (const Instruction* next = code.begin; next != code.end; ++next) {
            execute(*next);
        }
    }

    XSIMD_INLINE void execute(const Instruction& instruction) {
        double* out = job_.rows + instruction.out * width();
        const double* const a = job_.rows + instruction.a * width();
        const double* const b = job_.rows + instruction.b * width();
        double* const c = job_.rows + instruction.c * width();
        const auto each = [&, count = lanes()](auto formula) {
            for (int i = 0; i < count; i += lanes_in<T>) {
                store(out + i, T(formula(load<T>(a + i), load<T>(b + i), load<T>(c + i))));
            }
        };
        using xsimd::select;
        switch (instruction.op) {
        case Op::Constant:
            for (int i = 0; i < lanes(); i += lanes_in<T>) {
                store(out + i, T(job_.constants[instruction.a]));
            }
            return;
        case Op::Add: return each([](T x, T y, T) { return x + y; });
        case Op::Subtract: return each([](T x, T y, T) { return x - y; });
        case Op::Multiply: return each([](T x, T y, T) { return x * y; });
        case Op::Divide: return each([](T x, T y, T) { return x / y; });
        case Op::Negate: return each([](T x, T, T) { return -x; });
        case Op::Abs: return each([](T x, T, T) { return xsimd::abs(x); });
        case Op::Sqrt: return each([](T x, T, T) { return xsimd::sqrt(x); });
        case Op::Floor: return each([](T x, T, T) { return whole(x, xsimd::floor(x)); });
        case Op::Round: return each([](T x, T, T) { return whole(x, xsimd::nearbyint(x)); });
        case Op::Min: return each([](T x, T y, T) { return select(y < x, y, x); });
        case Op::Max: return each([](T x, T y, T) { return select(x < y, y, x); });
        case Op::Less: return each([](T x, T y, T) { return number(x < y); });
        case Op::LessEqual: return each([](T x, T y, T) { return number(x <= y); });
        case Op::Equal: return each([](T x, T y, T) { return number(x == y); });
        case Op::NotEqual: return each([](T x, T y, T) { return number(!(x == y)); });
        case Op::And: return each([](T x, T y, T) { return x * y; });
        case Op::Or: return each([](T x, T y, T) { return select(x < y, y, x); });
        case Op::Select: return each([](T x, T y, T z) { return select(x == T(0), z, y); });
        case Op::Exponent: return each([](T x, T, T) { return exponent_of(x); });
        case Op::Unscale: return each([](T x, T, T) { return unscale_of(x); });
        case Op::Record: out = job_.record + instruction.out * width(); [[fallthrough]];
        case Op::Copy: return each([](T x, T, T) { return x; });
        case Op::Root:
        case Op::Call: return job_.call(job_.context, instruction);
        default: return call_math(instruction.op, a, b, out, c);
        }
    }

    void call_math(Op op, const double* a, const double* b, double* out, double* cosine) const {
        if constexpr (single) {
            const MathPair result = math.single[static_cast<int>(op)](*a, *b);
            *out = result.first;
            if (op == Op::Sin) {
                *cosine = result.second;
            }
        } else {
            math.lanes[static_cast<int>(op)](a, b, out, cosine, lanes());
        }
    }

    /// Without SSE4, xsimd's rounding loses the sign of a zero.
    static T whole(const T& x, const T& rounded) {
        return has_fma ? rounded : xsimd::copysign(rounded, x);
    }

    Interpretation job_;
    int lanes_;
};

inline void interpret(const Interpretation& job) {
    if (job.width == 1) {
        Interpreter<double>(job).run();
    } else {
        Interpreter<Batch>(job).run();
    }
}

} // namespace iterata::exec::ITERATA_ISA
