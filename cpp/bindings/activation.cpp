#include "bindings.hpp"

namespace iterata::bindings {

void bind_activation(py::module_& /*module*/) {}

} // namespace iterata::bindings
