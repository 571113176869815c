#pragma once

#include "iterata/follow.hpp"
#include "skeleton/cyclic_system.hpp"

#include <optional>

namespace iterata::skeleton {

inline constexpr Index most_nodes = 20'000; // on one branch

/// A cycle on a path.
struct Node {
    VectorXd u;
    VectorXd tangent; // of unit length, the way that the path is being followed
    std::vector<Multiplier> multipliers;
    MatrixXd margins; // see Shooting::margins

    /// The number of multipliers outside the unit circle.
    [[nodiscard]] int unstable() const;
};

/// Pseudo-arclength continuation of a cycle: in one free parameter, or in two with one more
/// condition. Lengths are in units of the shooting's scales.
class Path {
  public:
    using Condition = std::function<double(Shooting&)>;
    using Test = std::function<double(const Node&)>;

    static constexpr double longest_step = 0.01;

    Path(const Map& map, const Execution& execution, Index period, std::vector<int> free,
         const VectorXd& scale, Condition condition = {});

    /// Holds the pieces that the points are in now.
    void hold_pieces(const VectorXd& u);
    /// The node at a point that is on the path already, with its tangent towards `heading`.
    std::optional<Node> node_at(const VectorXd& u, const VectorXd& heading);
    /// The node in the plane through `guess` that is normal to `heading`.
    std::optional<Node> correct(const VectorXd& guess, const VectorXd& heading);
    /// The next node, shortening `length` until the step is safe and then lengthening it for the
    /// next.
    std::optional<Node> advance(Node& from, double& length);
    /// The node between two at which the test, whose sign differs at them, is zero.
    Node locate(const Node& from, const Node& to, const Test& test, double tolerance = 1e-15);
    /// The same where the path is singular, by interpolating between nodes to either side.
    Node interpolate(const Node& from, const Node& to, const Test& test);
    /// The direction of the other path through a singular point.
    VectorXd other_direction(const VectorXd& u, const VectorXd& tangent);

    /// Cuts a step short at the first border that it crosses, and says which that is.
    std::optional<Collision> stop_at_border(const Node& from, Node& to);
    /// Cuts a step short where free parameter j leaves the interval.
    bool stop_at_end(const Node& from, Node& to, Index j, Interval interval);
    /// Whether a variable has grown a millionfold.
    [[nodiscard]] bool has_run_away() const;

    [[nodiscard]] double dot(const VectorXd& a, const VectorXd& b) const;
    [[nodiscard]] double length(const VectorXd& a) const { return std::sqrt(dot(a, a)); }
    [[nodiscard]] double parameter(const VectorXd& u, Index j = 0) const {
        return u(shooting.size() - shooting.free_count() + j);
    }
    /// The share of a node's tangent that is along the first free parameter.
    [[nodiscard]] double slope(const Node& node) const {
        return parameter(node.tangent) / shooting.scale(shooting.dimension());
    }
    /// The direction in which only free parameter j grows.
    [[nodiscard]] VectorXd along_parameter(Index j = 0) const;

    Shooting shooting;
    /// A border that the path lies along, and so does not cross.
    Collision followed_border;

  private:
    bool linearise(const VectorXd& u, VectorXd& step, VectorXd& tangent);
    Node finish(const VectorXd& u, VectorXd tangent, const VectorXd& heading);
    [[nodiscard]] bool is_safe(const Node& from, const Node& to, double length) const;
    std::optional<Node> node_between(const Node& from, const Node& to, double share);
    void grow_scales(Node& node);

    Condition condition_;
    CyclicSystem system_;
    VectorXd first_scale_;
};

/// Collects the nodes of a path as a Branch.
class BranchBuilder {
  public:
    void add(const Path& path, const Node& node);
    [[nodiscard]] Index size() const { return std::ssize(stable_); }
    [[nodiscard]] Branch finish(const Path& path, std::string reason) const;

  private:
    std::vector<double> values_;
    std::vector<double> points_;
    std::vector<std::complex<double>> multipliers_;
    std::vector<bool> stable_;
};

} // namespace iterata::skeleton
