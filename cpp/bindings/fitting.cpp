#include "bindings.hpp"

#include "iterata/fit.hpp"

namespace iterata::bindings {
namespace {

using FreeRanges = std::vector<std::tuple<std::string, double, double>>;

py::dict to_dict(Ensemble& ensemble) {
    return py::dict("parameters"_a = ensemble.parameters, "samples"_a = give(ensemble.samples),
                    "ends"_a = give(ensemble.ends), "noise"_a = static_cast<int>(ensemble.noise),
                    "process_sd"_a = give(ensemble.process_sd),
                    "observation_sd"_a = give(ensemble.observation_sd),
                    "floor"_a = give(ensemble.floor));
}

Ensemble to_ensemble(const py::dict& fields) {
    return {fields["parameters"].cast<std::vector<std::string>>(),
            fields["samples"].cast<Table<double>>(),
            fields["ends"].cast<Table<double>>(),
            static_cast<Noise>(fields["noise"].cast<int>()),
            fields["process_sd"].cast<Eigen::VectorXd>(),
            fields["observation_sd"].cast<Eigen::VectorXd>(),
            fields["floor"].cast<Eigen::VectorXd>()};
}

py::dict to_dict(Fit& fit) {
    py::list doubts;
    for (const Doubt doubt : fit.doubts) {
        doubts.append(static_cast<int>(doubt));
    }
    py::list outliers;
    for (const Cell& cell : fit.outliers) {
        outliers.append(py::make_tuple(cell.row, cell.variable));
    }
    return py::dict("map"_a = fit.map, "loss"_a = static_cast<int>(fit.loss),
                    "segment"_a = fit.segment, "ensemble"_a = to_dict(fit.ensemble),
                    "doubts"_a = doubts, "outliers"_a = outliers, "states"_a = give(fit.states),
                    "predicted"_a = give(fit.predicted), "likelihood"_a = fit.log_likelihood,
                    "observations"_a = fit.observations, "unknowns"_a = fit.unknowns);
}

} // namespace

void bind_fitting(py::module_& module) {
    module.def("fit", [](const Map& map, const std::vector<Table<double>>& replicates,
                         const FreeRanges& free, const std::vector<std::string>& drivers, int loss,
                         int noise, bool keep_outliers, Index segment, Index bootstrap,
                         Index max_evals, std::uint64_t seed, const Execution& execution) {
        FitOptions options{{},
                           drivers,
                           static_cast<Loss>(loss),
                           static_cast<Noise>(noise),
                           keep_outliers,
                           segment,
                           bootstrap,
                           max_evals,
                           seed,
                           execution};
        for (const auto& [name, lower, upper] : free) {
            options.free.push_back({name, lower, upper});
        }
        Fit result = unlocked([&] { return fit(map, replicates, options); });
        return to_dict(result);
    });
    module.def("forecast", [](const Map& map, const py::dict& fields, Index steps, Index members,
                              std::uint64_t seed, const Execution& execution) {
        const Ensemble ensemble = to_ensemble(fields);
        return unlocked([&] { return forecast(map, ensemble, {steps, members, seed, execution}); });
    });
}

} // namespace iterata::bindings
