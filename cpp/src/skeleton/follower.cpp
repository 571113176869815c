#include "skeleton/follower.hpp"

#include "iterata/orbit.hpp"
#include "skeleton/normal_form.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::skeleton {
namespace {

using dynamics::neutral_log_multiplier;

constexpr std::size_t most_branches = 200;
/// A path whose slope is below this stands upright: its cycles all have one value of the parameter.
constexpr double upright = 1e-8;

bool turns(const Path& path, const Node& from, const Node& to) {
    return std::min(std::abs(path.slope(from)), std::abs(path.slope(to))) > upright &&
           path.slope(from) * path.slope(to) < 0;
}

/// The multiplier nearest to 1, less 1.
double excess(const Node& node) {
    const auto gap = [](const Multiplier& multiplier) {
        return std::abs(multiplier.value() - 1.0);
    };
    return std::ranges::min(node.multipliers, {}, gap).value().real() - 1;
}

/// The points twice over, or only their first half, with the parameter after them.
VectorXd with_period(const VectorXd& u, Index cells) {
    VectorXd changed(cells + 1);
    changed << u.head(u.size() - 1).replicate(2, 1).topRows(cells), u.tail(1);
    return changed;
}

} // namespace

Follower::Follower(const Map& map, std::string parameter, Interval range,
                   const FollowOptions& options, VectorXd scale)
    : map_(&map), parameter_(std::move(parameter)), input_(map.input_index(parameter_, "follow")),
      range_(range), options_(&options), scale_(std::move(scale)) {}

Path Follower::path_for(Index period) const {
    return {*map_, options_->execution, period, {input_}, scale_};
}

std::string Follower::place(double value) const {
    return parameter_ + " = " + dynamics::quote(value);
}

void Follower::begin(const VectorXd& u, double direction) {
    Path path = path_for((u.size() - 1) / map_->dimension());
    path.hold_pieces(u);
    starts_.push_back(
        {.u = u, .heading = direction * path.along_parameter(), .pieces = path.shooting.held()});
}

Continuation Follower::run() && {
    for (; !starts_.empty(); starts_.pop_front()) {
        if (result_.branches.size() == most_branches) {
            result_.branches.back().reason += "; " + std::to_string(starts_.size()) +
                                              " more branches were left, at the limit of " +
                                              std::to_string(most_branches);
            break;
        }
        const Start start = starts_.front();
        if (start.event < 0 || !reached_twice_[start.event]) {
            follow_branch(start);
        }
    }
    return std::move(result_);
}

void Follower::follow_branch(const Start& start) {
    Path path = path_for((start.u.size() - 1) / map_->dimension());
    path.hold_pieces(start.u);
    path.shooting.hold(start.pieces);
    BranchBuilder branch;
    Node origin;
    std::optional<Node> node =
        start.event < 0 ? path.node_at(start.u, start.heading) : leave_event(path, start, origin);
    if (start.only_stable && (!node || node->unstable() > 0)) {
        return;
    }
    if (start.event >= 0) {
        branch.add(path, origin);
    }
    Reason reason;
    if (node) {
        branch.add(path, *node);
        for (double length = 1e-4; reason.empty();) {
            reason = take_step(path, *node, length, branch);
        }
    } else {
        reason = "could not be started at " + place(path.parameter(start.u)) +
                 ", where the equations are singular";
    }
    result_.branches.push_back(branch.finish(path, reason));
}

/// The first node of a branch that is born at an event: near enough that it has passed no other.
std::optional<Node> Follower::leave_event(Path& path, const Start& start, Node& origin) {
    path.shooting.evaluate(start.u);
    origin = {start.u, start.heading / path.length(start.heading), path.shooting.multipliers(),
              path.shooting.margins(), path.shooting.pieces()};
    for (int attempt = 0; attempt < 14; ++attempt) {
        const double length = 2e-3 / std::pow(3, attempt);
        auto node = path.correct(origin.u + length * origin.tangent, origin.tangent);
        if (!node || path.length(node->u - origin.u) > 30 * length) {
            continue;
        }
        const double value = path.parameter(node->u);
        const double slack = 1e-12 * (range_.high - range_.low);
        const bool near = std::ranges::equal(
            node->multipliers, origin.multipliers, [](const Multiplier& a, const Multiplier& b) {
                return std::abs(std::clamp(a.log_modulus, -1.0, 1.0) -
                                std::clamp(b.log_modulus, -1.0, 1.0)) < 0.05;
            });
        if (near && !(node->margins.array() < 0).any() && value >= range_.low - slack &&
            value <= range_.high + slack) {
            return node;
        }
    }
    return std::nullopt;
}

