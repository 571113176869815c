#pragma once

#include "dynamics/tangents.hpp"

namespace iterata::dynamics {

/// An orbit has returned when it is this near, in units of its variables' scales.
inline constexpr double return_tolerance = 1e-6;

/// A variable's scale: its size now, but no less than a millionth of its greatest, so that one
/// that dies away is seen to settle.
inline double scale_of(double size, double greatest) {
    return std::max({size, 1e-6 * greatest, 1e-290});
}

/// The rows in which a round of the classifier gathers its evidence.
struct RoundRows : Rows {
    RoundRows(const expr::Model& model, int count) : Rows(model), tangents(*this, count) {}

    TangentRows tangents;
    // What a point takes with it from round to round, besides its inputs and tangents.
    int origin = take(dimension);     // its start, in case it has to begin again
    int last_size = take(dimension);  // in the round before
    int last_range = take(dimension); // NaN in the first round
    int last_exponents = take(tangents.count);
    int last_vote = take();
    int point = take();
    // Gathered in the round.
    int min = take(dimension);
    int max = take(dimension);
    int sum = take(dimension);
    int lag = take();     // of the first return; the length of the round if there was none
    int closest = take(); // of all returns
    int closest_early = take();
    int reference = take(dimension); // the state at its start
    int per_scale = take(dimension);
};

/// The kernel of a round.
const Kernel& round_kernel(const Job& job, const RoundRows& rows, bool kicked);

/// Runs a block through a round of `length` steps. Returns within `early` steps are told apart.
void run_round(Block& block, Tangents& tangents, const Kernel& kernel, const RoundRows& rows,
               Index length, Index early);

/// The lengths of the rounds: 512, 1024, ..., with `budget` steps in all.
std::vector<Index> round_lengths(Index budget);

/// Rounds this long measure the smoothed exponent finely enough to call it zero.
inline constexpr Index long_round = 8192;

} // namespace iterata::dynamics
