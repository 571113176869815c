#pragma once

#include "iterata/map.hpp"

#include <algorithm>

namespace iterata::dynamics {

inline std::vector<std::string> names_in(const Values& values) {
    std::vector<std::string> names(values.size());
    std::ranges::transform(values, names.begin(), &Values::value_type::first);
    return names;
}

} // namespace iterata::dynamics
