#include "skeleton/path.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::skeleton {
namespace {

using dynamics::neutral_log_multiplier;

constexpr double shortest_step = 1e-12;

/// How many real multipliers lie beyond the unit circle on that side, modulo 2.
bool parity(const Node& node, double side) {
    return std::ranges::count_if(node.multipliers,
                                 [&](const Multiplier& multiplier) {
                                     return multiplier.log_modulus > neutral_log_multiplier &&
                                            multiplier.direction == side;
                                 }) %
               2 ==
           1;
}

} // namespace

int Node::unstable() const {
    return static_cast<int>(std::ranges::count_if(multipliers, [](const Multiplier& multiplier) {
        return multiplier.log_modulus > neutral_log_multiplier;
    }));
}

Path::Path(const Map& map, const Execution& execution, Index period, std::vector<int> free,
           const VectorXd& scale, Condition condition)
    : shooting(map, execution, period, std::move(free), true), condition_(std::move(condition)),
      first_scale_(scale) {
    shooting.scale = scale;
}

double Path::dot(const VectorXd& a, const VectorXd& b) const {
    const int d = shooting.dimension();
    const Index m = shooting.free_count();
    const auto weights = shooting.scale.array().square().inverse();
    const double points =
        ((shooting.points(a).array() * shooting.points(b).array()).rowwise().mean() *
         weights.head(d))
            .sum();
    return points + (a.tail(m).array() * b.tail(m).array() * weights.tail(m)).sum();
}

VectorXd Path::along_parameter(Index j) const {
    return shooting.scale(shooting.dimension() + j) *
           VectorXd::Unit(shooting.size(), shooting.size() - shooting.free_count() + j);
}

void Path::hold_pieces(const VectorXd& u) {
    shooting.hold({});
    shooting.find_seams(u);
    shooting.evaluate(u);
    shooting.hold(shooting.pieces());
}

/// Newton's step onto the path, and the path's direction.
bool Path::linearise(const VectorXd& u, VectorXd& step, VectorXd& tangent) {
    if (!shooting.evaluate(u)) {
        return false;
    }
    system_.factor(shooting);
    const int rank = system_.rank();
    system_.solve(rank, step);
    MatrixXd directions = system_.null_space(rank);
    if (directions.cols() >
        shooting.free_count()) { // singular: keep those that move the parameters most
        std::vector<VectorXd> ranked(directions.colwise().begin(), directions.colwise().end());
        std::ranges::sort(ranked, std::greater(), [&](const VectorXd& v) {
            return v.tail(shooting.free_count()).norm() / length(v);
        });
        for (Index j = 0; j < shooting.free_count(); ++j) {
            directions.col(j) = ranked[j];
        }
    }
    for (Index j = 0; j < shooting.free_count(); ++j) {
        if (j == 1) {
            directions.col(1) -= dot(directions.col(1), directions.col(0)) * directions.col(0);
        }
        directions.col(j) /= length(directions.col(j));
        step -= dot(step, directions.col(j)) * directions.col(j);
    }
    tangent = directions.col(0);
    if (condition_) {
        // The condition is exact. Its slope only steers, so differences will do for that.
        constexpr double h = 1e-7;
        const auto value_at = [&](const VectorXd& offset) {
            return shooting.evaluate(u + step + offset) ? condition_(shooting) : dynamics::nan;
        };
        const double value = value_at(VectorXd::Zero(u.size()));
        const Eigen::Vector2d gradient((value_at(h * directions.col(0)) - value) / h,
                                       (value_at(h * directions.col(1)) - value) / h);
        step -= directions.leftCols(2) * (value / gradient.squaredNorm() * gradient);
        tangent = directions.leftCols(2) * Eigen::Vector2d(-gradient(1), gradient(0)).normalized();
    }
    return step.allFinite() && tangent.allFinite();
}

Node Path::finish(const VectorXd& u, VectorXd tangent, const VectorXd& heading) {
    shooting.evaluate(u);
    tangent *= dot(tangent, heading) < 0 ? -1 : 1;
    return {u, std::move(tangent), shooting.multipliers(), shooting.margins(), shooting.pieces()};
}

std::optional<Node> Path::node_at(const VectorXd& u, const VectorXd& heading) {
    VectorXd step;
    VectorXd tangent;
    return linearise(u, step, tangent) ? std::optional(finish(u, tangent, heading)) : std::nullopt;
}

