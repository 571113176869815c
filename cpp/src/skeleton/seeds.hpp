#pragma once

#include "skeleton/newton.hpp"

namespace iterata::skeleton {

/// Where to look for cycles, and the starts of Newton's method there.
class Seeds {
  public:
    Seeds(const Map& map, Index period, const Box& bounds, const Execution& execution);

    [[nodiscard]] const Limits& box() const { return box_; }
    /// The sizes of the variables, as far as the box and the attractor tell.
    [[nodiscard]] VectorXd scale() const;
    /// Start number n, which depends on nothing else but the cycles known.
    void make(Index n, std::span<const VectorXd> known, Shooting& one_step, VectorXd& u) const;

  private:
    class Draws;

    void choose_box(const Map& map, const Box& bounds, const Execution& execution);
    [[nodiscard]] double coordinate(int variable, int spread, Draws& draws) const;
    void near_return(Draws& draws, VectorXd& u) const;
    void replace_points(Draws& draws, VectorXd& u, Index first, Index count) const;
    void orbit_piece(Draws& draws, Shooting& one_step, VectorXd& u) const;

    int d_;
    Index q_;
    MatrixXd attractor_; // an orbit, in columns; none if the map has no start or the orbit escapes
    Limits core_;        // what the attractor, the start and the origin span, within the box
    Limits box_;
};

} // namespace iterata::skeleton
