#pragma once

#include "iterata/follow.hpp"
#include "skeleton/shooting.hpp"

namespace iterata::skeleton {

/// Sets the coefficient and criticality of a smooth event whose critical multiplier is given.
/// `shooting` has been evaluated at the event's unknowns `u`.
void add_normal_form(Event& event, const Shooting& shooting, const VectorXd& u,
                     std::complex<double> critical, const Execution& execution);

} // namespace iterata::skeleton
