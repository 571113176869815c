#pragma once

#include "exec/simd.hpp"
#include "exec/simd/batch.hpp"

namespace iterata::exec::ITERATA_ISA {

/// Multiplies frames by sparse Jacobians, then takes their QR factorisation by modified
/// Gram-Schmidt, whose R is as accurate as Householder's. Vectors keep any length near 1, so there
/// is no square root. With T = Batch the work runs across orbits; with T = double the compiler runs
/// it across the vectors of one frame. Each entry sees the same operations either way.
template <class T> class Frames {
  public:
    Frames(const FrameBlock& job, int lane)
        : job_(job), lane_(lane), d_(job.dimension), k_(job.count),
          frame_(reinterpret_cast<T*>(job.workspace)), spare_(frame_ + d_ * k_),
          sizes_(spare_ + d_ * k_), shares_(sizes_ + k_) {}

    void run() {
        for (std::int64_t i = 0; i < d_ * k_; ++i) {
            frame_[i] = get(job_.frame, i);
        }
        for (int step = 0; step < job_.steps; ++step) {
            multiply(job_.jacobians + std::int64_t{step} * job_.entries * job_.width);
        }
        balance();
        for (int pivot = 0; pivot < k_; ++pivot) {
            project_out(pivot, rescale(pivot));
        }
        for (std::int64_t i = 0; i < d_; ++i) {
            const T unbalance = unscale_of(get(job_.weights, i));
            for (std::int64_t j = 0; j < k_; ++j) {
                put(job_.frame, i * k_ + j, frame_[i * k_ + j] * unbalance);
            }
        }
    }

  private:
    static constexpr double least_remainder = 0x1p-20;

    T get(const double* rows, std::int64_t row) const {
        return load<T>(rows + row * job_.width + lane_);
    }
    void put(double* rows, std::int64_t row, const T& value) const {
        store(rows + row * job_.width + lane_, value);
    }

    /// Lets a big frame be interrupted; a small one is accounted for by the caller.
    void tick(std::int64_t cost) const {
        if (cost > 10'000) {
            job_.tick(job_.context, static_cast<double>(cost));
        }
    }

    void multiply(const double* jacobian) {
        const std::int64_t k = k_;
        const MatrixPlace* place = job_.pattern;
        const MatrixPlace* const end = place + job_.entries;
        for (std::int64_t i = 0; i < d_; ++i) {
            T* __restrict const target = spare_ + i * k;
            if (place == end || place->row != i) {
                for (std::int64_t j = 0; j < k; ++j) {
                    target[j] = T(0);
                }
            }
            for (bool first = true; place != end && place->row == i; ++place, first = false) {
                const T entry = get(jacobian, place - job_.pattern);
                const T* __restrict const source = frame_ + place->column * k;
                for (std::int64_t j = 0; j < k; ++j) {
                    target[j] = first ? entry * source[j] : target[j] + entry * source[j];
                }
            }
        }
        T* const product = spare_;
        spare_ = frame_;
        frame_ = product;
        tick(job_.entries * k);
    }

    void balance() {
        const std::int64_t k = k_;
        T* __restrict const sizes = sizes_;
        for (std::int64_t j = 0; j < k; ++j) {
            sizes[j] = T(0);
        }
        for (std::int64_t i = 0; i < d_; ++i) {
            const T weight = get(job_.weights, i);
            T* __restrict const row = frame_ + i * k;
            for (std::int64_t j = 0; j < k; ++j) {
                row[j] *= weight;
                sizes[j] += xsimd::abs(row[j]);
            }
        }
    }

    /// Brings a vector to a length near 1 and returns the square of that.
    T rescale(int pivot) {
        T size(0);
        for (std::int64_t i = 0; i < d_; ++i) {
            size += xsimd::abs(frame_[i * k_ + pivot]);
        }
        // Scaling by a power of two is exact, so the exponents do not depend on how often it is
        // done.
        const T shift = exponent_of(size);
        const T factor = unscale_of(size);
        T norm(0);
        for (std::int64_t i = 0; i < d_; ++i) {
            T& entry = frame_[i * k_ + pivot];
            entry *= factor;
            norm += entry * entry;
        }
        const T risk =
            get(job_.alive, pivot) * xsimd::select(size < least_remainder * sizes_[pivot],
                                                   T(2 * safe_shift), xsimd::abs(shift));
        const T trouble = get(job_.trouble, 0);
        put(job_.trouble, 0, xsimd::select(trouble < risk, risk, trouble));
        put(job_.shifts, pivot, get(job_.shifts, pivot) + shift);
        put(job_.norms, pivot, norm);
        return norm;
    }

    void project_out(int pivot, const T& norm) {
        const std::int64_t k = k_;
        T* __restrict const shares = shares_;
        for (std::int64_t j = pivot + 1; j < k; ++j) {
            shares[j] = T(0);
        }
        for (std::int64_t i = 0; i < d_; ++i) {
            const T* __restrict const row = frame_ + i * k;
            const T lead = row[pivot];
            for (std::int64_t j = pivot + 1; j < k; ++j) {
                shares[j] += lead * row[j];
            }
        }
        const T inverse = xsimd::select(norm == T(0), T(0), T(1) / norm);
        for (std::int64_t i = 0; i < d_; ++i) {
            T* __restrict const row = frame_ + i * k;
            const T lead = row[pivot] * inverse;
            for (std::int64_t j = pivot + 1; j < k; ++j) {
                row[j] -= lead * shares[j];
            }
        }
        tick(2 * d_ * (k - pivot));
    }

    const FrameBlock& job_;
    int lane_;
    std::int64_t d_;
    std::int64_t k_;
    T* frame_;
    T* spare_;
    T* sizes_; // of the vectors before any projection
    T* shares_;
};

inline void advance_frames(const FrameBlock& job) {
    if (job.width == 1) {
        Frames<double>(job, 0).run();
        return;
    }
    for (int lane = 0; lane < job.lanes; lane += batch_size) {
        Frames<Batch>(job, lane).run();
    }
}

} // namespace iterata::exec::ITERATA_ISA
