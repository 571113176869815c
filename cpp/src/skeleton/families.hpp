#pragma once

#include "skeleton/newton.hpp"

namespace iterata::skeleton {

/// Gathers cycles that are not isolated into the connected families that they belong to.
class Families {
  public:
    struct Family {
        int dimension = 0;
        std::vector<VectorXd> samples; // spread over it
        Limits extent;
    };

    explicit Families(CycleSolver& solver) : solver_(&solver) {}

    /// False if the cycle is isolated.
    bool add(const VectorXd& u);
    /// Whether a cycle that looks isolated is a corner of a family, on a border of the map.
    bool ends_at(const VectorXd& u);
    [[nodiscard]] const std::vector<Family>& all() const { return families_; }

  private:
    int dimension_at(const VectorXd& u);
    bool fills_region(const VectorXd& u);
    bool connected(VectorXd& from, const VectorXd& to);
    [[nodiscard]] std::pair<double, VectorXd> nearest_sample(const Family& family,
                                                             const VectorXd& u) const;

    CycleSolver* solver_;
    std::vector<Family> families_;
};

} // namespace iterata::skeleton
