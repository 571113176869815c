#pragma once

#include "exec/simd/math.hpp"

namespace iterata::exec::ITERATA_ISA {

/// Runs instructions on `count` neighbouring vectors of lanes, so that decoding one is paid once
/// for up to 64 orbits. The last result stays in registers, where the next instruction often wants
/// it: stores are what would limit the speed.
template <class T, int count> class Strip {
  public:
    /// Stops at the end of the last repeat, or at a Call or a Root, and returns that place.
    [[gnu::flatten]] static const Instruction* run(const Interpretation& job, Code code,
                                                   std::int64_t repeats, int lane) {
        Strip strip(job, lane);
        for (; repeats > 0; --repeats) {
            for (const Instruction* next = code.begin; next != code.end; ++next) {
                if (!strip.execute(*next)) {
                    return next;
                }
            }
            strip.recorded_ += job.recorded * strip.width_;
        }
        return code.end;
    }

  private:
    static constexpr std::int64_t size = lanes_in<T>;

    Strip(const Interpretation& job, int lane)
        : job_(&job), rows_(job.rows + lane), width_(size == 1 ? 1 : job.width), recorded_(lane) {}

    [[nodiscard]] double* row(int index) const { return rows_ + index * width_; }

    template <class Visit> static void each_vector(Visit visit) {
#pragma GCC unroll 8
        for (int i = 0; i < count; ++i) {
            visit(i);
        }
    }

    template <class Formula>
    void compute(const Instruction& instruction, double* out, Formula formula) {
        const auto from = [&](int index) {
            return [cells = row(index)](int i) { return load<T>(cells + i * size); };
        };
        const auto held = [&](int i) { return held_[i]; };
        const auto apply = [&, c = from(instruction.c)](auto a, auto b) {
            each_vector([&](int i) { held_[i] = formula(a(i), b(i), c(i)); });
        };
        if (instruction.held == Held::A) {
            apply(held, from(instruction.b));
        } else if (instruction.held == Held::B) {
            apply(from(instruction.a), held);
        } else {
            apply(from(instruction.a), from(instruction.b));
        }
        if (instruction.stored) {
            store_held(out);
        }
    }

    void store_held(double* out) const {
        each_vector([&](int i) { store(out + i * size, held_[i]); });
    }
    void hold(double value) {
        each_vector([&](int i) { held_[i] = T(value); });
    }

    bool execute(const Instruction& instruction) {
        const auto each = [&](auto formula) {
            compute(instruction, row(instruction.out), formula);
            return true;
        };
        using xsimd::select;
        switch (instruction.op) {
        case Op::Constant:
            hold(job_->constants[instruction.a]);
            store_held(row(instruction.out));
            return true;
        case Op::Add: return each([](T x, T y, T) { return x + y; });
        case Op::Subtract: return each([](T x, T y, T) { return x - y; });
        case Op::Multiply: return each([](T x, T y, T) { return x * y; });
        case Op::Divide: return each([](T x, T y, T) { return x / y; });
        // On AVX-512 xsimd's -x is 0 - x, which loses the sign of a zero.
        case Op::Negate: return each([](T x, T, T) { return x * T(-1); });
        case Op::Abs: return each([](T x, T, T) { return xsimd::abs(x); });
        case Op::Sqrt: return each([](T x, T, T) { return xsimd::sqrt(x); });
        case Op::Floor: return each([](T x, T, T) { return whole(x, xsimd::floor(x)); });
        case Op::Round: return each([](T x, T, T) { return whole(x, xsimd::nearbyint(x)); });
        case Op::Min: return each([](T x, T y, T) { return select(y < x, y, x); });
        case Op::Or:
        case Op::Max: return each([](T x, T y, T) { return select(x < y, y, x); });
        case Op::Less: return each([](T x, T y, T) { return number(x < y); });
        case Op::LessEqual: return each([](T x, T y, T) { return number(x <= y); });
        case Op::Equal: return each([](T x, T y, T) { return number(x == y); });
        case Op::NotEqual: return each([](T x, T y, T) { return number(!(x == y)); });
        case Op::And: return each([](T x, T y, T) { return x * y; });
        case Op::Select: return each([](T x, T y, T z) { return select(x == T(0), z, y); });
        case Op::Exponent: return each([](T x, T, T) { return exponent_of(x); });
        case Op::Unscale: return each([](T x, T, T) { return unscale_of(x); });
        case Op::Copy: return each([](T x, T, T) { return x; });
        case Op::Record:
            compute(instruction, job_->record + instruction.out * width_ + recorded_,
                    [](T x, T, T) { return x; });
            return true;
        case Op::Root:
        case Op::Call: return false;
        default:
            call_math(static_cast<int>(instruction.op), row(instruction.a), row(instruction.b),
                      row(instruction.out), row(instruction.c));
            hold(0); // so that the registers need not be saved across the call
            return true;
        }
    }

    static void call_math(int op, const double* a, const double* b, double* out, double* cosine) {
        if constexpr (size == 1) {
            const MathPair result = math.single[op](*a, *b);
            *out = result.first;
            if (op == static_cast<int>(Op::Sin)) {
                *cosine = result.second;
            }
        } else {
            math.lanes[op](a, b, out, cosine, count * size);
        }
    }

    template <class Condition> static T number(const Condition& condition) {
        return xsimd::select(condition, T(1), T(0));
    }

    /// Without SSE4, xsimd's rounding loses the sign of a zero.
    static T whole(const T& x, const T& rounded) {
        return has_fma ? rounded : xsimd::copysign(rounded, x);
    }

    const Interpretation* job_;
    double* rows_;
    std::int64_t width_;
    std::int64_t recorded_; // the place of this strip's part of the step's record
    T held_[count]{};
};

/// Covers the lanes from `lane` on with the widest strips that fit. They all stop at one place.
template <int count>
XSIMD_INLINE const Instruction* run_strips(const Interpretation& job, Code code,
                                           std::int64_t repeats, int lane) {
    constexpr int span = count * batch_size;
    const Instruction* stop = code.end;
    for (; lane + span - batch_size < job.lanes; lane += span) {
        stop = Strip<Batch, count>::run(job, code, repeats, lane);
    }
    if constexpr (count > 1) {
        return lane < job.lanes ? run_strips<count / 2>(job, code, repeats, lane) : stop;
    }
    return stop;
}

template <class RunLanes> void run_steps(Interpretation job, RunLanes run_lanes) {
    // With nothing to call, a strip takes a whole block of steps on its own.
    bool calls = false;
    for (const Instruction* next = job.step.begin; next != job.step.end; ++next) {
        calls = calls || next->op == Op::Call || next->op == Op::Root;
    }
    const auto execute = [&](Code code, std::int64_t repeats = 1) {
        while (code.begin != code.end) {
            code.begin = run_lanes(job, code, repeats);
            if (code.begin != code.end) {
                job.call(job.context, *code.begin++);
            }
        }
    };
    execute(job.setup);
    for (std::int64_t done = 0; done < job.steps;) {
        const std::int64_t end = job.steps - done < job.block ? job.steps : done + job.block;
        for (const std::int64_t steps = calls ? 1 : end - done; done < end; done += steps) {
            execute(job.step, steps);
            job.record += steps * job.recorded * job.width;
        }
        execute(job.block_end);
    }
}

inline void interpret(const Interpretation& job) {
    if (job.width == 1) {
        run_steps(job, [](const auto& now, Code code, std::int64_t repeats) {
            return Strip<double, 1>::run(now, code, repeats, 0);
        });
    } else {
        run_steps(job, [](const auto& now, Code code, std::int64_t repeats) {
            return run_strips<8>(now, code, repeats, 0);
        });
    }
}

} // namespace iterata::exec::ITERATA_ISA
