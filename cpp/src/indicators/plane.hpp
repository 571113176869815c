#pragma once

#include "dynamics/evaluator.hpp"
#include "exec/workers.hpp"

namespace iterata::indicators {

/// NaN stands for a point that does not exist.
using Point = Eigen::Vector2d;

struct Rectangle {
    Eigen::Array2d low;
    Eigen::Array2d size;
};

/// A planar map, its preimages, and distances in a window whose sides count as 1. The `world` is a
/// larger rectangle, from which a curve may come back.
class Plane {
  public:
    Plane(const Map& map, const Execution& execution, const Rectangle& window,
          const Rectangle& world, exec::Worker& worker);

    Point image(const Point& point);
    /// In the window's units.
    Eigen::Matrix2d jacobian(const Point& point);
    /// The one that Newton's method finds from the guess.
    Point preimage(const Point& point, const Point& guess);
    /// The distinct ones that it finds from all over the world.
    std::vector<Point> preimages(const Point& point);
    /// Whether no point of the world was found to share its image with another.
    bool is_invertible();

    /// The short way round for an angle.
    [[nodiscard]] Point offset(const Point& from, const Point& to) const;
    [[nodiscard]] double distance(const Point& a, const Point& b) const {
        return offset(a, b).norm();
    }
    [[nodiscard]] bool same(const Point& a, const Point& b) const;
    /// With angles in their own ranges.
    [[nodiscard]] Point moved(const Point& point, const Point& offset) const;
    /// With angles in the turn that is nearest to the window.
    [[nodiscard]] Point shown(const Point& point) const { return nearest(point, window_); }
    [[nodiscard]] bool in_window(const Point& point) const { return beyond(point, window_) == 0; }
    /// In the world's sides.
    [[nodiscard]] double beyond_world(const Point& point) const { return beyond(point, world_); }
    /// How many times too long a segment is. It may grow with its distance from the window.
    [[nodiscard]] double coarseness(const Point& a, const Point& b, double resolution) const;
    /// The rounding error of a point, in the window's units.
    [[nodiscard]] double noise(const Point& point) const;

    [[nodiscard]] const Rectangle& window() const { return window_; }
    [[nodiscard]] bool opaque() const { return opaque_; }
    [[nodiscard]] Index evaluations() const { return evaluations_; }

  private:
    void evaluate(dynamics::Evaluator& evaluator, const Point& point, Eigen::MatrixXd& values);
    Point newton(const Point& target, Point guess, bool damped);
    [[nodiscard]] Point start_at(int cell, int side) const;
    [[nodiscard]] Point nearest(Point point, const Rectangle& box) const;
    [[nodiscard]] double beyond(const Point& point, const Rectangle& box) const;

    Rectangle window_;
    Rectangle world_;
    exec::Worker* worker_;
    bool opaque_;
    Rectangle angles_; // each variable's range; of size 0 if it is no angle
    dynamics::Evaluator step_;
    dynamics::Evaluator slopes_;
    Eigen::MatrixXd next_;
    Eigen::MatrixXd linear_; // the image, then the Jacobian by columns
    Index evaluations_ = 0;
};

/// Each variable's start and period, or zeros if it is no angle.
Rectangle angle_ranges(const Map& map, const Execution& execution);

} // namespace iterata::indicators
