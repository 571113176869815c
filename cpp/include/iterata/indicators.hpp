#pragma once

#include "iterata/manifolds.hpp"

#include <optional>

namespace iterata {

/// Steps after the transient at which to take a value: ascending, from 1 to `steps`.
using Times = std::vector<Index>;

/// At most `count` times, evenly spread on a logarithmic scale. The last is `steps`.
Times log_spaced(Index steps, Index count = 200);

/// How the orbits of a sweep ended.
struct Endings {
    Escapes escapes;
    /// The orbit fell exactly onto a repelling cycle and could not be shaken off.
    Column<bool> trapped;
};

struct HistoryOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 10'000;
    Index count = 0;  ///< how many of the largest exponents; 0: all
    Times times = {}; ///< log_spaced(steps) if empty
    Execution execution = {};
};

struct LyapunovHistory : Endings {
    Times times;
    Table<double> exponents; ///< each row is [time][exponent]; NaN once the orbit has escaped
};

/// What `lyapunov` would give if it stopped at each of the times.
LyapunovHistory lyapunov_history(const Map& map, const HistoryOptions& options = {});

struct FiniteTimeOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 10'000; ///< what does not fill a window is left out
    Index window = 100;
    Index count = 0;
    Execution execution = {};
};

struct FiniteTimeExponents : Endings {
    Table<double> exponents; ///< [window][exponent]; NaN once the orbit has escaped
    Table<double> states;    ///< [window][variable]: where each window begins
};

/// The growth rate of each Gram-Schmidt vector in successive windows. They are not sorted, so the
/// mean of each is its Lyapunov exponent.
FiniteTimeExponents finite_time_exponents(const Map& map, const FiniteTimeOptions& options = {});

struct CovariantOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 1000;
    Index count = 0;
    /// The steps in which the vectors converge: the last of the transient, and as many at the end.
    Index settle = 500;
    bool keep = true; ///< false: only the least and mean angles
    Execution execution = {};
};

/// All is NaN for an orbit that escaped.
struct CovariantVectors : Endings {
    Table<double> states;      ///< [step][variable], from the state after the transient
    Table<double> vectors;     ///< [step][vector][variable], of length 1, most expanding first
    Table<double> angles;      ///< [step][pair]: between each vector and the next, 0 to pi/2
    Table<double> least_angle; ///< [pair]
    Table<double> mean_angle;  ///< [pair]
};

/// Covariant Lyapunov vectors, by the method of Ginelli and others (2007).
CovariantVectors covariant_vectors(const Map& map, const CovariantOptions& options = {});

struct AlignmentOptions {
    Sweep sweep = {};
    Index transient = 0;
    Index steps = 1000;
    double threshold = 1e-12; ///< an index is followed until it is no more than this
    Times times = {};         ///< of the history
    Execution execution = {};
};

struct Alignment {
    Column<double> value;       ///< the last; NaN where the orbit escaped
    Column<std::int64_t> steps; ///< at which it reached the threshold, or -1
    Table<double> history;      ///< keeps its last value once it has
    Escapes escapes;
};

/// The generalised alignment index: the volume that `count` unit tangent vectors span (Skokos,
/// Bountis and Antonopoulos 2007).
Alignment gali(const Map& map, Index count, const AlignmentOptions& options = {});
/// The smaller alignment index: the lesser of |u + v| and |u - v|, for two (Skokos 2001).
Alignment sali(const Map& map, const AlignmentOptions& options = {});

struct AverageOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 10'000;
    Execution execution = {};
};

/// All is NaN for an orbit that escaped.
struct Average : Endings {
    Column<double> value;
    Column<double> error;  ///< the difference between the values of the run's two halves
    Column<double> digits; ///< to which those agree, from 0 to 16
};

/// The average of a variable, helper or expression, weighted by exp(-1/(t(1 - t))). On a regular
/// orbit it converges faster than any power of the steps (Das and Yorke 2018).
Average birkhoff_average(const Map& map, const std::string& expression,
                         const AverageOptions& options = {});

struct RotationOptions {
    Sweep sweep = {};
    Index transient = 1000;
    Index steps = 10'000;
    /// One angle, or two variables that turn about a centre. By default the first angle, or else
    /// the first two variables.
    std::vector<std::string> variables = {};
    double period = 0; ///< of an angle whose equation is not a `mod`
    std::optional<std::pair<double, double>> centre = {}; ///< by default each orbit's mean
    Execution execution = {};
};

/// Turns a step, as a weighted average. An angle whose equation is a `mod` advances by what is
/// inside it. About a centre the value is above -1/2 and at most 1/2, anticlockwise.
Average rotation_number(const Map& map, const RotationOptions& options = {});

struct EscapeOptions {
    Sweep sweep = {};
    Index transient = 0;
    Index steps = 1000;
    /// Edges included, and they may be infinite. A name is a variable, helper or expression.
    Box bounds = {};
    std::vector<Box> holes = {}; ///< an orbit also leaves by entering one of these
    Execution execution = {};
};

struct EscapeTimes {
    static constexpr int stayed = -1;
    static constexpr int infinite = -2; ///< it passed 1e150
    static constexpr int undefined = -3;

    Column<std::int64_t> steps; ///< the first outside, counted after the transient; or -1
    /// 2i below the i-th bound and 2i + 1 above it, then the holes in order; or one of the above.
    Column<std::int32_t> exit;
};

EscapeTimes escape_times(const Map& map, const EscapeOptions& options = {});

struct DisplacementOptions {
    Sweep sweep = {}; ///< each point has the whole ensemble; `carry` is refused
    Index transient = 0;
    Index steps = 1000;
    Times times = {}; ///< log_spaced(steps) if empty
    Execution execution = {};
};

struct Displacement {
    Times times;
    Table<double> squared;        ///< [time][variable]
    Table<double> drift;          ///< [time][variable]: the mean displacement
    Column<std::int64_t> members; ///< those that did not escape, over which the means are taken
};

/// The mean squared displacement from the state after the transient, with angles unwrapped. Each
/// axis of the ensemble has one value for each member.
Displacement mean_squared_displacement(const Map& map, const std::vector<Axis>& ensemble,
                                       const DisplacementOptions& options = {});

} // namespace iterata