std::optional<Node> Path::correct(const VectorXd& guess, const VectorXd& heading) {
    constexpr int most_iterations = 10;
    VectorXd u = guess;
    VectorXd step;
    VectorXd tangent;
    double before = dynamics::infinity;
    for (int iteration = 0; iteration < most_iterations && linearise(u, step, tangent);
         ++iteration) {
        step -= dot(u + step - guess, heading) / dot(tangent, heading) * tangent;
        const double size = length(step);
        u += step;
        // Converged, or down to the noise, which is high near a singular point and for a callback.
        if (size < 1e-13 || (size < 1e-8 && size > before / 3)) {
            return finish(u, tangent, heading);
        }
        if (!(size < 2 * before)) {
            break;
        }
        before = size;
    }
    return std::nullopt;
}

/// Whether the step stayed on this path, and is short enough to have stepped over no event.
bool Path::is_safe(const Node& from, const Node& to, double length) const {
    if (dot(from.tangent, to.tangent) < 0.99 ||
        this->length(to.u - from.u - length * from.tangent) > 0.1 * length + 1e-11) {
        return false;
    }
    if (condition_ || length < 1e-9) { // at a callback's unknown border the multipliers jump
        return true;
    }
    for (std::size_t k = 0; k < from.multipliers.size(); ++k) {
        const auto nearness = [&](const Node& node) {
            return std::clamp(node.multipliers[k].log_modulus, -0.6, 0.6);
        };
        if (std::abs(nearness(from) - nearness(to)) > 0.2) {
            return false;
        }
    }
    const int crossings = static_cast<int>(parity(from, 1) != parity(to, 1)) +
                          static_cast<int>(parity(from, -1) != parity(to, -1));
    return crossings < 2 &&
           (crossings == 0 || std::abs(from.unstable() - to.unstable()) == 1 || length < 1e-6);
}

void Path::grow_scales(Node& node) {
    const int d = shooting.dimension();
    shooting.scale.head(d) =
        shooting.scale.head(d).cwiseMax(shooting.points(node.u).cwiseAbs().rowwise().maxCoeff());
    node.tangent /= length(node.tangent);
}

bool Path::has_run_away() const {
    return (shooting.scale.array() > 1e6 * first_scale_.array()).any();
}

std::optional<Node> Path::advance(Node& from, double& length) {
    grow_scales(from);
    if (shooting.hold(from.pieces)) { // a border has come into play, or gone out of it
        shooting.evaluate(from.u);
        from.margins = shooting.margins();
    }
    while (length >= shortest_step) {
        auto to = correct(from.u + length * from.tangent, from.tangent);
        if (to && is_safe(from, *to, length)) {
            length = std::min(1.5 * length, longest_step);
            return to;
        }
        length /= 2;
    }
    return std::nullopt;
}

/// Corrects a guess on the cubic that joins two nodes.
std::optional<Node> Path::node_between(const Node& from, const Node& to, double share) {
    const VectorXd chord = to.u - from.u;
    const double span = length(chord);
    const VectorXd bend =
        (1 - share) * (span * from.tangent - chord) - share * (span * to.tangent - chord);
    return correct(from.u + share * chord + share * (1 - share) * bend, chord);
}

/// Shares of the step, with the test's values there, that enclose a zero if there is one.
std::array<Path::End, 2> Path::bracket(const Node& from, const Node& to, const Test& test) {
    std::array<End, 2> ends{{{0, test(from)}, {1, test(to)}}};
    if (ends[0].value * ends[1].value > 0) { // a node may have fallen within rounding of the zero
        End& nearer = ends[std::abs(ends[0].value) < std::abs(ends[1].value) ? 0 : 1];
        const double share = 1.02 * nearer.share - 0.01;
        if (const auto beyond = node_between(from, to, share)) {
            nearer = {share, test(*beyond)};
        }
    }
    return ends;
}

bool Path::changes_sign(const Node& from, const Node& to, const Test& test) {
    const auto [first, second] = bracket(from, to, test);
    return first.value * second.value <= 0;
}

Node Path::locate(const Node& from, const Node& to, const Test& test, double tolerance) {
    std::array<End, 2> ends = bracket(from, to, test);
    Node best = std::abs(test(from)) < std::abs(test(to)) ? from : to;
    if (ends[0].value * ends[1].value > 0) {
        return best;
    }
    const double span = length(to.u - from.u);
    // False position, with a bisection whenever that is slow.
    double width_before = 4;
    for (int iteration = 0; iteration < 150 && test(best) != 0; ++iteration) {
        const double width = ends[1].share - ends[0].share;
        double share = ends[0].share + width * ends[0].value / (ends[0].value - ends[1].value);
        if (width * span <= tolerance) {
            break;
        }
        if (iteration % 2 == 1 && width > std::exchange(width_before, width) / 2) {
            share = dynamics::nan;
        }
        share = share > ends[0].share && share < ends[1].share ? share : ends[0].share + width / 2;
        const auto node = node_between(from, to, share);
        if (!node) {
            break;
        }
        const double value = test(*node);
        const std::size_t side = (value < 0) == (ends[0].value < 0) ? 0 : 1;
        ends[1 - side].value *= std::max(0.5, 1 - value / ends[side].value);
        ends[side] = {share, value};
        best = *node;
    }
    return best;
}

