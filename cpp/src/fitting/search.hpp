#pragma once

#include "fitting/likelihood.hpp"

namespace iterata::fitting {

/// The likeliest unknowns with all noise in the process, and with noise in the observations too.
/// A value is infinite if the map never gave finite predictions, or if that loss was not wanted.
struct Estimates {
    Quadratic one_step;
    Quadratic kalman;
};

/// Searches the whole box, and polishes what it finds.
Estimates search(const Likelihood& likelihood, const FitOptions& options);

} // namespace iterata::fitting
