#pragma once

#include "exec/simd.hpp"
#include "exec/simd/batch.hpp"

namespace iterata::exec::ITERATA_ISA {

/// Multiplies frames by sparse Jacobians, then takes their QR factorisation by modified
/// Gram-Schmidt, whose R is as accurate as Householder's. A batch holds one entry of several
/// orbits' frames or, if there is a `single` orbit, neighbouring entries of one row of its frame.
/// Each entry sees the same operations either way.
template <bool single> class Frames {
  public:
    Frames(const FrameBlock& job, int lane)
        : job_(job), lane_(lane), d_(job.dimension), k_(job.count),
          m_((k_ + columns_a_batch - 1) / columns_a_batch),
          frame_(reinterpret_cast<Batch*>(job.workspace)), spare_(frame_ + d_ * m_),
          lead_(spare_ + d_ * m_), shifts_(lead_ + d_) {}

    void run() {
        gather();
        for (Index step = 0; step < job_.steps; ++step) {
            multiply(job_.jacobians + step * job_.entries * job_.width);
        }
        tiles(0, [&]<int n>(Index j) { balance<n>(j); });
        Batch trouble = get(job_.trouble, 0);
        for (Index pivot = 0; pivot < k_; ++pivot) {
            const Batch norm = take_lead(pivot);
            const Batch inverse = xsimd::select(norm < least_norm, Batch(0), 1 / norm);
            tiles((pivot + 1) / columns_a_batch,
                  [&]<int n>(Index j) { project_out<n>(j, inverse); });
            const Batch risk = get(job_.alive, pivot) * give_back(pivot, norm);
            trouble = xsimd::select(trouble < risk, risk, trouble);
            tick(d_ * (k_ - pivot));
        }
        put(job_.trouble, 0, trouble);
    }

  private:
    using Index = std::int64_t;
    static constexpr Index columns_a_batch = single ? batch_size : 1;
    // Squared lengths of what is left of a vector of length near 1.
    static constexpr double least_safe_norm = 0x1p-56;
    static constexpr double least_norm = 0x1p-1000;

    Batch get(const double* rows, Index row) const {
        return single ? Batch(rows[row]) : load<Batch>(rows + row * job_.width + lane_);
    }
    void put(double* rows, Index row, const Batch& value) const {
        single ? store(rows + row, value.first()) : store(rows + row * job_.width + lane_, value);
    }
    static Batch column(const Batch* row, Index j) {
        return single ? Batch(reinterpret_cast<const double*>(row)[j]) : row[j];
    }

    /// Covers the batches of a row from `first` on, a few at a time so that their sums stay in
    /// registers.
    template <class Work> XSIMD_INLINE void tiles(Index first, Work work) const {
        for (; first + 5 <= m_; first += 5) {
            work.template operator()<5>(first);
        }
        switch (m_ - first) {
        case 4: return work.template operator()<4>(first);
        case 3: return work.template operator()<3>(first);
        case 2: return work.template operator()<2>(first);
        case 1: return work.template operator()<1>(first);
        default: return;
        }
    }

    /// Lets a big frame be interrupted; a small one is accounted for by the caller.
    void tick(Index cost) const {
        if (cost > 10'000) {
            job_.tick(job_.context, static_cast<double>(cost));
        }
    }

    void gather() {
        for (Index i = 0; i < d_; ++i) {
            for (Index j = 0; j < m_; ++j) {
                const double* const source =
                    job_.frame + (i * k_ + j * columns_a_batch) * job_.width + lane_;
                // The last batch of a single orbit's row runs into the next row; those lanes go
                // unused.
                frame_[i * m_ + j] = load<Batch>(source);
            }
        }
    }

    void multiply(const double* jacobian) {
        tiles(0, [&]<int n>(Index j) {
            const Index m = m_;
            const Index d = d_;
            const Batch* const frame = frame_ + j;
            Batch* target = spare_ + j;
            const MatrixPlace* const pattern = job_.pattern;
            const Index entries = job_.entries;
            for (Index i = 0, entry = 0; i < d; ++i, target += m) {
                Batch sums[n];
                for (Batch& sum : sums) {
                    sum = 0;
                }
                for (; entry < entries && pattern[entry].row == i; ++entry) {
                    const Batch factor = get(jacobian, entry);
                    const Batch* const source = frame + pattern[entry].column * m;
                    for (int t = 0; t < n; ++t) {
                        sums[t] = xsimd::fma(factor, source[t], sums[t]);
                    }
                }
                for (int t = 0; t < n; ++t) {
                    target[t] = sums[t];
                }
            }
        });
        Batch* const product = spare_;
        spare_ = frame_;
        frame_ = product;
        tick(job_.entries * k_);
    }

    /// Weights the variables and brings each vector to a length near 1. Scaling by a power of two
    /// is exact, so the exponents do not depend on how often it is done.
    template <int n> XSIMD_INLINE void balance(Index j) {
        const Index m = m_;
        const Index d = d_;
        Batch* const frame = frame_ + j;
        Batch sizes[n];
        for (Batch& size : sizes) {
            size = 0;
        }
        for (Index i = 0; i < d; ++i) {
            const Batch weight = get(job_.weights, i);
            for (int t = 0; t < n; ++t) {
                sizes[t] = xsimd::fma(weight, xsimd::abs(frame[i * m + t]), sizes[t]);
            }
        }
        for (int t = 0; t < n; ++t) {
            shifts_[j + t] = exponent_of(sizes[t]);
            sizes[t] = unscale_of(sizes[t]);
        }
        for (Index i = 0; i < d; ++i) {
            const Batch weight = get(job_.weights, i);
            for (int t = 0; t < n; ++t) {
                frame[i * m + t] = frame[i * m + t] * weight * sizes[t];
            }
        }
    }

    /// Copies out the pivot's vector and returns its squared length.
    Batch take_lead(Index pivot) {
        const Index m = m_;
        const Index d = d_;
        const Batch* const frame = frame_;
        Batch* const lead = lead_;
        Batch norm(0);
        for (Index i = 0; i < d; ++i) {
            const Batch entry = column(frame + i * m, pivot);
            lead[i] = entry;
            norm = xsimd::fma(entry, entry, norm);
        }
        return norm;
    }

    template <int n> XSIMD_INLINE void project_out(Index j, const Batch& inverse) {
        const Index m = m_;
        const Index d = d_;
        Batch* const frame = frame_ + j;
        const Batch* const lead = lead_;
        Batch shares[n];
        for (Batch& share : shares) {
            share = 0;
        }
        for (Index i = 0; i < d; ++i) {
            for (int t = 0; t < n; ++t) {
                shares[t] = xsimd::fma(lead[i], frame[i * m + t], shares[t]);
            }
        }
        for (Batch& share : shares) {
            share *= inverse;
        }
        for (Index i = 0; i < d; ++i) {
            const Batch entry = lead[i];
            for (int t = 0; t < n; ++t) {
                frame[i * m + t] = xsimd::fnma(entry, shares[t], frame[i * m + t]);
            }
        }
    }

    /// Stores the finished vector, and returns how near it came to being lost.
    Batch give_back(Index pivot, const Batch& norm) {
        const Batch length = xsimd::sqrt(norm);
        const Batch factor = xsimd::select(norm < least_norm, Batch(0), unscale_of(length));
        const Index d = d_;
        const Batch* const lead = lead_;
        for (Index i = 0; i < d; ++i) {
            put(job_.frame, i * k_ + pivot, lead[i] * factor * unscale_of(get(job_.weights, i)));
        }
        const Batch shift = column(shifts_, pivot);
        put(job_.shifts, pivot, get(job_.shifts, pivot) + (shift + exponent_of(length)));
        put(job_.norms, pivot, norm * factor * factor);
        return xsimd::select(norm < least_safe_norm, Batch(2 * safe_shift), xsimd::abs(shift));
    }

    const FrameBlock job_;
    int lane_;
    Index d_;
    Index k_;
    Index m_; // batches in a row
    Batch* frame_;
    Batch* spare_;
    Batch* lead_;
    Batch* shifts_;
};

inline void advance_frames(const FrameBlock& job) {
    if (job.width == 1) {
        Frames<true>(job, 0).run();
        return;
    }
    for (int lane = 0; lane < job.width; lane += batch_size) {
        if ((job.lanes >> static_cast<unsigned>(lane)) % (1U << unsigned{batch_size}) != 0) {
            Frames<false>(job, lane).run();
        }
    }
}

} // namespace iterata::exec::ITERATA_ISA
