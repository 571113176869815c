#include "bindings.hpp"

#include "dynamics/ranges.hpp"
#include "iterata/iterata.hpp"

namespace iterata::bindings {

void bind_dynamics(py::module_& module) {
    module.def("orbit", [](const Map& map, const Sweep& sweep, const Execution& execution,
                           Index transient, Index steps) {
        Orbit result = unlocked([&] { return orbit(map, {sweep, transient, steps, execution}); });
        return with_escapes(
            py::dict("states"_a = give(result.states), "trapped"_a = give(result.trapped)),
            result.escapes);
    });
    module.def("lyapunov", [](const Map& map, const Sweep& sweep, const Execution& execution,
                              Index transient, Index steps, Index count) {
        Spectrum result =
            unlocked([&] { return lyapunov(map, {sweep, transient, steps, count, execution}); });
        return with_escapes(py::dict("exponents"_a = give(result.exponents),
                                     "stderr"_a = give(result.errors),
                                     "trapped"_a = give(result.trapped)),
                            result.escapes);
    });
    module.def("bifurcation", [](const Map& map, const Sweep& sweep, const Execution& execution,
                                 Index transient, Index steps, const std::string& variable,
                                 Index bins, std::optional<std::pair<double, double>> limits) {
        Diagram result = unlocked([&] {
            return bifurcation(map, {sweep, transient, steps, variable, bins, limits, execution});
        });
        return with_escapes(py::dict("values"_a = give(result.values), "limits"_a = result.limits),
                            result.escapes);
    });
    module.def("value_ranges", [](const Map& map, const Sweep& sweep, const Execution& execution,
                                  Index transient, Index steps, const std::string& variable) {
        Table<double> ranges = unlocked([&] {
            return dynamics::value_ranges(map,
                                          {sweep, transient, steps, variable, 0, {}, execution});
        });
        return py::dict("ranges"_a = give(ranges));
    });
    module.def("bin_limits", &dynamics::bin_limits);
    module.def("classify", [](const Map& map, const Sweep& sweep, const Execution& execution,
                              Index transient, Index steps, Index max_period, Index count) {
        Chart chart = unlocked(
            [&] { return classify(map, {sweep, transient, steps, max_period, count, execution}); });
        return py::dict("regime"_a = give(chart.regime), "period"_a = give(chart.period),
                        "exponents"_a = give(chart.exponents), "min"_a = give(chart.min),
                        "max"_a = give(chart.max), "mean"_a = give(chart.mean),
                        "extinct"_a = give(chart.extinct), "steps"_a = give(chart.steps),
                        "culprit"_a = give(chart.culprit), "stuck"_a = give(chart.stuck));
    });
}

} // namespace iterata::bindings
