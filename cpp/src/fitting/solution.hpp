#pragma once

#include "fitting/likelihood.hpp"
#include "fitting/shooting.hpp"

namespace iterata::fitting {

/// The estimate under one loss.
struct Solution {
    Loss loss = Loss::OneStep;
    Quadratic filter;  // at the estimate
    double least = 0;  // the filter's least value, at which AIC is taken
    Index segment = 0; // these three are for shooting
    Volley volley = {};
    Paths paths = {};
    Vector bias = {}; // of the parameters, in a fit to counts
};

} // namespace iterata::fitting
