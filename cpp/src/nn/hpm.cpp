#include "nn/hpm.hpp"

#include "exec/memory.hpp"
#include "exec/simd.hpp"
#include "exec/workers.hpp"

#include <numeric>

namespace iterata::models {
namespace {

constexpr Index block = 1024;       // elements: the copies of all operands stay in the first cache
constexpr Index piece = 16 * block; // what a thread claims at a time
constexpr Index worth_a_thread = 8 * piece;

template <class T> const exec::HpmLoops<T>& loops() {
    if constexpr (std::is_same_v<T, float>) {
        return exec::simd().hpm32;
    } else {
        return exec::simd().hpm64;
    }
}

using Sums = std::array<double, 2>;

/// One thread's way from strided operands to a loop over whole vectors.
template <class T, std::size_t In, std::size_t Out> class Blocks {
  public:
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): the copies are written before use
    Blocks(const std::array<Strided, In>& inputs, const std::array<Walk, In>& walks,
           const std::array<T*, Out>& outputs, Index total)
        : inputs_(&inputs), walks_(&walks), outputs_(outputs) {
        for (std::size_t i = 0; i < In; ++i) {
            if (walks[i].uniform()) {
                std::fill_n(copies_[i].data(), std::min(block, total), *data(i));
            }
        }
    }

    /// The count is a multiple of the grain, and at most a block.
    template <class Loop> Sums whole(Index first, Index count, Loop loop) {
        std::array<const T*, In> in{};
        for (std::size_t i = 0; i < In; ++i) {
            const Walk& walk = (*walks_)[i];
            in[i] = walk.uniform() ? copies_[i].data() : walk.in_place(data(i), first, count);
            if (in[i] == nullptr) {
                walk.copy(data(i), first, count, copies_[i].data());
                in[i] = copies_[i].data();
            }
        }
        std::array<T*, Out> out{};
        std::ranges::transform(outputs_, out.begin(),
                               [&](T* output) { return output ? output + first : nullptr; });
        return loop(in.data(), out.data(), count);
    }

    /// Less than a grain. The lanes past the end hold zeros, which add nothing to the sums.
    template <class Loop> Sums rest(Index first, Index count, Loop loop) const {
        std::array<std::array<T, exec::hpm_grain>, In + Out> padded{};
        std::array<T*, In + Out> rows{};
        std::ranges::transform(padded, rows.begin(), [](auto& row) { return row.data(); });
        for (std::size_t i = 0; i < In; ++i) {
            (*walks_)[i].copy(data(i), first, count, rows[i]);
        }
        const Sums sums = loop(rows.data(), rows.data() + In, exec::hpm_grain);
        for (std::size_t i = 0; i < Out; ++i) {
            if (outputs_[i] != nullptr) {
                std::copy_n(rows[In + i], count, outputs_[i] + first);
            }
        }
        return sums;
    }

  private:
    [[nodiscard]] const T* data(std::size_t i) const {
        return static_cast<const T*>((*inputs_)[i].data);
    }

    const std::array<Strided, In>* inputs_;
    const std::array<Walk, In>* walks_;
    std::array<T*, Out> outputs_;
    alignas(64) std::array<std::array<T, block>, In> copies_;
};

Sums plus(const Sums& a, const Sums& b) { return {a[0] + b[0], a[1] + b[1]}; }

template <class T, std::size_t In, std::size_t Out, class Loop>
Sums run(const Geometry& layout, const std::array<Strided, In>& inputs,
         const std::array<T*, Out>& outputs, int threads, Loop loop) {
    const Index total =
        std::accumulate(layout.shape.begin(), layout.shape.end(), Index{1}, std::multiplies<>());
    if (total == 0) {
        return {};
    }
    std::array<Walk, In> walks;
    std::ranges::transform(inputs, walks.begin(),
                           [&](const Strided& input) { return Walk(input.layout, layout); });
    for (T* const output : outputs) {
        exec::prefer_huge_pages(output, output ? total * sizeof(T) : 0);
    }
    const Index even = total - total % exec::hpm_grain;
    std::vector<Sums> sums((total + piece - 1) / piece);
    const auto team = std::clamp<Index>(total / worth_a_thread, 1, std::max(threads, 1));
    exec::run_workers(static_cast<int>(team), {}, [&](exec::Worker& worker) {
        Blocks<T, In, Out> blocks(inputs, walks, outputs, total);
        for (Index claimed = 0; (claimed = worker.claim()) < std::ssize(sums);) {
            const Index end = std::min(even, (claimed + 1) * piece);
            Sums own{};
            for (Index first = claimed * piece; first < end; first += block) {
                own = plus(own, blocks.whole(first, std::min(block, end - first), loop));
            }
            if (claimed + 1 == std::ssize(sums) && even < total) {
                own = plus(own, blocks.rest(even, total - even, loop));
            }
            sums[claimed] = own;
        }
    });
    return std::accumulate(sums.begin(), sums.end(), Sums{}, plus);
}

} // namespace

template <class T>
void hpm(const Geometry& layout, const std::array<Strided, 4>& inputs, std::array<T*, 2> outputs,
         int threads) {
    const auto forward = loops<T>().forward;
    run(layout, inputs, outputs, threads, [=](const T* const* in, T* const* out, Index count) {
        forward(in, out, count);
        return Sums{};
    });
}

template <class T>
Sums hpm_gradients(const Geometry& layout, const std::array<Strided, 6>& inputs,
                   std::array<T*, 4> outputs, int threads) {
    const auto backward = loops<T>().backward;
    const auto loop = [=](const T* const* in, T* const* out, Index count) {
        Sums sums{};
        backward(in, out, count, sums.data());
        return sums;
    };
    return run(layout, inputs, outputs, threads, loop);
}

template void hpm(const Geometry&, const std::array<Strided, 4>&, std::array<float*, 2>, int);
template void hpm(const Geometry&, const std::array<Strided, 4>&, std::array<double*, 2>, int);
template Sums hpm_gradients(const Geometry&, const std::array<Strided, 6>&, std::array<float*, 4>,
                            int);
template Sums hpm_gradients(const Geometry&, const std::array<Strided, 6>&, std::array<double*, 4>,
                            int);

} // namespace iterata::models
