#pragma once

#include "optimize/search.hpp"

namespace iterata::optimize {

/// What both forms of honey-bee mating share: the bees, the flights and the breeding.
struct Colony {
    const ColonyOptions* options;
    bool extended;
    Population queens = {};
    Population drones = {};
    Population broods = {}; // the latest

    /// The best of a first population become the queens, and the others the drones.
    Task found(Search& search);
    Task redraw_drones(Search& search);
    /// Every queen flies, and the broods are bred and evaluated. `unit` is that of her speed, in
    /// the objective's terms. With no broods in the options, the drones stand in for them.
    Task breed(Search& search, double unit);
};

} // namespace iterata::optimize
