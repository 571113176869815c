#include "bindings.hpp"

namespace iterata::bindings {

void bind_indicators(py::module_& /*module*/) {}

} // namespace iterata::bindings
