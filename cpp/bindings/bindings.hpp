#pragma once

#include "iterata/sweep.hpp"

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace iterata::bindings {

namespace py = pybind11;
using namespace py::literals;

using Range = std::pair<double, double>;
using Array = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// A Python object that C++ may copy and drop on any thread.
std::shared_ptr<py::object> share(py::object object);

/// Hands a result's array to NumPy without a copy.
template <class Result> py::object give(Result& array) { return py::cast(std::move(array)); }

inline py::dict with_escapes(py::dict arrays, Escapes& escapes) {
    arrays["escape_step"] = give(escapes.step);
    arrays["undefined"] = give(escapes.undefined);
    return arrays;
}

/// Runs `work` with the GIL released.
template <class Work> auto unlocked(Work work) {
    const py::gil_scoped_release release;
    return work();
}

void bind_map(py::module_& module);
void bind_execution(py::module_& module);
void bind_dynamics(py::module_& module);
void bind_network(py::module_& module);
void bind_fitting(py::module_& module);
void bind_skeleton(py::module_& module);
void bind_optimize(py::module_& module);
void bind_sugeno(py::module_& module);
void bind_activation(py::module_& module);
void bind_series(py::module_& module);
void bind_raster(py::module_& module);
void bind_indicators(py::module_& module);

} // namespace iterata::bindings