Follower::Reason Follower::take_step(Path& path, Node& node, double& length,
                                     BranchBuilder& branch) {
    if (options_->execution.progress) {
        options_->execution.progress(static_cast<double>(result_.branches.size()) /
                                     static_cast<double>(result_.branches.size() + starts_.size()));
    }
    std::optional<Node> next = path.advance(node, length);
    if (!next) {
        return "could not be followed past " + place(path.parameter(node.u)) +
               ": the map is undefined there, has a border that it does not declare, or has "
               "several bifurcations at once";
    }
    bool at_end = path.stop_at_end(node, *next, 0, range_);
    const std::optional<Collision> collision = path.stop_at_border(node, *next);
    at_end = at_end && !collision;

    Reason reason = find_crossings(path, node, *next, branch);
    if (!reason.empty()) {
        return reason;
    }
    node = *next;
    branch.add(path, node);
    if (collision) {
        length = std::min(length, 1e-4);
        return collide(path, node, *collision, branch);
    }
    if (at_end) {
        return "reached the end of the range at " + place(path.parameter(node.u));
    }
    if (path.has_run_away()) {
        return "grew without bound near " + place(path.parameter(node.u));
    }
    return branch.size() < most_nodes
               ? ""
               : "stopped at " + place(path.parameter(node.u)) + ", at the limit of " +
                     std::to_string(most_nodes) + " steps";
}

/// Locates each multiplier that crosses the unit circle in the step.
Follower::Reason Follower::find_crossings(Path& path, const Node& from, const Node& to,
                                          BranchBuilder& branch) {
    const auto [first, last] = std::minmax({from.unstable(), to.unstable()});
    if (first == last) {
        return turns(path, from, to) ? pass_vertex(path, from, to, branch) : "";
    }
    std::vector<std::pair<Node, std::complex<double>>> crossings;
    for (int k = first; k < last; ++k) {
        // In an area-preserving map, multipliers do not cross the circle but leave it.
        const double nearest = std::min(std::abs(from.multipliers[k].log_modulus),
                                        std::abs(to.multipliers[k].log_modulus));
        const double noise = map_->engine().model().opaque() ? neutral_log_multiplier : 1e-13;
        const double threshold = nearest <= neutral_log_multiplier ? noise : 0;
        const auto test = [&](const Node& node) {
            return node.multipliers[k].log_modulus - threshold;
        };
        if (!path.changes_sign(from, to, test)) { // it only creeps towards the circle
            continue;
        }
        const std::complex<double> way = (from.unstable() > k ? from : to).multipliers[k].direction;
        const bool singular = way == 1.0 && !turns(path, from, to) && excess(from) * excess(to) < 0;
        Node node = singular ? path.interpolate(from, to, excess) : path.locate(from, to, test);
        std::complex<double> critical = way.imag() == 0 ? way : node.multipliers[k].direction;
        critical = critical.imag() < 0 ? std::conj(critical) : critical;
        // A multiplier that reaches the circle only as the cycle reaches a border does not cross
        // it.
        const bool on_border = (node.margins.array().abs() < 1e-11).any() &&
                               !(from.margins.array().abs() < 1e-11).any();
        if (!on_border &&
            (crossings.empty() || path.length(node.u - crossings.back().first.u) > 1e-9)) {
            crossings.emplace_back(std::move(node), critical);
        }
    }
    std::ranges::sort(crossings, {},
                      [&](const auto& crossing) { return path.length(crossing.first.u - from.u); });
    for (const auto& [node, critical] : crossings) {
        EventKind kind = critical.imag() != 0 ? EventKind::NeimarkSacker : EventKind::Flip;
        if (critical == 1.0) {
            kind = turns(path, from, to) ? EventKind::Fold : EventKind::Branch;
        }
        branch.add(path, node);
        if (Reason reason = note_smooth(path, node, kind, critical); !reason.empty()) {
            return reason;
        }
    }
    return "";
}

