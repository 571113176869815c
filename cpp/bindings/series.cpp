#include "bindings.hpp"

#include "models/neighbours.hpp"

#include <algorithm>

namespace iterata::bindings {
namespace {

/// A row of statistics for each row of `series`, which has its own delay.
Array neighbour_errors(const Array& series, const std::vector<int>& delays,
                       const std::vector<int>& dimensions, const std::vector<int>& horizons) {
    if (series.ndim() != 2 || series.shape(0) != std::ssize(delays)) {
        throw std::invalid_argument("series must have a row for each delay");
    }
    models::Embedding embedding{.dimensions = dimensions, .horizons = horizons};
    Array statistics({delays.size(), dimensions.size() * embedding.statistics()});
    const auto length = static_cast<std::size_t>(series.shape(1));
    const double* row = series.data();
    double* out = statistics.mutable_data();
    unlocked([&] {
        for (const int delay : delays) {
            embedding.delay = delay;
            out = std::ranges::copy(models::neighbour_errors({row, length}, embedding), out).out;
            row += length;
        }
    });
    return statistics;
}

} // namespace

void bind_series(py::module_& module) { module.def("neighbour_errors", neighbour_errors); }

} // namespace iterata::bindings
