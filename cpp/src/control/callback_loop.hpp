#pragma once

#include "iterata/map.hpp"

namespace iterata::control {

/// The step of a callback map joined to a law, as Wiring::law gives it. `inputs` holds the place
/// of each control among the plant's inputs. The parameters are the plant's and then the law's.
Callback::Function callback_loop(const Map& plant, const Map& law, std::vector<int> inputs);

} // namespace iterata::control
