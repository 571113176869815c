#include "bindings.hpp"

#include "iterata/optimize.hpp"

namespace iterata::bindings {
namespace {

using Eigen::VectorXd;
using Batch = Eigen::Ref<const Points>;

// The function always gets a copy, which it may keep or change.
template <class Vector> Array copy_of(const Vector& x) {
    Array copy(x.size());
    std::copy_n(x.data(), x.size(), copy.mutable_data());
    return copy;
}

/// `convert` checks a result that is not already a float.
Objective::Batch point_by_point(py::object function, py::object convert) {
    return [function = share(std::move(function)),
            convert = share(std::move(convert))](const Batch& points, VectorOut values) {
        const py::gil_scoped_acquire acquire;
        for (Index i = 0; i < points.rows(); ++i) {
            const auto value = py::reinterpret_steal<py::object>(
                PyObject_CallOneArg(function->ptr(), copy_of(points.row(i)).ptr()));
            // A function written in C does not look for Ctrl-C itself.
            if (!value || PyErr_CheckSignals() != 0) {
                throw py::error_already_set();
            }
            values(i) = PyFloat_Check(value.ptr()) ? PyFloat_AS_DOUBLE(value.ptr())
                                                   : (*convert)(value).cast<double>();
        }
    };
}

/// The function returns one value for each row; its wrapper in Python sees to that.
Objective::Batch all_at_once(py::object function) {
    return [held = share(std::move(function))](const Batch& points, VectorOut values) {
        const py::gil_scoped_acquire acquire;
        values = (*held)(Points(points)).cast<VectorXd>();
    };
}

Objective::Gradient with_gradient(py::object function) {
    if (function.is_none()) {
        return {};
    }
    return [held = share(std::move(function))](const VectorIn& x, VectorOut gradient) {
        const py::gil_scoped_acquire acquire;
        const auto [value, slopes] = (*held)(copy_of(x)).cast<std::pair<double, VectorXd>>();
        Objective::require_gradient_length(slopes.size(), gradient.size());
        gradient = slopes;
        return value;
    };
}

void bind_objective(py::module_& module) {
    const py::call_guard<py::gil_scoped_release> without_gil;
    py::class_<Objective>(module, "Objective")
        .def_static("pointwise",
                    [](py::object value, py::object convert, py::object gradient, bool concurrent) {
                        return Objective{point_by_point(std::move(value), std::move(convert)),
                                         with_gradient(std::move(gradient)), concurrent};
                    })
        .def_static("vectorized",
                    [](py::object values, py::object gradient, bool concurrent) {
                        return Objective{all_at_once(std::move(values)),
                                         with_gradient(std::move(gradient)), concurrent};
                    })
        .def_static("parse", &Objective::parse, without_gil)
        .def_static("of", &Objective::of, without_gil)
        .def_static("unknowns", &Objective::unknowns, without_gil);
}

void bind_options(py::module_& module) {
    py::enum_<Method>(module, "Method")
        .value("hbmo", Method::Hbmo)
        .value("ehbmo", Method::Ehbmo)
        .value("black_hole", Method::BlackHole)
        .value("textbook_hbmo", Method::TextbookHbmo)
        .value("textbook_ehbmo", Method::TextbookEhbmo)
        .value("textbook_black_hole", Method::TextbookBlackHole);
    py::enum_<LocalSearch>(module, "LocalSearch")
        .value("cma", LocalSearch::Cma)
        .value("lbfgs", LocalSearch::Lbfgs)
        .value("coordinate", LocalSearch::Coordinate)
        .value("random_walk", LocalSearch::RandomWalk)
        .value("random_flip", LocalSearch::RandomFlip);
    py::class_<Bounds>(module, "Bounds")
        .def(py::init<VectorXd, VectorXd, std::vector<std::string>>());
    py::class_<ColonyOptions>(module, "ColonyOptions")
        .def_readwrite("queens", &ColonyOptions::queens)
        .def_readwrite("drones", &ColonyOptions::drones)
        .def_readwrite("spermatheca", &ColonyOptions::spermatheca)
        .def_readwrite("broods", &ColonyOptions::broods)
        .def_readwrite("workers", &ColonyOptions::workers)
        .def_readwrite("weights", &ColonyOptions::weights);
    py::class_<MinimizeOptions>(module, "MinimizeOptions")
        .def(py::init())
        .def_readwrite("method", &MinimizeOptions::method)
        .def_readwrite("max_evals", &MinimizeOptions::max_evals)
        .def_readwrite("seed", &MinimizeOptions::seed)
        .def_readwrite("start", &MinimizeOptions::start)
        .def_readwrite("target", &MinimizeOptions::target)
        .def_readwrite("stars", &MinimizeOptions::stars)
        .def_readonly("colony", &MinimizeOptions::colony);
}

/// What a callback sees; its cost does not grow with the run.
py::dict state_of(const Minimum& minimum) {
    py::dict state;
    state["x"] = copy_of(minimum.x);
    state["fun"] = minimum.value;
    state["nfev"] = minimum.evaluations;
    state["njev"] = minimum.gradients;
    state["nit"] = minimum.batches;
    return state;
}

py::dict outcome_of(const Minimum& minimum) {
    py::list history;
    py::list workers;
    for (const auto& [evaluation, value] : minimum.history) {
        history.append(py::make_tuple(evaluation, value));
    }
    for (const auto& [worker, runs, evaluations, improvements] : minimum.workers) {
        workers.append(py::make_tuple(worker, runs, evaluations, improvements));
    }
    py::dict outcome = state_of(minimum);
    outcome["status"] = static_cast<int>(minimum.stop);
    outcome["history"] = history;
    outcome["workers"] = workers;
    return outcome;
}

py::dict run(const Objective& objective, const Bounds& bounds, MinimizeOptions options,
             const Execution& execution, const py::object& callback) {
    options.execution = execution;
    if (!callback.is_none()) {
        options.callback = [&callback](const Minimum& minimum) {
            const py::gil_scoped_acquire acquire;
            return callback(state_of(minimum)).cast<bool>();
        };
    }
    return outcome_of(unlocked([&] { return minimize(objective, bounds, options); }));
}

} // namespace

void bind_optimize(py::module_& module) {
    bind_objective(module);
    bind_options(module);
    module.def("minimize", &run);
    // These keep the GIL, which is what stops two threads from telling at once.
    py::class_<Optimizer>(module, "Optimizer")
        .def(py::init<const Bounds&, const MinimizeOptions&>())
        .def("ask", [](const Optimizer& optimizer) { return Points(optimizer.ask()); })
        .def("tell", [](Optimizer& optimizer, const VectorXd& values) { optimizer.tell(values); })
        .def_property_readonly("done", &Optimizer::done)
        .def("outcome", [](const Optimizer& optimizer) { return outcome_of(optimizer.result()); });
}

} // namespace iterata::bindings
