#pragma once

// The fused kernels of the PyTorch operator. They see memory only, so libtorch is not linked.

#include "nn/strided.hpp"

#include <array>

namespace iterata::models {

/// (h, p, sigma1, sigma2) to (sigma1 h atan p, sigma2 h (1 - atan p)). T is float or double.
/// The inputs broadcast to `layout`, which is dense and is that of both outputs.
template <class T>
void hpm(const Geometry& layout, const std::array<Strided, 4>& inputs, std::array<T*, 2> outputs,
         int threads);

/// The gradients of the four inputs, which here are followed by those of the two results.
/// A sigma's may be null. Returns the sum of each sigma's, which does not depend on `threads`.
template <class T>
std::array<double, 2> hpm_gradients(const Geometry& layout, const std::array<Strided, 6>& inputs,
                                    std::array<T*, 4> outputs, int threads);

} // namespace iterata::models
