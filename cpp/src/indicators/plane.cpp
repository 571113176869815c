#include "indicators/plane.hpp"

#include "dynamics/checks.hpp"
#include "expr/derivative.hpp"

#include <Eigen/LU>

#include <algorithm>
#include <cmath>

namespace iterata::indicators {
namespace {

using Nodes = std::vector<expr::NodeId>;

Nodes next_of(expr::Graph& /*graph*/, const expr::Model& model) { return model.next; }

Nodes next_and_slopes(expr::Graph& graph, const expr::Model& model) {
    Nodes nodes = model.next;
    nodes.resize(6, graph.constant(0).id);
    for (const auto& [row, column, value] : expr::jacobian(graph, model.next, 2)) {
        nodes[2 + row + 2 * column] = value;
    }
    return nodes;
}

Nodes ranges_of(expr::Graph& graph, const expr::Model& model) {
    Nodes nodes(4, graph.constant(0).id);
    for (int i = 0; i < 2; ++i) {
        if (const expr::Angle& angle = model.angles[i]) {
            const expr::Expr period = graph.at(angle.period);
            nodes[i] = (graph.at(angle.start) + min(period, period.number(0))).id;
            nodes[2 + i] = abs(period).id;
        }
    }
    return nodes;
}

Point nowhere() { return Point::Constant(dynamics::nan); }

} // namespace

Rectangle angle_ranges(const Map& map, const Execution& execution) {
    const Eigen::VectorXd values =
        dynamics::Evaluator(map, execution, "planar ranges", ranges_of)(Point::Zero());
    return {values.head<2>(), values.tail<2>()};
}

Plane::Plane(const Map& map, const Execution& execution, const Rectangle& window,
             const Rectangle& world, exec::Worker& worker)
    : window_(window), world_(world), worker_(&worker), opaque_(map.engine().model().opaque()),
      angles_(angle_ranges(map, execution)), step_(map, execution, "planar step", next_of),
      slopes_(map, execution, "planar slopes", next_and_slopes) {}

void Plane::evaluate(dynamics::Evaluator& evaluator, const Point& point, Eigen::MatrixXd& values) {
    evaluator.evaluate(point, values);
    ++evaluations_;
    worker_->tick(opaque_ ? 20'000 : 100);
}

Point Plane::image(const Point& point) {
    evaluate(step_, point, next_);
    return {next_(0), next_(1)};
}

Eigen::Matrix2d Plane::jacobian(const Point& point) {
    evaluate(slopes_, point, linear_);
    const double aspect = window_.size(1) / window_.size(0);
    return Eigen::Matrix2d{{linear_(2), linear_(4) * aspect}, {linear_(3) / aspect, linear_(5)}};
}

Point Plane::newton(const Point& target, Point guess, bool damped) {
    Point last = guess;
    Point step = Point::Zero();
    double least = dynamics::infinity;
    for (int attempt = 0; attempt < (damped ? 50 : 12) && guess.allFinite(); ++attempt) {
        const Eigen::Matrix2d slopes = jacobian(guess);
        const Point residual = offset({linear_(0), linear_(1)}, target);
        const double miss = residual.norm();
        // Where the Jacobian is nearly singular, rounding keeps the steps large.
        if (miss >= least / 2 && miss <= 100 * (noise(target) + slopes.norm() * noise(guess))) {
            return guess;
        }
        if (damped && attempt > 0 && !(miss < least)) {
            step /= 2;
        } else {
            step = slopes.inverse() * residual;
            // The last step is taken too: beside the saddle every digit counts.
            if (step.norm() < std::max(1e-9, 100 * noise(guess))) {
                return moved(guess, step);
            }
            last = guess;
            least = miss;
        }
        guess = moved(last, step);
        if (beyond_world(guess) > 1e9) {
            break;
        }
    }
    return nowhere();
}

Point Plane::preimage(const Point& point, const Point& guess) {
    if (!point.allFinite()) {
        return nowhere();
    }
    // Full steps often pass through a worse residual on their way, as they do for Hénon's map.
    const Point found = newton(point, guess, false);
    return found.allFinite() ? found : newton(point, guess, true);
}

/// A point in a cell of a grid over the world, off its lines of symmetry.
Point Plane::start_at(int cell, int side) const {
    const int row = cell / side;
    const Eigen::Array2d place((cell % side) + 0.47, row + 0.56);
    return moved(world_.low + world_.size * place / side, Point::Zero());
}

std::vector<Point> Plane::preimages(const Point& point) {
    constexpr int side = 5;
    std::vector<Point> found;
    for (int pass = 0; pass < 2 && found.empty(); ++pass) {
        for (int cell = 0; cell < side * side; cell += pass == 0 ? 1 : 3) {
            const Point root = newton(point, start_at(cell, side), pass == 1);
            const auto known = [&](const Point& other) { return same(root, other); };
            if (root.allFinite() && std::ranges::none_of(found, known)) {
                found.push_back(root);
            }
        }
    }
    return found;
}

bool Plane::is_invertible() {
    constexpr int side = 6;
    for (int cell = 0; cell < side * side; ++cell) {
        const Point point = start_at(cell, side);
        for (const Point& root : preimages(image(point))) {
            if (distance(root, point) > 1e-3 && beyond_world(root) < 0.5) {
                return false;
            }
        }
    }
    return true;
}

Point Plane::offset(const Point& from, const Point& to) const {
    Point gap = to - from;
    for (int i = 0; i < 2; ++i) {
        if (const double period = angles_.size(i); period > 0 && std::abs(gap(i)) > period / 2) {
            gap(i) -= period * std::round(gap(i) / period);
        }
    }
    return gap.array() / window_.size;
}

bool Plane::same(const Point& a, const Point& b) const { return distance(a, b) <= 1e8 * noise(a); }

Point Plane::moved(const Point& point, const Point& offset) const {
    return nearest(point.array() + offset.array() * window_.size, angles_);
}

Point Plane::nearest(Point point, const Rectangle& box) const {
    for (int i = 0; i < 2; ++i) {
        const double period = angles_.size(i);
        const double past = point(i) - box.low(i);
        if (period > 0 && (past < 0 || past >= std::min(period, box.size(i)))) {
            point(i) -= period * std::floor((past - box.size(i) / 2) / period + 0.5);
        }
    }
    return point;
}

double Plane::beyond(const Point& point, const Rectangle& box) const {
    // Most points are inside, and need no division.
    const Eigen::Array2d past = point.array() - box.low;
    if ((past >= 0).all() && (past <= box.size).all()) {
        return 0;
    }
    const Eigen::Array2d place = (nearest(point, box).array() - box.low) / box.size;
    return place.hasNaN() ? dynamics::infinity : (place - 1).max(-place).max(0.0).maxCoeff();
}

double Plane::coarseness(const Point& a, const Point& b, double resolution) const {
    const Eigen::Array2d gap = offset(a, b).array() * window_.size;
    const auto in = [&](const Rectangle& box) {
        const double allowed = resolution + 0.1 * std::min(beyond(a, box), beyond(b, box));
        return (gap / box.size).matrix().norm() / allowed;
    };
    return std::max(in(window_), in(world_));
}

double Plane::noise(const Point& point) const {
    return 0x1p-52 * (1 + (point.array().abs().max(angles_.size) / window_.size).maxCoeff());
}

} // namespace iterata::indicators
