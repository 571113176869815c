#include "bindings.hpp"

namespace iterata::bindings {

std::shared_ptr<py::object> share(py::object object) {
    return {new py::object(std::move(object)), [](const py::object* held) {
                const py::gil_scoped_acquire acquire;
                delete held;
            }};
}

} // namespace iterata::bindings

PYBIND11_MODULE(_core, module) {
    using namespace iterata::bindings;
    py::register_exception<iterata::TooLarge>(
        module, "TooLargeError",
        py::make_tuple(py::handle(PyExc_ValueError), py::handle(PyExc_MemoryError)));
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
