#pragma once

#include "optimize/search.hpp"

namespace iterata::optimize {

// Each starts at a brood that has its value, and leaves there the best point that it has found.

/// `earlier_runs` sets the kind of restart, and the population.
Task cma(Search& search, Candidate& brood, Index earlier_runs);
Task lbfgs(Search& search, Candidate& brood);
Task coordinate_search(Search& search, Candidate& brood);
/// A few tries at a normal step in every coordinate.
Task random_walk(Search& search, Candidate& brood);
/// A few tries at drawing one coordinate afresh.
Task random_flip(Search& search, Candidate& brood);

/// Runs the worker whose record has that place in the result, and adds to the record.
Task employ(Search& search, Index worker, Candidate& brood);

/// Opens a record for each of the chosen workers, or else for each of the usual ones.
void hire(Search& search, const ColonyOptions& options, const std::vector<LocalSearch>& usual);

} // namespace iterata::optimize
