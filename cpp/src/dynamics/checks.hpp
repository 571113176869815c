#pragma once

#include "iterata/execution.hpp"
#include "iterata/map.hpp"

#include <limits>

namespace iterata::dynamics {

inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr Index max_steps = 1'000'000'000'000'000;

/// The map's name, or "the map".
std::string title_of(const Map& map);
std::string quote(double value);

void require_range(std::string_view name, Index value, Index least, Index most);
/// That `value` will do for the map's input of that index.
void require_usable(const Map& map, int input, double value);
/// That the input has been given a value.
void require_value(const Map& map, int input);
/// That every parameter has a value.
void require_parameters(const Map& map);
/// The place among the inputs of a name that must be a parameter; `asker` is quoted if it is not.
int parameter_index(const Map& map, const std::string& name, std::string_view asker);

} // namespace iterata::dynamics
