#pragma once

#include "iterata/bifurcation.hpp"
#include "iterata/catalogue.hpp"
#include "iterata/classify.hpp"
#include "iterata/fit.hpp"
#include "iterata/lyapunov.hpp"
#include "iterata/map.hpp"
#include "iterata/optimize.hpp"
#include "iterata/orbit.hpp"
