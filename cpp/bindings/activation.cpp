#include "bindings.hpp"

#include "nn/hpm.hpp"

#include <bit>

namespace iterata::bindings {
namespace {

/// A tensor's address, shape and strides. Lending it to NumPy would freeze the size of its storage.
using Tensor = std::tuple<std::uintptr_t, std::vector<Index>, std::vector<Index>>;

template <std::size_t N> std::array<models::Strided, N> strided(std::array<Tensor, N>& tensors) {
    std::array<models::Strided, N> arrays;
    std::ranges::transform(tensors, arrays.begin(), [](Tensor& tensor) {
        auto& [address, shape, strides] = tensor;
        return models::Strided{std::bit_cast<const void*>(address),
                               {std::move(shape), std::move(strides)}};
    });
    return arrays;
}

template <class T, std::size_t N> using Addresses = std::array<T*, N>;

template <class T> void bind_hpm(py::module_& module, const char* forward, const char* backward) {
    module.def(
        forward,
        [](std::vector<Index> shape, std::vector<Index> strides, std::array<Tensor, 4> inputs,
           std::array<std::uintptr_t, 2> outputs, int threads) {
            models::hpm({std::move(shape), std::move(strides)}, strided(inputs),
                        std::bit_cast<Addresses<T, 2>>(outputs), threads);
        },
        py::call_guard<py::gil_scoped_release>());
    module.def(
        backward,
        [](std::vector<Index> shape, std::vector<Index> strides, std::array<Tensor, 6> inputs,
           std::array<std::uintptr_t, 4> outputs, int threads) {
            return models::hpm_gradients({std::move(shape), std::move(strides)}, strided(inputs),
                                         std::bit_cast<Addresses<T, 4>>(outputs), threads);
        },
        py::call_guard<py::gil_scoped_release>());
}

} // namespace

void bind_activation(py::module_& module) {
    bind_hpm<float>(module, "hpm32", "hpm_gradients32");
    bind_hpm<double>(module, "hpm64", "hpm_gradients64");
}

} // namespace iterata::bindings
