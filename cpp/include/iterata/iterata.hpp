#pragma once

// Every function here may be called from several threads at once, on shared maps and options too.
// The library keeps no global state and prints nothing. Bad arguments throw std::invalid_argument,
// and a job that is too large std::length_error.

#include "iterata/basins.hpp"
#include "iterata/bifurcation.hpp"
#include "iterata/catalogue.hpp"
#include "iterata/classify.hpp"
#include "iterata/cycles.hpp"
#include "iterata/fit.hpp"
#include "iterata/follow.hpp"
#include "iterata/indicators.hpp"
#include "iterata/lambda.hpp"
#include "iterata/lyapunov.hpp"
#include "iterata/manifolds.hpp"
#include "iterata/map.hpp"
#include "iterata/network.hpp"
#include "iterata/optimize.hpp"
#include "iterata/orbit.hpp"
#include "iterata/raster.hpp"
#include "iterata/stabilize.hpp"
#include "iterata/stepper.hpp"
#include "iterata/sugeno.hpp"