/// The path turns with no change of stability: it is a side branch of a pitchfork, or a doubled
/// cycle that is back at its flip.
Follower::Reason Follower::pass_vertex(Path& path, const Node& from, const Node& to,
                                       BranchBuilder& branch) {
    const Node vertex =
        path.interpolate(from, to, [&](const Node& node) { return path.slope(node); });
    const Index period = path.shooting.period();
    branch.add(path, vertex);
    if (period % 2 != 0 || path.shooting.distance(vertex.u, vertex.u, period / 2) > 1e-5) {
        return note_smooth(path, vertex, EventKind::Branch, 1);
    }
    Path parent = path_for(period / 2);
    const VectorXd u = with_period(vertex.u, period / 2 * map_->dimension());
    parent.hold_pieces(u);
    if (const auto node = parent.node_at(u, path.slope(from) * parent.along_parameter())) {
        Event event = event_at(parent, *node, EventKind::Flip);
        add_normal_form(event, parent.shooting, u, -1, options_->execution);
        if (add_event(parent, std::move(event))) {
            for (const double side : {1.0, -1.0}) {
                starts_.push_back({u, side * node->tangent, parent.shooting.held(),
                                   std::ssize(result_.events) - 1});
            }
        }
    }
    return "merged into the cycle of period " + std::to_string(period / 2) + " at " +
           place(path.parameter(vertex.u));
}

Follower::Reason Follower::note_smooth(Path& path, const Node& node, EventKind kind,
                                       std::complex<double> critical) {
    Event event = event_at(path, node, kind);
    path.shooting.evaluate(node.u);
    add_normal_form(event, path.shooting, node.u, critical, options_->execution);
    if (!add_event(path, std::move(event))) {
        return "met a branch that has been followed already, at " + place(path.parameter(node.u));
    }
    if (kind == EventKind::Flip && 2 * path.shooting.period() <= options_->max_period) {
        queue_doubled(path, node);
    } else if (kind == EventKind::Branch) {
        queue_crossing(path, node);
    }
    return "";
}

void Follower::queue_doubled(Path& path, const Node& node) {
    const Index cells = 2 * (node.u.size() - 1);
    Path doubled = path_for(2 * path.shooting.period());
    const VectorXd u = with_period(node.u, cells);
    const MatrixXd pieces = path.shooting.held().replicate(1, 2);
    doubled.hold_pieces(u);
    doubled.shooting.hold(pieces);
    starts_.push_back({u, doubled.other_direction(u, with_period(node.tangent, cells)), pieces,
                       std::ssize(result_.events) - 1});
}

/// Where two branches cross, the attractor passes to the other: its stable halves are followed.
void Follower::queue_crossing(Path& path, const Node& node) {
    const VectorXd across = path.other_direction(node.u, node.tangent);
    for (const double side : {1.0, -1.0}) {
        starts_.push_back(
            {node.u, side * across, path.shooting.held(), std::ssize(result_.events) - 1, true});
    }
}

