#pragma once

#include "iterata/basins.hpp"
#include "iterata/bifurcation.hpp"
#include "iterata/catalogue.hpp"
#include "iterata/classify.hpp"
#include "iterata/cycles.hpp"
#include "iterata/fit.hpp"
#include "iterata/follow.hpp"
#include "iterata/lyapunov.hpp"
#include "iterata/map.hpp"
#include "iterata/optimize.hpp"
#include "iterata/orbit.hpp"
#include "iterata/stabilize.hpp"
