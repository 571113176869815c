#include "bindings.hpp"

#include "text/csv.hpp"

namespace iterata::bindings {

std::shared_ptr<py::object> share(py::object object) {
    return {new py::object(std::move(object)), [](const py::object* held) {
                const py::gil_scoped_acquire acquire;
                delete held;
            }};
}

namespace {

/// Each column is a contiguous array of float64 or int64, or a list of strings.
std::string csv_lines(const py::list& columns, bool plain) {
    using Integers = py::array_t<std::int64_t, py::array::c_style>;
    std::vector<text::Cells> cells;
    for (const py::handle column : columns) {
        if (py::isinstance<Array>(column)) {
            const auto floats = py::reinterpret_borrow<Array>(column);
            cells.emplace_back(std::span(floats.data(), floats.size()));
        } else if (py::isinstance<Integers>(column)) {
            const auto integers = py::reinterpret_borrow<Integers>(column);
            cells.emplace_back(std::span(integers.data(), integers.size()));
        } else {
            cells.emplace_back(column.cast<std::vector<std::string>>());
        }
    }
    return text::csv_lines(cells, plain);
}

} // namespace
} // namespace iterata::bindings

PYBIND11_MODULE(_core, module) {
    using namespace iterata::bindings;
    py::register_exception<iterata::TooLarge>(
        module, "TooLargeError",
        py::make_tuple(py::handle(PyExc_ValueError), py::handle(PyExc_MemoryError)));
    module.def("csv_lines", &csv_lines);
    bind_map(module);
    bind_execution(module);
    bind_dynamics(module);
    bind_fitting(module);
    bind_skeleton(module);
    bind_optimize(module);
    bind_sugeno(module);
    bind_network(module);
    bind_activation(module);
    bind_series(module);
    bind_raster(module);
    bind_indicators(module);
}
