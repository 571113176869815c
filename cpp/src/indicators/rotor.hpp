#pragma once

#include "indicators/shared.hpp"

namespace iterata::indicators {

enum class Kind : std::uint8_t {
    Lifted,   // an angle with a `mod`
    Sheared,  // one that advances by another angle, and so jumps by a turn where that wraps
    Periodic, // a variable with a given period
    Planar,   // two about a centre
};

/// What turns, for a rotation number.
struct Rotor {
    Kind kind;
    std::vector<int> variables;
};

Rotor rotor_of(const Map& map, const RotationOptions& options);

/// Another angle, old or new, a multiple of which is a term of this one's advance; or -1.
int added_angle(const expr::Model& model, int own);

} // namespace iterata::indicators
