#pragma once

#include "optimize/search.hpp"

namespace iterata::optimize {

/// Ranks drones for mating. Each bee joins its nearest drone, and energy is the rank by value, the
/// best having most. A drone's fitness is a weighted sum of four terms, each scaled to [0, 1]:
/// the distances of its bees to it, plus its own to the queen; its bees' mean energy over its own;
/// its distance to the queen over the sum of all bees'; and the share of its bees that are worse
/// than the median.
class ExtendedFitness {
  public:
    ExtendedFitness(const Population& drones, const Population& bees);

    /// For each drone; less is better.
    [[nodiscard]] VectorXd operator()(const VectorXd& queen,
                                      const std::array<double, 4>& weights) const;

  private:
    const Population* drones_;
    const Population* bees_;
    Eigen::ArrayXd distance_;
    Eigen::ArrayXd energy_;
    Eigen::ArrayXd weak_;
};

} // namespace iterata::optimize
