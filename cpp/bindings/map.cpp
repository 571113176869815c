#include "bindings.hpp"

#include "exec/kernel.hpp"
#include "iterata/catalogue.hpp"
#include "nn/listing.hpp"

namespace iterata::bindings {
namespace {

Callback::Function wrap(py::object function) {
    if (function.is_none()) {
        return {};
    }
    return [held = share(std::move(function))](std::span<const double> state,
                                               std::span<const double> parameters,
                                               std::span<double> out) {
        const py::gil_scoped_acquire acquire;
        const auto values =
            py::cast<Array>((*held)(Array(std::ssize(state), state.data()),
                                    Array(std::ssize(parameters), parameters.data())));
        if (values.size() != std::ssize(out)) {
            throw std::invalid_argument("the callback gave " + std::to_string(values.size()) +
                                        " values where " + std::to_string(out.size()) +
                                        " are needed");
        }
        std::copy_n(values.data(), out.size(), out.begin());
    };
}

py::tuple list_graph(const Map& map) {
    const models::Listing listing = models::list_graph(map.engine().model());
    py::list nodes;
    for (const auto& [op, operands, value, varies, in_a_root] : listing.nodes) {
        nodes.append(py::make_tuple(op, py::tuple(py::cast(operands)), value, varies, in_a_root));
    }
    return py::make_tuple(nodes, listing.next, listing.periods);
}

} // namespace

void bind_map(py::module_& module) {
    py::class_<Map>(module, "Map")
        .def_static("declare", &Map::declare, py::call_guard<py::gil_scoped_release>())
        .def_static("from_callback",
                    [](py::object step, py::object jacobian, py::object borders,
                       std::vector<std::string> border_names, std::vector<std::string> variables,
                       std::vector<std::string> parameters) {
                        return Map::from_callback({wrap(std::move(step)), wrap(std::move(jacobian)),
                                                   wrap(std::move(borders)),
                                                   std::move(border_names)},
                                                  std::move(variables), std::move(parameters));
                    })
        .def("with_params", &Map::with_params)
        .def("with_start", &Map::with_start)
        .def("with_start_of", &Map::with_start_of)
        .def("with_name", &Map::with_name)
        .def_property_readonly("name", &Map::name)
        .def_property_readonly("equations", &Map::equations)
        .def_property_readonly("variables", &Map::variables)
        .def_property_readonly("parameters", &Map::parameters)
        .def_property_readonly("dimension", &Map::dimension)
        .def_property_readonly("inputs", &Map::inputs)
        .def_property_readonly("angles", &Map::angles)
        .def_property_readonly("borders", &Map::borders)
        .def("step", &Map::operator())
        .def("jacobian", &Map::jacobian)
        .def("region", &Map::region);

    py::class_<CatalogueEntry>(module, "CatalogueEntry")
        .def_readonly("name", &CatalogueEntry::name)
        .def_readonly("description", &CatalogueEntry::description)
        .def_readonly("source", &CatalogueEntry::source)
        .def_property_readonly(
            "regime", [](const CatalogueEntry& entry) { return static_cast<int>(entry.regime); })
        .def("map", &CatalogueEntry::map);
    module.def("catalogue", &catalogue);
    module.def("logistic_lattice", &logistic_lattice);
    module.def("list_graph", &list_graph);
}

} // namespace iterata::bindings
