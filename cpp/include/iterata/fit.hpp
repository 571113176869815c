#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

namespace iterata {

/// Where a fit takes the noise to be.
enum class Loss : std::uint8_t {
    Auto,     ///< chosen from the others by likelihood
    OneStep,  ///< in the process: each row is predicted from the one before
    Shooting, ///< in the observations: short orbits, each with its own start, follow the data
    Kalman,   ///< in both: rows are predicted by the extended Kalman filter
};

/// The scale on which the noise is additive. For an angle that is always its own.
enum class Noise : std::uint8_t {
    Auto, ///< the likeliest of Additive, Log for positive values, and the last two for counts
    Additive,
    Log,
    Sqrt,
    Poisson, ///< Log, and each value is a Poisson count with that mean. It needs the filter
};

/// Why the data do not determine a parameter.
enum class Doubt : std::uint8_t {
    None,
    Confounded,  ///< it has no effect that other unknowns cannot undo
    Weak,        ///< its interval would be wider than its bounds
    NoiseSource, ///< it is determined only if the noise is in the process, which is not clear
};

/// The bounds of a parameter to estimate, or of the start of a variable that is never observed.
struct Range {
    std::string name;
    double lower = 0;
    double upper = 0;
};

struct FitOptions {
    std::vector<Range> free = {};
    /// Parameters whose values are in the data, in columns after the variables'. A row's value
    /// drives the step from that row to the next.
    std::vector<std::string> drivers = {};
    Loss loss = Loss::Auto;
    Noise noise = Noise::Auto;
    /// Otherwise values that are likelier to be blunders than noise are fitted as gaps.
    bool keep_outliers = false;
    Index segment = 0;     ///< rows in a segment of Loss::Shooting; 0: from how fast errors grow
    Index bootstrap = 399; ///< how many refits
    Index max_evals = 0;   ///< of each global search; 0: 500 for each unknown
    std::uint64_t seed = 0;
    Execution execution = {};
};

/// What is known of a map and its last state, as samples.
struct Ensemble {
    std::vector<std::string> parameters;
    Table<double> samples; ///< a row for each refit; with no bootstrap, the estimate alone
    Table<double> ends;    ///< for each sample, the state at the last row of the data
    Noise noise = Noise::Additive;
    RealVector process_sd;     ///< of each variable, on the scale of `noise`
    RealVector observation_sd; ///< likewise
    RealVector floor;          ///< the least value of each variable, if it has one
};

/// A place in the data. Rows are counted through the replicates in turn.
struct Cell {
    Index row = 0;
    int variable = 0;
};

struct Fit {
    Map map; ///< with the estimates, the first replicate's start and the drivers' last values
    Loss loss = Loss::OneStep;
    Index segment = 0;
    Ensemble ensemble = {};
    std::vector<Doubt> doubts = {}; ///< for each of `ensemble.parameters`
    /// For each row of the replicates in turn, the estimated state.
    Table<double> states = {};
    /// Likewise, the observed variables as predicted from the rows before; NaN in a first row.
    Table<double> predicted = {};
    std::vector<Cell> outliers = {}; ///< the values that were left out
    /// The filter's greatest, of the values as given, after each replicate's first row. An outlier
    /// counts with the chance of such a blunder.
    double log_likelihood = 0;
    Index observations = 0; ///< the values that it counts
    Index unknowns = 0;     ///< parameters, unobserved starts and levels of noise

    [[nodiscard]] double aic() const {
        return 2 * static_cast<double>(unknowns) - 2 * log_likelihood;
    }
};

/// Estimates parameters from series that have a row for each step, a column for each variable and
/// NaN where nothing was observed. The same seed gives the same result, whatever the threads.
Fit fit(const Map& map, const std::vector<Table<double>>& replicates, const FitOptions& options);

struct ForecastOptions {
    Index steps = 10;
    Index members = 2000;
    std::uint64_t seed = 0;
    Execution execution = {};
};

/// Possible future observations. Each row holds `steps` states, one after another, and NaN from
/// where its orbit escaped.
Table<double> forecast(const Map& map, const Ensemble& ensemble,
                       const ForecastOptions& options = {});

} // namespace iterata
