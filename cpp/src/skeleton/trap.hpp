#pragma once

#include "dynamics/job.hpp"
#include "iterata/basins.hpp"

namespace iterata::skeleton {

/// A neighbourhood of an attractor, such that an orbit that is seen in it often enough is in the
/// basin.
class Trap {
  public:
    /// `scale` holds the sizes of the variables.
    Trap(const Map& map, const Attractor& attractor, const Eigen::VectorXd& scale,
         const Execution& execution);

    /// Those of the `candidates` whose states are inside.
    [[nodiscard]] exec::LaneMask holds(const exec::Lanes& lanes, exec::LaneMask candidates) const;
    [[nodiscard]] bool holds(const double* state) const;
    /// The looks in a row for which an orbit must be inside: an orbit may only pass by a chaotic
    /// set.
    [[nodiscard]] int looks() const { return cells_.empty() ? 1 : 4; }

  private:
    void surround_cycle(const Map& map, const Attractor& cycle, const Eigen::VectorXd& scale,
                        const Execution& execution);
    void cover_orbit(const Table<double>& points, const Eigen::VectorXd& scale);
    [[nodiscard]] std::size_t cell_of(const double* state, Index stride) const;

    std::vector<Eigen::VectorXd> centres_; // of boxes
    Eigen::VectorXd radii_;
    Eigen::VectorXd per_cell_;
    std::vector<bool> cells_; // hashed: those of the one box that the orbit visits
};

} // namespace iterata::skeleton
