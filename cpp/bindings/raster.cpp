#include "bindings.hpp"

#include "iterata/raster.hpp"

namespace iterata::bindings {

void bind_raster(py::module_& module) {
    const py::call_guard<py::gil_scoped_release> released;
    module.def("draw_cobwebs", &raster::cobwebs, released);
    module.def("draw_portraits", &raster::portraits, released);
}

} // namespace iterata::bindings