Node Path::interpolate(const Node& from, const Node& to, const Test& test) {
    const VectorXd chord = to.u - from.u;
    Node rough = locate(from, to, test, 0.02 * length(chord));
    const double centre = dot(rough.u - from.u, chord) / dot(chord, chord);
    std::vector<Node> nodes;
    for (const double offset : {-0.5, -0.3, -0.1, 0.1, 0.3, 0.5}) {
        const auto node = node_between(from, to, centre + offset);
        if (!node) {
            return rough;
        }
        nodes.push_back(*node);
    }
    VectorXd u = VectorXd::Zero(chord.size());
    VectorXd tangent = u;
    for (const Node& node : nodes) {
        double weight = 1; // Lagrange's, at a test value of zero
        for (const Node& other : nodes) {
            weight *= &other == &node ? 1 : test(other) / (test(other) - test(node));
        }
        u += weight * (node.u - rough.u);
        tangent += weight * node.tangent;
    }
    return length(u) < length(chord) ? finish(rough.u + u, tangent / length(tangent), chord)
                                     : rough;
}

VectorXd Path::other_direction(const VectorXd& u, const VectorXd& tangent) {
    shooting.evaluate(u);
    system_.factor(shooting);
    const MatrixXd directions =
        system_.null_space(std::min(system_.rank(1e-7), shooting.dimension() - 1));
    VectorXd best = VectorXd::Zero(u.size());
    for (const auto& column : directions.colwise()) {
        VectorXd across = column / length(column);
        across -= dot(across, tangent) / dot(tangent, tangent) * tangent;
        best = length(across) > length(best) ? across : best;
    }
    return best / length(best);
}

std::optional<Collision> Path::stop_at_border(const Node& from, Node& to) {
    const double tolerance = 1e-11 * shooting.scale.head(shooting.dimension()).minCoeff();
    std::optional<Collision> first;
    for (int step = 0; step < to.margins.cols(); ++step) {
        for (int border = 0; border < to.margins.rows(); ++border) {
            const auto margin = [&](const Node& node) { return node.margins(border, step); };
            if (margin(to) < -tolerance &&
                (border != followed_border.border || step != followed_border.step)) {
                to = margin(from) > 0 ? locate(from, to, margin) : from;
                first = Collision{.border = border, .step = step};
            }
        }
    }
    return first;
}

bool Path::stop_at_end(const Node& from, Node& to, Index j, Interval interval) {
    const double end = std::clamp(parameter(to.u, j), interval.low, interval.high);
    if (std::abs(end - parameter(to.u, j)) <= 1e-13 * (interval.high - interval.low)) {
        return false;
    }
    const double step = length(to.u - from.u);
    to = locate(from, to, [&](const Node& node) { return parameter(node.u, j) - end; });
    // The search stops short if the equations are singular at the end.
    if (const double rest = (end - parameter(to.u, j)) / parameter(to.tangent, j);
        std::abs(rest) <= step) {
        to.u += rest * to.tangent;
    }
    to.u(to.u.size() - shooting.free_count() + j) = end;
    return true;
}

void BranchBuilder::add(const Path& path, const Node& node) {
    const Table<double> points = table_of(path.shooting, node.u);
    points_.insert(points_.end(), points.data(), points.data() + points.size());
    values_.insert(values_.end(), node.u.begin() + points.size(), node.u.end());
    std::ranges::transform(node.multipliers, std::back_inserter(multipliers_), &Multiplier::value);
    stable_.push_back(node.unstable() == 0);
}

Branch BranchBuilder::finish(const Path& path, std::string reason) const {
    const Shooting& shooting = path.shooting;
    const Index d = shooting.dimension();
    return {.values = Table<double>::Map(values_.data(), size(), shooting.free_count()),
            .points = Table<double>::Map(points_.data(), size(), shooting.period() * d),
            .multipliers = Table<std::complex<double>>::Map(multipliers_.data(), size(), d),
            .stable = Column<bool>::NullaryExpr(size(), [&](Index i) { return stable_[i]; }),
            .period = shooting.period(),
            .reason = std::move(reason)};
}

} // namespace iterata::skeleton
