#include "bindings.hpp"

#include "iterata/iterata.hpp"

#include <pybind11/complex.h>

namespace iterata::bindings {
namespace {

template <class Enum> int code(Enum value) { return static_cast<int>(value); }

template <class Items, class Convert> py::list list_of(Items& items, Convert convert) {
    py::list list;
    for (auto& item : items) {
        list.append(convert(item));
    }
    return list;
}

py::dict from_cycle(Cycle& cycle) {
    return py::dict("points"_a = give(cycle.points), "multipliers"_a = give(cycle.multipliers),
                    "kind"_a = code(cycle.kind), "itinerary"_a = cycle.itinerary,
                    "continuum"_a = cycle.continuum, "extent"_a = give(cycle.extent));
}

py::dict from_branch(Branch& branch) {
    return py::dict("values"_a = give(branch.values), "points"_a = give(branch.points),
                    "multipliers"_a = give(branch.multipliers), "stable"_a = give(branch.stable),
                    "period"_a = branch.period, "reason"_a = branch.reason);
}

py::dict from_event(Event& event) {
    const Collision& collision = event.collision;
    return py::dict("kind"_a = code(event.kind), "value"_a = event.value,
                    "points"_a = give(event.points), "multipliers"_a = give(event.multipliers),
                    "coefficient"_a = event.coefficient, "criticality"_a = code(event.criticality),
                    "border"_a = collision.border, "step"_a = collision.step,
                    "outcome"_a = code(collision.outcome), "regime"_a = code(collision.regime),
                    "period"_a = collision.period, "pieces"_a = give(event.pieces));
}

py::dict from_attractor(Attractor& attractor) {
    return py::dict("regime"_a = code(attractor.regime), "period"_a = attractor.period,
                    "points"_a = give(attractor.points), "exponents"_a = give(attractor.exponents),
                    "continuum"_a = attractor.continuum);
}

void bind_cycles(py::module_& module) {
    module.def("cycles", [](const Map& map, const Execution& execution, Index period,
                            const std::vector<std::pair<std::string, Range>>& bounds, Index starts,
                            Index limit) {
        CyclesOptions options{.starts = starts, .limit = limit, .execution = execution};
        for (const auto& [name, range] : bounds) {
            options.bounds.emplace_back(name, Interval{range.first, range.second});
        }
        Cycles found = unlocked([&] { return cycles(map, period, options); });
        const auto from_bound = [](const auto& bound) {
            return std::pair(bound.first, Range(bound.second.low, bound.second.high));
        };
        return py::dict("cycles"_a = list_of(found.cycles, from_cycle),
                        "bounds"_a = list_of(found.bounds, from_bound), "starts"_a = found.starts,
                        "truncated"_a = found.truncated);
    });
    module.def("basins", [](const Map& map, const Sweep& sweep, const Execution& execution,
                            Index /*transient*/, Index steps, Index max_attractors) {
        Basins found =
            unlocked([&] { return basins(map, {sweep, steps, max_attractors, execution}); });
        return py::dict("labels"_a = give(found.labels),
                        "attractors"_a = list_of(found.attractors, from_attractor));
    });
}

void bind_continuation(py::module_& module) {
    module.def("follow",
               [](const Map& map, const Execution& execution, const std::string& parameter,
                  Range range, const Table<double>& cycle, double cycle_value, Index max_period) {
                   Continuation found = unlocked([&] {
                       return follow(map, parameter, range.first, range.second,
                                     {cycle, cycle_value, max_period, execution});
                   });
                   return py::dict("branches"_a = list_of(found.branches, from_branch),
                                   "events"_a = list_of(found.events, from_event));
               });
    module.def("follow_curve", [](const Map& map, const Execution& execution, int kind,
                                  const std::string& parameter, double value,
                                  const Table<double>& points, const Table<double>& pieces,
                                  int border, int step, double span, const std::string& second,
                                  Range range) {
        const Event event{.kind = static_cast<EventKind>(kind),
                          .parameter = parameter,
                          .value = value,
                          .points = points,
                          .multipliers = {},
                          .collision = {border, step},
                          .pieces = pieces,
                          .span = span};
        auto halves = unlocked([&] {
            return follow_curve(map, event, second, {range.first, range.second}, execution);
        });
        return list_of(halves, from_branch);
    });
}

void bind_control(py::module_& module) {
    module.def("stabilize",
               [](const Map& map, const Execution& execution, const Table<double>& points,
                  const std::vector<std::string>& control, int method,
                  const std::vector<std::complex<double>>& poles, const Eigen::MatrixXd& state_cost,
                  const Eigen::MatrixXd& push_cost, const Eigen::MatrixXd& gain, double cap) {
                   Controller made = unlocked([&] {
                       return stabilize(map, points,
                                        {control, static_cast<ControlMethod>(method), poles,
                                         state_cost, push_cost, gain, cap, execution});
                   });
                   return py::dict("map"_a = made.map, "control"_a = made.control,
                                   "points"_a = give(made.points), "gain"_a = made.gain,
                                   "multipliers"_a = give(made.multipliers));
               });
    module.def("is_controllable", &is_controllable, py::call_guard<py::gil_scoped_release>());
}

} // namespace

void bind_skeleton(py::module_& module) {
    bind_cycles(module);
    bind_continuation(module);
    bind_control(module);
}

} // namespace iterata::bindings
