#include "bindings.hpp"

namespace iterata::bindings {

void bind_raster(py::module_& /*module*/) {}

} // namespace iterata::bindings
