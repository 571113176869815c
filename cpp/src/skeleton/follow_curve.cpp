#include "iterata/follow.hpp"

#include "skeleton/path.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace skeleton;
using dynamics::quote;
using Complex = std::complex<double>;

/// The few multipliers nearest the unit circle. The others would only scale a test, perhaps to
/// nothing.
std::vector<Complex> near_circle(std::vector<Multiplier> multipliers) {
    std::ranges::stable_sort(multipliers, {},
                             [](const Multiplier& m) { return std::abs(m.log_modulus); });
    std::size_t count = std::min<std::size_t>(multipliers.size(), 6);
    const auto pairs =
        std::count_if(multipliers.begin(), multipliers.begin() + static_cast<Index>(count),
                      [](const Multiplier& m) { return m.direction.imag() != 0; });
    count += pairs % 2; // keeps a conjugate pair together
    std::vector<Complex> values(std::min(count, multipliers.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] =
            std::exp(std::min(multipliers[i].log_modulus, 100.0)) * multipliers[i].direction;
    }
    return values;
}

/// Zero where the event holds. Products over multipliers stay smooth even where two of those meet.
Path::Condition condition_for(const Event& event) {
    if (event.kind == EventKind::BorderCollision) {
        return [at = event.collision](Shooting& shooting) {
            return shooting.margins()(at.border, at.step);
        };
    }
    return [kind = event.kind](Shooting& shooting) {
        const std::vector<Complex> values = near_circle(shooting.multipliers());
        Complex product = 1;
        const auto times = [&](Complex value) {
            product *= (value - 1.0) / std::sqrt(1 + std::norm(value));
        };
        for (std::size_t i = 0; i < values.size(); ++i) {
            for (std::size_t j = 0; j < i && kind == EventKind::NeimarkSacker; ++j) {
                times(values[i] * values[j]);
            }
            if (kind != EventKind::NeimarkSacker) {
                times(kind == EventKind::Fold ? values[i] : -values[i]);
            }
        }
        return product.real();
    };
}

/// (Half the sum of the pair whose product is 1)^2 - 1: negative while they are complex.
double realness(const Node& node) {
    const std::vector<Complex> values = near_circle(node.multipliers);
    std::pair best{dynamics::infinity, 0.0};
    for (std::size_t i = 0; i < values.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            best = std::min(best, {std::abs(values[i] * values[j] - 1.0),
                                   std::norm(values[i] + values[j]) / 4 - 1});
        }
    }
    return best.second;
}

class CurveFollower {
  public:
    CurveFollower(const Map& map, const Event& event, const std::string& second, Interval range,
                  const Execution& execution)
        : map_(&map), event_(&event), second_(second), range_(range), execution_(&execution),
          free_{map.input_index(event.parameter, "the event"),
                map.input_index(second, "follow_curve")},
          scale_(map.dimension() + 2) {
        scale_ << sizes_of(map, event.points), std::max(event.span, std::abs(event.value)),
            range.high - range.low;
    }

    Branch follow(double direction) {
        Path path(*map_, *execution_, event_->points.rows(), free_, scale_, condition_for(*event_));
        const VectorXd u = unknowns_of(event_->points, {event_->value, map_->inputs()[free_[1]]});
        path.hold_pieces(u);
        path.shooting.hold(event_->pieces.transpose());
        path.followed_border = event_->collision;
        // Mostly along the second parameter, so that the two directions differ even at a turn.
        const auto first =
            path.node_at(u, direction * (path.along_parameter(1) + 1e-6 * path.along_parameter(0)));
        std::optional<Node> node = first ? path.correct(u, first->tangent) : std::nullopt;
        if (!node || path.length(node->u - u) > 1e-5) {
            throw std::invalid_argument(
                "the event is not one of " + dynamics::title_of(*map_) +
                " at these parameters, or is too degenerate to have a curve");
        }
        BranchBuilder branch;
        branch.add(path, *node);
        std::string reason;
        for (double length = 1e-3; reason.empty() && !closed_;) {
            reason = take_step(path, u, *node, length, branch);
        }
        return branch.finish(path, reason.empty() ? "closed on itself" : reason);
    }

