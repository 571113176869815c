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

/// For each drone, the weighted sum of four terms, each scaled to [0, 1]; less is better. Each bee
/// joins its nearest drone, and energy is the rank by value, the best having most. The terms are:
/// the distances of its bees to it, plus its own to the queen; its bees' mean energy over its own;
/// its distance to the queen over the sum of all bees'; and the share of its bees worse than the
/// median.
VectorXd extended_fitness(const Population& drones, const Population& bees, const VectorXd& queen,
                          const std::array<double, 4>& weights);

} // namespace iterata::optimize
