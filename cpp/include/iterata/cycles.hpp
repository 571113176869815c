#pragma once

#include "iterata/map.hpp"
#include "iterata/sweep.hpp"

#include <complex>

namespace iterata {

/// Neutral: a multiplier is on the unit circle.
enum class CycleKind : std::uint8_t { Sink, Source, Saddle, Neutral };

struct Cycle {
    Table<double> points;      ///< a row for each, in the order visited, from the least
    ComplexVector multipliers; ///< largest first
    CycleKind kind = CycleKind::Neutral;
    /// For each point, its side of each border: L, R, a whole part, or - for one that is not in
    /// play.
    std::string itinerary;
    int continuum = 0; ///< the dimension of the family of cycles that it stands for; 0 if isolated
    Table<double> extent; ///< of a family: each variable's least and greatest value that was seen
};

struct Interval {
    double low = 0;
    double high = 0;
};
using Box = std::vector<std::pair<std::string, Interval>>;

struct CyclesOptions {
    /// Edges included. A variable left out gets a range that takes in the attractor and the origin.
    Box bounds = {};
    Index starts = 0;     ///< of Newton's method; 0: until they have long found nothing new
    Index limit = 20'000; ///< the search stops at this many cycles
    Execution execution = {};
};

struct Cycles {
    std::vector<Cycle> cycles;
    Box bounds; ///< of every variable
    Index starts = 0;
    bool truncated = false; ///< by the limit
};

/// The distinct cycles of that least period, stable or not, that lie wholly inside the bounds.
/// They are found by multiple shooting from many starts, so none is false but some could be missed.
Cycles cycles(const Map& map, Index period, const CyclesOptions& options = {});

inline Cycles fixed_points(const Map& map, const CyclesOptions& options = {}) {
    return cycles(map, 1, options);
}

} // namespace iterata
