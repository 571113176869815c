#pragma once

#include "exec/hpm_loops.hpp"
#include "exec/simd/elementary.hpp"

namespace iterata::exec::ITERATA_ISA {

XSIMD_INLINE Batch gate_of(const Batch& p) { return elementary::atan(p); }
XSIMD_INLINE xsimd::batch<float> gate_of(const xsimd::batch<float>& p) { return xsimd::atan(p); }

template <class T> void hpm_forward(const T* const* in, T* const* out, std::int64_t count) {
    using Vector = xsimd::batch<T>;
    const T* const operands[] = {in[0], in[1], in[2], in[3]};
    T* const hosts = out[0];
    T* const parasitoids = out[1];
    for (std::int64_t i = 0; i < count; i += Vector::size) {
        const auto at = [&](int operand) { return Vector::load_unaligned(operands[operand] + i); };
        const Vector h = at(0);
        const Vector gate = gate_of(at(1));
        (at(2) * h * gate).store_unaligned(hosts + i);
        (at(3) * h * (T{1} - gate)).store_unaligned(parasitoids + i);
    }
}

template <class T>
void hpm_backward(const T* const* in, T* const* out, std::int64_t count, double* sums) {
    using Vector = xsimd::batch<T>;
    const T* const operands[] = {in[0], in[1], in[2], in[3], in[4], in[5]};
    T* const results[] = {out[0], out[1], out[2], out[3]};
    Vector totals[] = {Vector(0), Vector(0)};
    for (std::int64_t i = 0; i < count; i += Vector::size) {
        const auto at = [&](int operand) { return Vector::load_unaligned(operands[operand] + i); };
        const Vector h = at(0);
        const Vector p = at(1);
        const Vector gate = gate_of(p);
        const Vector shares[] = {at(4) * gate, at(5) * (T{1} - gate)};
        const Vector contrast = at(4) * at(2) - at(5) * at(3);
        (shares[0] * at(2) + shares[1] * at(3)).store_unaligned(results[0] + i);
        (contrast * (h / (T{1} + p * p))).store_unaligned(results[1] + i);
        for (int sigma = 0; sigma < 2; ++sigma) {
            const Vector gradient = shares[sigma] * h;
            totals[sigma] += gradient;
            if (results[2 + sigma] != nullptr) {
                gradient.store_unaligned(results[2 + sigma] + i);
            }
        }
    }
    sums[0] = xsimd::reduce_add(totals[0]);
    sums[1] = xsimd::reduce_add(totals[1]);
}

template <class T> inline constexpr HpmLoops<T> hpm_loops{hpm_forward<T>, hpm_backward<T>};

} // namespace iterata::exec::ITERATA_ISA
