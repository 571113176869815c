#pragma once

#include "dynamics/checks.hpp"
#include "dynamics/cycle.hpp"
#include "dynamics/evaluator.hpp"
#include "iterata/cycles.hpp"

namespace iterata::skeleton {

using dynamics::Multiplier;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Whether a cycle is small enough for dense algebra at each of its points.
bool is_manageable(const Map& map, Index period);
void require_manageable(const Map& map, Index period);

/// The equations f(x_k) = x_(k+1) of a cycle, and their derivatives, at one guess. The unknowns are
/// a flat vector: the points one after another, then the free parameters.
class Shooting {
  public:
    /// `free` are places among the map's inputs. Borders cost time, so they are read only if asked.
    Shooting(const Map& map, const Execution& execution, Index period, std::vector<int> free = {},
             bool with_borders = false);

    [[nodiscard]] const Map& map() const { return *map_; }
    [[nodiscard]] int dimension() const { return d_; }
    [[nodiscard]] Index period() const { return q_; }
    [[nodiscard]] Index free_count() const { return std::ssize(free_); }
    [[nodiscard]] Index size() const { return d_ * q_ + free_count(); }
    [[nodiscard]] auto points(const VectorXd& u) const {
        return Eigen::Map<const MatrixXd>(u.data(), d_, q_);
    }
    /// The map with the free parameters of `u`.
    [[nodiscard]] Map map_at(const VectorXd& u) const;

    /// False if anything is not finite there.
    bool evaluate(const VectorXd& u);
    /// f(x_k) - x_(k+1), in columns.
    [[nodiscard]] const MatrixXd& residuals() const { return residuals_; }
    /// The largest of them, in units of `scale`.
    [[nodiscard]] double residual() const;
    /// The nonzero entries of the Jacobian at point k, in the order of `pattern`.
    [[nodiscard]] const double* entries(Index k) const { return &table_(0, k) + d_; }
    [[nodiscard]] std::span<const exec::MatrixPlace> pattern() const { return pattern_; }
    [[nodiscard]] MatrixXd jacobian(Index k) const;
    /// The derivatives by the free parameters at point k.
    [[nodiscard]] auto sensitivity(Index k) const {
        return Eigen::Map<const MatrixXd>(&table_(0, k) + first_sensitivity_, d_, free_count());
    }
    const std::vector<Multiplier>& multipliers();

    /// Each point's side of each border, in columns; NaN for a border that is not in play.
    [[nodiscard]] auto pieces() const { return table_.bottomRows(borders_); }
    /// From now on continues these pieces' formulas past their borders. NaN leaves a border free.
    void hold(const MatrixXd& pieces) { held_ = pieces; }
    [[nodiscard]] const MatrixXd& held() const { return held_; }
    /// How far each point is inside its held piece; negative outside, NaN if it is not held.
    [[nodiscard]] MatrixXd margins() const;
    /// Frees the wrap of each angle across which the map is smooth.
    void free_seamless_wraps(const VectorXd& u, MatrixXd& pieces);

    [[nodiscard]] double period_of(int variable) const { return ranges_(variable, 1); }
    /// An angle's least and greatest value.
    [[nodiscard]] std::pair<double, double> range_of(int variable) const {
        return std::minmax({ranges_(variable, 0), ranges_(variable, 0) + period_of(variable)});
    }
    /// a - b, the short way round for an angle.
    [[nodiscard]] double difference(int variable, double a, double b) const;
    /// The value, or for an angle its equal within the angle's range.
    [[nodiscard]] double in_range(int variable, double value) const;
    /// The largest difference between the points of `a` and those of `b` from point `shift` on.
    [[nodiscard]] double distance(const VectorXd& a, const VectorXd& b, Index shift) const;
    /// The least such distance, and its shift.
    [[nodiscard]] std::pair<double, Index> nearest(const VectorXd& a, const VectorXd& b) const;
    /// The least divisor of the period after which the points repeat to `tolerance`.
    [[nodiscard]] Index least_period(const VectorXd& u, double tolerance) const;

    /// The units of the variables, then of the free parameters.
    VectorXd scale;

  private:
    void set_parameters(const VectorXd& u);
    void difference_parameters(const VectorXd& u);
    [[nodiscard]] double margin(Index border, Index k,
                                const Eigen::Ref<const VectorXd>& column) const;
    bool pull_inside(Index k);
    void extrapolate(Index k, const VectorXd& offset, const VectorXd& inside);

    const Map* map_;
    const expr::Model* model_;
    int d_;
    Index q_;
    std::vector<int> free_;
    Index borders_;
    std::span<const exec::MatrixPlace> pattern_;
    Index first_sensitivity_;
    dynamics::Evaluator evaluator_;
    dynamics::Evaluator angles_;
    MatrixXd ranges_;          // each variable's start and period; 0 and 0 if it is no angle
    std::vector<bool> seamed_; // for each angle: the wrap is a real border, and is not undone
    MatrixXd states_;
    MatrixXd table_; // for each point: next state, Jacobian, sensitivity, levels, pieces
    MatrixXd residuals_;
    MatrixXd held_;
    MatrixXd balanced_;
    dynamics::Monodromy monodromy_;
};

Eigen::VectorXcd values_of(std::span<const Multiplier> multipliers);
/// The points as rows, with angles in their ranges.
Table<double> table_of(const Shooting& shooting, const VectorXd& u);
/// The unknowns for these points and free parameters.
VectorXd unknowns_of(const Table<double>& points, std::initializer_list<double> parameters = {});
/// The greatest size of each variable among the points and in the map's start, or 1 if that is
/// zero.
VectorXd sizes_of(const Map& map, const Table<double>& points);

} // namespace iterata::skeleton