  private:
    std::string take_step(Path& path, const VectorXd& origin, Node& node, double& length,
                          BranchBuilder& branch) {
        if (execution_->progress) {
            execution_->progress(0);
        }
        const auto place = [&] {
            return " at " + event_->parameter + " = " + quote(path.parameter(node.u, 0)) + ", " +
                   second_ + " = " + quote(path.parameter(node.u, 1));
        };
        std::optional<Node> next = path.advance(node, length);
        if (!next) {
            return "could not be followed further" + place();
        }
        std::string reason =
            path.stop_at_end(node, *next, 1, range_) ? "reached the end of the range" : "";
        const double reach = 20 * scale_(map_->dimension());
        if (path.stop_at_end(node, *next, 0, {event_->value - reach, event_->value + reach}) ||
            path.has_run_away()) {
            reason = "ran off towards infinity";
        }
        if (event_->kind == EventKind::NeimarkSacker && realness(*next) > 0) {
            *next = path.locate(node, *next, realness);
            reason = "ended where its pair of multipliers becomes real";
        }
        if (const auto collision = path.stop_at_border(node, *next)) {
            reason = "ended on the border " + map_->borders()[collision->border];
        }
        const double step = path.length(next->u - node.u);
        const bool home = path.shooting.nearest(next->u, origin).first < 2 * step &&
                          (next->u - origin).tail(2).cwiseQuotient(scale_.tail(2)).norm() < step;
        closed_ = reason.empty() && branch.size() > 20 && home;
        node = *next;
        branch.add(path, node);
        if (reason.empty() && branch.size() >= most_nodes) {
            reason = "stopped at the limit of " + std::to_string(most_nodes) + " steps";
        }
        return reason.empty() ? reason : reason + place();
    }

    const Map* map_;
    const Event* event_;
    std::string second_;
    Interval range_;
    const Execution* execution_;
    std::vector<int> free_;
    VectorXd scale_;
    bool closed_ = false;
};

} // namespace

std::array<Branch, 2> follow_curve(const Map& map, const Event& event, const std::string& second,
                                   Interval range, const Execution& execution) {
    if (event.kind == EventKind::Branch) {
        throw std::invalid_argument(
            "a branch point has no curve in general; follow a fold, a flip, a "
            "Neimark-Sacker point or a border collision");
    }
    const Map placed = map.with_params({{event.parameter, event.value}});
    const double value = placed.inputs()[dynamics::parameter_index(placed, second, "follow_curve")];
    dynamics::require_parameters(placed);
    if (second == event.parameter) {
        throw std::invalid_argument("the event was found along " + second +
                                    "; name another parameter");
    }
    if (!(range.low <= value && value <= range.high) || !std::isfinite(range.high - range.low) ||
        range.low == range.high) {
        throw std::invalid_argument("the range of " + second +
                                    " must be finite and hold its present value " + quote(value) +
                                    ", not (" + quote(range.low) + ", " + quote(range.high) + ")");
    }
    const auto borders = std::ssize(map.engine().model().borders);
    if (event.points.cols() != map.dimension() || event.points.rows() == 0 ||
        event.pieces.rows() != event.points.rows() || event.pieces.cols() != borders ||
        event.collision.border >= borders || event.collision.step >= event.points.rows() ||
        (event.kind == EventKind::BorderCollision &&
         std::min(event.collision.border, event.collision.step) < 0)) {
        throw std::invalid_argument("the event is not one of " + dynamics::title_of(map));
    }
    CurveFollower follower(placed, event, second, range, execution);
    Branch down = follower.follow(-1);
    return {std::move(down), follower.follow(1)};
}

} // namespace iterata
