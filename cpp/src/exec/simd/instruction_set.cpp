// Compiled once for each instruction set, with ITERATA_ISA and ITERATA_ISA_TABLE naming it.

#include "exec/simd/columns.hpp"
#include "exec/simd/frames.hpp"
#include "exec/simd/hpm.hpp"
#include "exec/simd/interpreter.hpp"

namespace iterata::exec {
namespace {

using namespace ITERATA_ISA;

std::uint64_t outside(const double* rows, int count, int width, double limit) {
    if (width == 1) {
        bool inside = true;
        for (int row = 0; row < count; ++row) {
            inside = inside && xsimd::abs(rows[row]) <= limit;
        }
        return inside ? 0 : 1;
    }
    std::uint64_t lanes = 0;
    for (std::int64_t row = 0; row < count; ++row) {
        for (int lane = 0; lane < width; lane += batch_size) {
            const Mask inside = xsimd::abs(load<Batch>(rows + row * width + lane)) <= limit;
            lanes |= (~inside).mask() << static_cast<unsigned>(lane);
        }
    }
    return lanes;
}

std::uint64_t within_box(const double* rows, int count, int width, const double* centre,
                         const double* radii) {
    std::uint64_t lanes = ~std::uint64_t{0};
    for (std::int64_t row = 0; row < count && lanes != 0; ++row) {
        std::uint64_t near =
            width == 1 && xsimd::abs(rows[row] - centre[row]) <= radii[row] ? 1 : 0;
        for (int lane = 0; lane + batch_size <= width; lane += batch_size) {
            const Mask inside =
                xsimd::abs(load<Batch>(rows + row * width + lane) - centre[row]) <= radii[row];
            near |= inside.mask() << static_cast<unsigned>(lane);
        }
        lanes &= near;
    }
    return lanes;
}

template <unsigned half> struct Interleaved {
    static constexpr unsigned get(unsigned index, unsigned size) {
        return (index / 2) + (half * size / 2) + (index % 2 * size);
    }
};

/// On AVX-512 this is one instruction, where xsimd's zip_lo and zip_hi take several.
template <unsigned half> XSIMD_INLINE Batch interleave(const Batch& a, const Batch& b) {
    return xsimd::shuffle(a, b, xsimd::make_batch_constant<std::uint64_t, Interleaved<half>>());
}

/// Transposes a square of vectors: each pass interleaves the first half of them with the second.
XSIMD_INLINE void transpose_square(Batch (&square)[batch_size]) {
    for (int pass = 1; pass < batch_size; pass *= 2) {
        Batch zipped[batch_size];
        for (int i = 0; i < batch_size; i += 2) {
            zipped[i] = interleave<0>(square[i / 2], square[(i + batch_size) / 2]);
            zipped[i + 1] = interleave<1>(square[i / 2], square[(i + batch_size) / 2]);
        }
        for (int i = 0; i < batch_size; ++i) {
            square[i] = zipped[i];
        }
    }
}

void transpose(const double* rows, std::int64_t count, int width, double* const* columns,
               int lanes) {
    for (int lane = 0; lane < lanes; lane += batch_size) {
        std::int64_t row = 0;
        for (; lane + batch_size <= lanes && row + batch_size <= count; row += batch_size) {
            Batch square[batch_size];
            for (int i = 0; i < batch_size; ++i) {
                square[i] = load<Batch>(rows + (row + i) * width + lane);
            }
            transpose_square(square);
            for (int i = 0; i < batch_size; ++i) {
                store(columns[lane + i] + row, square[i]);
            }
        }
        for (int rest = lane; rest < lanes && rest < lane + batch_size; ++rest) {
            for (std::int64_t i = row; i < count; ++i) {
                columns[rest][i] = rows[i * width + rest];
            }
        }
    }
}

} // namespace

const Simd& ITERATA_ISA_TABLE() {
    static constexpr Simd table{
        .name = ITERATA_ISA_NAME,
        .size = batch_size,
        .lane_math = math.lanes,
        .single_math = math.single,
        .interpret = interpret,
        .advance_frames = advance_frames,
        .outside = outside,
        .within = within_box,
        .transpose = transpose,
        .columns = column_loops,
        .hpm32 = hpm_loops<float>,
        .hpm64 = hpm_loops<double>,
    };
    return table;
}

} // namespace iterata::exec
