#pragma once

#include "iterata/classify.hpp"
#include "iterata/cycles.hpp"

#include <array>
#include <limits>

namespace iterata {

enum class EventKind : std::uint8_t { Fold, Branch, Flip, NeimarkSacker, BorderCollision };
enum class Criticality : std::uint8_t { None, Supercritical, Subcritical, Degenerate };
/// What a border collision does to the cycle.
enum class Outcome : std::uint8_t {
    None,
    Persists, ///< it crosses, and goes on
    Folds,    ///< it meets another cycle there, and both vanish
    Vanishes,
};

struct Collision {
    int border = -1; ///< its place in Map::borders
    int step = 0;    ///< the point of the cycle that is on it
    Outcome outcome = Outcome::None;
    /// Where an orbit goes from that point, with the parameter a little past the collision.
    Regime regime = Regime::Undecided;
    Index period = 0;
};

struct Event {
    EventKind kind = EventKind::Fold;
    std::string parameter;
    double value = 0;
    Table<double> points;
    ComplexVector multipliers;
    /// Of the normal form, with a unit eigenvector (Kuznetsov 2004); NaN at a border.
    double coefficient = std::numeric_limits<double>::quiet_NaN();
    Criticality criticality = Criticality::None;
    Collision collision = {};
    Table<double> pieces; ///< each point's side of each border, on the way to the event
    double span = 1;      ///< of the range that was followed, as a scale for the parameter
};

/// A curve of cycles of one period.
struct Branch {
    Table<double> values; ///< a row for each cycle, a column for each parameter
    Table<double> points; ///< a row for each cycle: its points, one after another
    Table<std::complex<double>> multipliers;
    Column<bool> stable;
    Index period = 1;
    std::string reason; ///< why it ends
};

struct FollowOptions {
    /// The points of the cycle to begin on; by default the attractor at the start of the range.
    Table<double> cycle = {};
    /// The parameter's value for `cycle`, if not the start. From inside the range it goes both
    /// ways.
    double cycle_value = std::numeric_limits<double>::quiet_NaN();
    Index max_period = 16; ///< for the doubled cycles that are followed too
    Execution execution = {};
};

struct Continuation {
    std::vector<Branch> branches;
    std::vector<Event> events; ///< from the start of the range to its stop
};

/// Follows a cycle as a parameter goes from `start` to `stop`, by pseudo-arclength continuation.
Continuation follow(const Map& map, const std::string& parameter, double start, double stop,
                    const FollowOptions& options = {});

/// The curve of a fold, flip, Neimark-Sacker point or border collision as a second parameter
/// varies. It is two branches, which leave the event in opposite directions.
std::array<Branch, 2> follow_curve(const Map& map, const Event& event, const std::string& second,
                                   Interval range, const Execution& execution = {});

} // namespace iterata
