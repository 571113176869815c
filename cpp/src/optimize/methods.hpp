#pragma once

#include "optimize/search.hpp"

namespace iterata::optimize {

// None of these returns: each asks for values for as long as it is given them.

Task black_hole(Search& search, Index stars);
Task textbook_black_hole(Search& search, Index stars);
/// With `extended`, queens meet drones in the order of the extended fitness.
Task hbmo(Search& search, const ColonyOptions& options, bool extended);
Task textbook_hbmo(Search& search, const ColonyOptions& options, bool extended);

} // namespace iterata::optimize
