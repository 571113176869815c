#include "bindings.hpp"

#include "exec/memory.hpp"

namespace iterata::bindings {
namespace {

using Axes = std::vector<std::pair<std::string, Array>>;

std::vector<Axis> to_axes(const Axes& arrays) {
    std::vector<Axis> axes;
    for (const auto& [name, values] : arrays) {
        axes.push_back({name, {values.data(), values.data() + values.size()}});
    }
    return axes;
}

Execution to_execution(int threads, int backend, py::object compile, double start_seconds,
                       py::object progress) {
    return {
        .threads = threads,
        .backend = static_cast<Backend>(backend),
        .compiler =
            [held = share(std::move(compile))](const std::string& ir) {
                const py::gil_scoped_acquire acquire;
                auto [address, owner] = (*held)(ir).cast<std::pair<std::uintptr_t, py::object>>();
                return MachineCode{address, share(std::move(owner))};
            },
        .compiler_start_seconds = start_seconds,
        .progress =
            [held = share(std::move(progress))](double done) {
                const py::gil_scoped_acquire acquire;
                if (PyErr_CheckSignals() != 0) {
                    throw py::error_already_set();
                }
                if (!held->is_none()) {
                    (*held)(done);
                }
            },
    };
}

} // namespace

void bind_execution(py::module_& module) {
    py::class_<Sweep>(module, "Sweep")
        .def(py::init([](const Axes& over, const Axes& at, bool carry, Index row_length) {
            return Sweep{to_axes(over), to_axes(at), carry, row_length};
        }));
    py::class_<Execution>(module, "Execution").def(py::init(&to_execution));
    module.def("instruction_set", &instruction_set);
    module.def("require_memory", &exec::require_memory);
}

} // namespace iterata::bindings