/// Carries the branch over a border if the cycle lives on there. `node` becomes the first one
/// across.
Follower::Reason Follower::collide(Path& path, Node& node, Collision collision,
                                   BranchBuilder& branch) {
    const double nudge = map_->engine().model().opaque() ? 1e-5 : 1e-7;
    Event event = event_at(path, node, EventKind::BorderCollision);
    Node arrival = node;
    const double slope = path.slope(arrival);

    arrival.u += path.shooting.turns_into_range(arrival.u + nudge * arrival.tangent);
    path.hold_pieces(arrival.u + nudge * arrival.tangent);
    collision.outcome = Outcome::Vanishes;
    std::optional<Node> across;
    for (const double side : {1.0, -1.0}) {
        auto leaving = path.node_at(arrival.u, arrival.tangent);
        const auto next = leaving ? path.correct(arrival.u + side * nudge * leaving->tangent,
                                                 side * leaving->tangent)
                                  : std::nullopt;
        if (next && path.length(next->u - arrival.u) < 10 * nudge &&
            next->margins(collision.border, collision.step) > 0 &&
            !(next->margins.array() < -1e-13).any() &&
            path.shooting.least_period(next->u, 1e-10) == path.shooting.period()) {
            across = next;
            collision.outcome = turns(path, arrival, *next) ? Outcome::Folds : Outcome::Persists;
        }
    }
    const bool was_upright = std::abs(slope) <= upright && across;
    look_beyond(path, node, was_upright ? path.slope(*across) : slope, collision);
    event.collision = collision;
    if (!add_event(path, std::move(event))) {
        return "met a branch that has been followed already, at " +
               place(path.parameter(arrival.u));
    }
    if (!across) {
        return "vanished on the border " + map_->borders()[collision.border] + " at " +
               place(path.parameter(arrival.u));
    }
    node = *across;
    branch.add(path, {arrival.u, node.tangent, node.multipliers, node.margins, node.pieces});
    return "";
}

/// Sees where an orbit goes just past a collision. A stable cycle that is born in it is followed
/// too.
void Follower::look_beyond(Path& path, const Node& node, double direction, Collision& collision) {
    const double value =
        path.parameter(node.u) + std::copysign(1e-4 * (range_.high - range_.low), direction);
    // The point itself may lie exactly on a repelling cycle of the far side.
    const VectorXd point = path.shooting.points(node.u).col(collision.step) +
                           1e-9 * path.shooting.scale.head(map_->dimension());
    const Map beyond =
        map_->with_params({{parameter_, value}}).with_start({point.begin(), point.end()});
    const Chart chart = classify(beyond, {.max_period = 1024, .execution = options_->execution});
    collision.regime = static_cast<Regime>(chart.regime(0));
    collision.period = chart.period(0);
    const Index period = path.shooting.period();
    if (collision.period <= period || collision.period % period != 0 ||
        collision.period > options_->max_period || value < range_.low || value > range_.high) {
        return;
    }
    const Orbit run = orbit(beyond, {.transient = chart.steps(0),
                                     .steps = collision.period - 1,
                                     .execution = options_->execution});
    const VectorXd u = unknowns_of(run.states, {value});
    Path born = path_for(collision.period);
    if (born.shooting
            .nearest(
                u, path.shooting.points(node.u).replicate(1, collision.period / period).reshaped())
            .first < 5e-3) {
        born.hold_pieces(u);
        const auto exact = born.correct(u, born.along_parameter());
        if (exact && born.shooting.least_period(exact->u, 1e-10) == collision.period &&
            find_event(path, event_at(path, node, EventKind::BorderCollision)) < 0) {
            begin(exact->u, direction);
        }
    }
}

Event Follower::event_at(const Path& path, const Node& node, EventKind kind) const {
    return {.kind = kind,
            .parameter = parameter_,
            .value = path.parameter(node.u),
            .points = table_of(path.shooting, node.u),
            .multipliers = values_of(node.multipliers),
            .pieces = path.shooting.held().transpose(),
            .span = range_.high - range_.low};
}

Index Follower::find_event(const Path& path, const Event& event) const {
    const auto known = std::ranges::find_if(result_.events, [&](const Event& other) {
        return other.kind == event.kind && other.points.rows() == event.points.rows() &&
               std::abs(other.value - event.value) < 1e-8 * event.span &&
               path.shooting.nearest(unknowns_of(other.points), unknowns_of(event.points)).first <
                   1e-5;
    });
    return known == result_.events.end() ? -1 : known - result_.events.begin();
}

bool Follower::add_event(const Path& path, Event event) {
    if (const Index known = find_event(path, event); known >= 0) {
        reached_twice_[known] = true;
        return false;
    }
    result_.events.push_back(std::move(event));
    reached_twice_.push_back(false);
    return true;
}

} // namespace iterata::skeleton
