#include "bindings.hpp"

#include "iterata/indicators.hpp"

namespace iterata::bindings {
namespace {

using Ranges = std::vector<std::pair<std::string, Range>>;

Box to_box(const Ranges& ranges) {
    Box box;
    for (const auto& [name, range] : ranges) {
        box.emplace_back(name, Interval{range.first, range.second});
    }
    return box;
}

py::dict with_endings(py::dict arrays, Endings& endings) {
    arrays["trapped"] = give(endings.trapped);
    return with_escapes(std::move(arrays), endings.escapes);
}

py::dict from_alignment(Alignment result) {
    return with_escapes(py::dict("value"_a = give(result.value), "steps"_a = give(result.steps),
                                 "history"_a = give(result.history)),
                        result.escapes);
}

py::dict from_average(Average result) {
    return with_endings(py::dict("value"_a = give(result.value), "error"_a = give(result.error),
                                 "digits"_a = give(result.digits)),
                        result);
}

void bind_tangents(py::module_& module) {
    module.def("lyapunov_history", [](const Map& map, const Sweep& sweep,
                                      const Execution& execution, Index transient, Index steps,
                                      Index count, const Times& times) {
        LyapunovHistory result = unlocked([&] {
            return lyapunov_history(map, {sweep, transient, steps, count, times, execution});
        });
        return with_endings(py::dict("exponents"_a = give(result.exponents)), result);
    });
    module.def("finite_time_exponents", [](const Map& map, const Sweep& sweep,
                                           const Execution& execution, Index transient, Index steps,
                                           Index window, Index count) {
        FiniteTimeExponents result = unlocked([&] {
            return finite_time_exponents(map, {sweep, transient, steps, window, count, execution});
        });
        return with_endings(
            py::dict("exponents"_a = give(result.exponents), "states"_a = give(result.states)),
            result);
    });
    module.def("covariant_vectors", [](const Map& map, const Sweep& sweep,
                                       const Execution& execution, Index transient, Index steps,
                                       Index count, Index settle, bool keep) {
        CovariantVectors result = unlocked([&] {
            return covariant_vectors(map,
                                     {sweep, transient, steps, count, settle, keep, execution});
        });
        return with_endings(
            py::dict("states"_a = give(result.states), "vectors"_a = give(result.vectors),
                     "angles"_a = give(result.angles), "least_angle"_a = give(result.least_angle),
                     "mean_angle"_a = give(result.mean_angle)),
            result);
    });
    module.def("sali", [](const Map& map, const Sweep& sweep, const Execution& execution,
                          Index transient, Index steps, double threshold, const Times& times) {
        return from_alignment(unlocked(
            [&] { return sali(map, {sweep, transient, steps, threshold, times, execution}); }));
    });
    module.def("gali", [](const Map& map, const Sweep& sweep, const Execution& execution,
                          Index transient, Index steps, double threshold, const Times& times,
                          Index count) {
        return from_alignment(unlocked([&] {
            return gali(map, count, {sweep, transient, steps, threshold, times, execution});
        }));
    });
}

void bind_statistics(py::module_& module) {
    module.def("birkhoff_average", [](const Map& map, const Sweep& sweep,
                                      const Execution& execution, Index transient, Index steps,
                                      const std::string& expression) {
        return from_average(unlocked([&] {
            return birkhoff_average(map, expression, {sweep, transient, steps, execution});
        }));
    });
    module.def("rotation_number", [](const Map& map, const Sweep& sweep, const Execution& execution,
                                     Index transient, Index steps,
                                     const std::vector<std::string>& variables, double period,
                                     std::optional<Range> centre) {
        return from_average(unlocked([&] {
            return rotation_number(map,
                                   {sweep, transient, steps, variables, period, centre, execution});
        }));
    });
    module.def("escape_times",
               [](const Map& map, const Sweep& sweep, const Execution& execution, Index transient,
                  Index steps, const Ranges& bounds, const std::vector<Ranges>& holes) {
                   EscapeOptions options{sweep, transient, steps, to_box(bounds), {}, execution};
                   std::ranges::transform(holes, std::back_inserter(options.holes), to_box);
                   EscapeTimes result = unlocked([&] { return escape_times(map, options); });
                   return py::dict("steps"_a = give(result.steps), "exit"_a = give(result.exit));
               });
    module.def("mean_squared_displacement",
               [](const Map& map, const Sweep& sweep, const Execution& execution, Index transient,
                  Index steps, const std::vector<std::pair<std::string, Array>>& members,
                  const Times& times) {
                   std::vector<Axis> ensemble;
                   ensemble.reserve(members.size());
                   for (const auto& [name, values] : members) {
                       ensemble.push_back({name, {values.data(), values.data() + values.size()}});
                   }
                   Displacement result = unlocked([&] {
                       return mean_squared_displacement(
                           map, ensemble, {sweep, transient, steps, times, execution});
                   });
                   return py::dict("value"_a = give(result.squared), "drift"_a = give(result.drift),
                                   "members"_a = give(result.members));
               });
}

py::dict from_manifolds(Manifolds result) {
    py::list curves;
    for (ManifoldCurve& curve : result.curves) {
        curves.append(py::make_tuple(give(curve.points), curve.stable, curve.saddle));
    }
    py::list bounds;
    for (const auto& [name, range] : result.bounds) {
        bounds.append(Range(range.low, range.high));
    }
    return py::dict("saddles"_a = give(result.saddles), "curves"_a = curves, "bounds"_a = bounds,
                    "invertible"_a = result.invertible, "truncated"_a = result.truncated,
                    "omitted"_a = result.omitted);
}

} // namespace

void bind_indicators(py::module_& module) {
    module.def("log_spaced", &log_spaced);
    bind_tangents(module);
    bind_statistics(module);
    module.def("manifolds", [](const Map& map, const Execution& execution,
                               const std::vector<Table<double>>& saddles, const Ranges& bounds,
                               bool stable, bool unstable, double length, double resolution) {
        return from_manifolds(unlocked([&] {
            return manifolds(map, saddles,
                             {to_box(bounds), stable, unstable, length, resolution, execution});
        }));
    });
}

} // namespace iterata::bindings
