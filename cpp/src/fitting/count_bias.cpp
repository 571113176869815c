#include "fitting/count_bias.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

constexpr Index simulations = 39;

/// A row for each simulation, with the states of all the data's rows one after another.
Table<double> simulate(const Problem& problem, const Fit& fitted, std::uint64_t seed) {
    const Data& data = *problem.data;
    const Index d = problem.dimension();
    Table<double> series = Table<double>::Zero(simulations, data.rows() * d);
    Ensemble ensemble = fitted.ensemble;
    Execution execution = *problem.execution;
    execution.progress = {};
    for (Index r = 0; r < data.replicates(); ++r) {
        const Index first = data.edges[r];
        if (const Index steps = data.edges[r + 1] - first - 1; steps > 0) {
            ensemble.ends = fitted.states.row(first);
            series.middleCols((first + 1) * d, steps * d) =
                forecast(fitted.map, ensemble, {steps, simulations, seed + r, execution});
        }
    }
    return series;
}

/// The data, with simulated values in place of those that are predicted.
Data as_seen(Data data, const Table<double>& series, Index simulation) {
    const Index observed = std::ssize(data.observed);
    for (Index entry = 0; entry < data.counted.size(); ++entry) {
        if (data.counted(entry) != 0) {
            const Index row = entry / observed;
            const int i = data.observed[entry % observed];
            data.values(row, i) = series(simulation, row * data.map.dimension() + i);
        }
    }
    return data;
}

} // namespace

Vector count_bias(const Problem& problem, const Solution& solution, const Fit& fitted,
                  std::uint64_t seed, exec::Worker& worker) {
    const Data& data = *problem.data;
    const Quadratic& estimate = solution.filter;
    Vector bias = Vector::Zero(data.parameters);
    if (!data.drivers.empty()) {
        return bias;
    }
    const Table<double> series = simulate(problem, fitted, seed);
    const Bounds bounds = bounds_for(problem, solution.loss);
    Matrix errors(simulations, data.parameters);
    for (Index s = 0; s < simulations; ++s) {
        if (series.row(s).hasNaN()) {
            return bias; // orbits that escape are not like the data
        }
        const Data seen = as_seen(data, series, s);
        const Problem again(seen, problem.noise, *problem.execution);
        Filter filter(again, worker);
        const Vector found = Likelihood(filter).maximise(estimate.x, bounds, refit_tolerance).x;
        errors.row(s) = (found - estimate.x).head(data.parameters);
    }
    for (Index i = 0; i < data.parameters; ++i) {
        std::sort(errors.col(i).begin(), errors.col(i).end());
        // A poor model's simulations say little about the data, so they count for little.
        const double most = 1.5 / std::sqrt(estimate.information(i, i));
        bias(i) = std::clamp(errors(simulations / 2, i), -most, most);
    }
    return bias;
}

} // namespace iterata::fitting
