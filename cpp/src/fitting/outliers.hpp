#pragma once

#include "fitting/explanation.hpp"

namespace iterata::fitting {

/// The log-likelihood of all the given values, in which an outlier has the chance of a blunder.
/// So it compares explanations that leave out different values.
double merit(const Data& given, const Explanation& explanation);

// These two replace `best` by an explanation of greater merit, if they find one.

/// Tries the values that lie far from all the others.
void screen_extremes(const Data& given, Explanation& best, const FitOptions& options, Stage stage);

/// Tries, one at a time, the values that the filter predicts worst.
void screen_surprises(const Data& given, Explanation& best, const FitOptions& options, Stage stage);

/// Whether shooting's orbits pass near every value. Then what surprises the filter is only its own
/// error of linearising.
bool follows_every_value(const Solution& solution);

} // namespace iterata::fitting
