#pragma once

// What is compiled once for each instruction set. Only plain data crosses this boundary: an inline
// library function shared with those files could be linked in its AVX-512 form for everyone.

#include "exec/columns.hpp"
#include "exec/hpm_loops.hpp"
#include "exec/instruction.hpp"

#include <cstddef>

namespace iterata::exec {

/// `out = f(a, b)` on `count` lanes, a whole number of vectors. Sin also fills `cosine`.
using MathFunction = void (*)(const double* a, const double* b, double* out, double* cosine,
                              std::int64_t count);

/// The same for one lane, in registers. The second value is the cosine, for Sin.
struct MathPair {
    double first;
    double second;
};
using SingleMathFunction = MathPair (*)(double a, double b);

struct Code {
    const Instruction* begin;
    const Instruction* end;
};

/// One run of a program by the interpreter.
struct Interpretation {
    Code setup;
    Code step;
    Code block_end;
    const double* constants;
    int recorded;
    double* rows;
    int width;
    int lanes;
    std::int64_t steps;
    std::int64_t block;
    double* record;
    void (*call)(const void* context, const Instruction& instruction); // for Call and Root
    const void* context;
};

struct MatrixPlace {
    int row;
    int column;
};

/// A block of steps of tangent frames, followed by their orthogonalisation. Arrays are rows of
/// lanes.
struct FrameBlock {
    int dimension;
    int count; // of vectors
    int width;
    std::uint64_t lanes; // a bit for each that is wanted; the others may be left as they are
    int steps;
    const MatrixPlace* pattern; // of the Jacobian's nonzero entries, sorted by row
    int entries;
    const double* jacobians; // [step][entry]
    const double* weights;   // [variable]: the powers of two that balance the variables
    const double* alive;     // [vector]: 0 for one that has been annihilated, else 1
    double* frame;           // [variable][vector]
    double* shifts;          // [vector]: gains the powers of two divided out
    double* norms;           // [vector]: the squared length left
    double* trouble;         // rises above `safe_shift` where the block was too long
    double* workspace;       // frame_workspace_rows() rows of 8 lanes
    void (*tick)(void* context, double cost);
    void* context;
};

inline constexpr double safe_shift = 400;
constexpr int frame_workspace_rows(int dimension, int count, int width) {
    const int batches = width == 1 ? (count + 7) / 8 : count;
    return (2 * dimension + 1) * batches + dimension;
}

struct Simd {
    const char* name;
    int size;                              // lanes in one vector
    const MathFunction* lane_math;         // by Op
    const SingleMathFunction* single_math; // by Op, for one lane; the same bits
    void (*interpret)(const Interpretation&);
    void (*advance_frames)(const FrameBlock&);
    /// The lanes in which any of the rows is NaN or above `limit` in size.
    std::uint64_t (*outside)(const double* rows, int count, int width, double limit);
    /// The lanes in which each of the rows is within its radius of its centre.
    std::uint64_t (*within)(const double* rows, int count, int width, const double* centre,
                            const double* radii);
    /// Copies each of the first `lanes` columns of the rows to its own array.
    void (*transpose)(const double* rows, std::int64_t count, int width, double* const* columns,
                      int lanes);
    ColumnLoops columns;
    HpmLoops<float> hpm32;
    HpmLoops<double> hpm64;
};

/// The widest instruction set that this CPU has.
const Simd& simd();

const Simd& simd_baseline();
const Simd& simd_avx2();
const Simd& simd_avx512();

} // namespace iterata::exec
