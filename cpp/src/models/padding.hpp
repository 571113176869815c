#pragma once

#include "iterata/execution.hpp"

namespace iterata::models {

constexpr Index round_up(Index count, Index step) { return (count + step - 1) / step * step; }

} // namespace iterata::models
