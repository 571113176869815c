#include "skeleton/shooting.hpp"

#include "expr/borders.hpp"
#include "expr/derivative.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace iterata::skeleton {
namespace {

using expr::NodeId;

std::vector<NodeId> shooting_nodes(expr::Graph& graph, const expr::Model& model,
                                   const std::vector<int>& free, bool with_borders) {
    const int d = model.dimension();
    std::vector<NodeId> nodes = model.next;
    std::ranges::copy(expr::values_of(expr::jacobian(graph, model.next, d)),
                      std::back_inserter(nodes));
    const std::size_t first = nodes.size();
    nodes.resize(first + d * free.size(), graph.constant(0).id);
    std::vector<expr::Seed> seeds;
    for (int column = 0; column < std::ssize(free) && !model.opaque(); ++column) {
        seeds.push_back({free[column], column, graph.constant(1).id});
    }
    for (const expr::Partial& entry : expr::differentiate(graph, model.next, seeds, d)) {
        nodes[first + entry.column * d + entry.row] = entry.value;
    }
    if (with_borders) {
        std::ranges::transform(model.borders, std::back_inserter(nodes), &expr::Border::level);
        std::ranges::transform(model.borders, std::back_inserter(nodes), &expr::Border::piece);
        std::ranges::copy(expr::active_pieces(model, graph), std::back_inserter(nodes));
    }
    return nodes;
}

std::vector<NodeId> angle_nodes(expr::Graph& graph, const expr::Model& model) {
    std::vector<NodeId> nodes(2 * model.angles.size(), graph.constant(0).id);
    for (std::size_t i = 0; i < model.angles.size(); ++i) {
        if (model.angles[i]) {
            nodes[i] = model.angles[i].start;
            nodes[model.angles.size() + i] = model.angles[i].period;
        }
    }
    return nodes;
}

std::string name_of(const std::vector<int>& free, bool with_borders) {
    std::string name = with_borders ? "shooting with borders" : "shooting";
    for (const int input : free) {
        name += " " + std::to_string(input);
    }
    return name;
}

} // namespace

bool is_manageable(const Map& map, Index period) {
    const auto d = static_cast<double>(map.dimension());
    return static_cast<double>(period) * d * d * d <= 1e7;
}

void require_manageable(const Map& map, Index period) {
    dynamics::require_range("period", period, 1, 10'000);
    if (!is_manageable(map, period)) {
        throw std::length_error("a cycle of period " + std::to_string(period) + " in " +
                                std::to_string(map.dimension()) +
                                " variables is past the limit of 1e7 for period * variables^3");
    }
}

Shooting::Shooting(const Map& map, const Execution& execution, Index period, std::vector<int> free,
                   bool with_borders)
    : scale(VectorXd::Ones(map.dimension() + std::ssize(free))), map_(&map),
      model_(&map.engine().model()), d_(map.dimension()), q_(period), free_(std::move(free)),
      borders_(with_borders ? std::ssize(model_->borders) : 0),
      pattern_(map.engine().jacobian_pattern()), first_sensitivity_(d_ + std::ssize(pattern_)),
      evaluator_(
          map, execution, name_of(free_, with_borders),
          [&](expr::Graph& graph, const expr::Model& model) {
              return shooting_nodes(graph, model, free_, with_borders);
          },
          period),
      angles_(map, execution, "angles", angle_nodes),
      ranges_(angles_(VectorXd::Zero(d_)).reshaped(d_, 2)), seamed_(d_), states_(d_, q_),
      residuals_(d_, q_) {}

Map Shooting::map_at(const VectorXd& u) const {
    Values values;
    for (Index j = 0; j < free_count(); ++j) {
        values.emplace_back(map_->parameters()[free_[j] - d_], u(d_ * q_ + j));
    }
    return map_->with_params(values);
}

void Shooting::set_parameters(const VectorXd& u) {
    for (Index j = 0; j < free_count(); ++j) {
        evaluator_.set_input(free_[j], u(d_ * q_ + j));
        angles_.set_input(free_[j], u(d_ * q_ + j));
    }
    if (!free_.empty() && (ranges_.array() != 0).any()) {
        ranges_ = angles_(VectorXd::Zero(d_)).reshaped(d_, 2);
    }
}

bool Shooting::evaluate(const VectorXd& u) {
    set_parameters(u);
    states_ = points(u);
    for (int i = 0; i < d_; ++i) {
        for (Index k = 0; k < q_ && period_of(i) != 0; ++k) {
            states_(i, k) = in_range(i, states_(i, k));
        }
    }
    evaluator_.evaluate(states_, table_);
    for (Index k = 0; k < held_.cols() && borders_ > 0; ++k) {
        if (!pull_inside(k)) {
            return false;
        }
    }
    if (model_->opaque()) {
        difference_parameters(u);
    }
    for (Index k = 0; k < q_; ++k) {
        for (int i = 0; i < d_; ++i) {
            residuals_(i, k) = difference(i, table_(i, k), u((k + 1 == q_ ? 0 : k + 1) * d_ + i));
        }
    }
    const double sum =
        borders_ == 0 ? table_.sum() : table_.topRows(table_.rows() - 3 * borders_).sum();
    return std::isfinite(sum + residuals_.sum());
}

/// A callback has no derivatives by its parameters. `states_` are inside their pieces by now.
void Shooting::difference_parameters(const VectorXd& u) {
    for (Index j = 0; j < free_count(); ++j) {
        const double value = u(d_ * q_ + j);
        const double h = 1e-7 * scale(d_ + j);
        const auto images = [&](double shifted) {
            const Map map = map_at(u).with_params({{map_->parameters()[free_[j] - d_], shifted}});
            MatrixXd next(d_, q_);
            for (Index k = 0; k < q_; ++k) {
                next.col(k) = map(states_.col(k));
            }
            return next;
        };
        table_.middleRows(first_sensitivity_ + j * d_, d_) =
            (images(value + h) - images(value - h)) / (2 * h);
    }
}

double Shooting::margin(Index border, Index k, const Eigen::Ref<const VectorXd>& column) const {
    const double piece = held_(border, k);
    const double level = column(column.size() - 3 * borders_ + border);
    if (std::isnan(piece)) {
        return dynamics::nan;
    }
    if (model_->borders[border].stepped) {
        return std::min(level - piece, piece + 1 - level);
    }
    return piece == 0 ? -level : level;
}

MatrixXd Shooting::margins() const {
    return MatrixXd::NullaryExpr(
        borders_, q_, [&](Index border, Index k) { return margin(border, k, table_.col(k)); });
}

/// If point k has left a held piece, evaluates at the nearest place inside and extrapolates from
/// there. The equations then stay smooth across the border, even where the formula has no meaning.
bool Shooting::pull_inside(Index k) {
    constexpr int most_moves = 8;
    // A callback's finite differences must not reach across the border.
    const double clearance = model_->opaque() ? 4e-6 : 0;
    VectorXd state = states_.col(k);
    VectorXd column = table_.col(k);
    const auto gradient_of = [&](Index border) {
        const double here = margin(border, k, column);
        VectorXd gradient(d_);
        for (int i = 0; i < d_; ++i) {
            const VectorXd shifted = state + 1e-7 * scale(i) * VectorXd::Unit(d_, i);
            gradient(i) = (margin(border, k, evaluator_(shifted)) - here) / 1e-7;
        }
        return gradient;
    };
    int moves = 0;
    std::map<Index, double> levels; // of the borders crossed, before coming back over them
    for (Index border = 0; border < borders_; ++border) {
        const double inside = margin(border, k, column);
        const bool strayed = !std::isnan(inside) &&
                             column(column.size() - 2 * borders_ + border) != held_(border, k);
        if (!strayed && (clearance == 0 || std::isnan(inside))) {
            continue;
        }
        const VectorXd gradient = gradient_of(border);
        if (!strayed && !(inside < clearance * gradient.norm() / 2)) {
            continue;
        }
        levels.emplace(border, column(column.size() - 3 * borders_ + border));
        const double depth = std::max(clearance, 1e-15 * std::pow(8, moves)) * gradient.norm();
        state += (depth - inside) / gradient.squaredNorm() * gradient.cwiseProduct(scale.head(d_));
        if (++moves > most_moves || !state.allFinite()) {
            return false;
        }
        column = evaluator_(state);
        border = -1; // the move may have crossed another
    }
    if (moves > 0) {
        table_.col(k) = column;
        table_.col(k).head(d_) += jacobian(k) * (states_.col(k) - state);
        states_.col(k) = state;
        for (const auto& [border, level] : levels) {
            table_(table_.rows() - 3 * borders_ + border, k) = level;
        }
    }
    return true;
}

bool Shooting::hold(MatrixXd pieces) {
    for (Index border = 0; border < pieces.rows(); ++border) {
        if (const int angle = model_->borders[border].wraps; angle >= 0 && !seamed_[angle]) {
            pieces.row(border).setConstant(dynamics::nan);
        }
    }
    const bool same =
        pieces.size() == held_.size() &&
        (pieces.size() == 0 || (pieces.array().isNaN() == held_.array().isNaN()).all());
    held_ = std::move(pieces);
    return !same;
}

void Shooting::find_seams(const VectorXd& u) {
    set_parameters(u);
    for (Index border = 0; border < borders_; ++border) {
        const int angle = model_->borders[border].wraps;
        if (angle < 0) {
            continue;
        }
        VectorXd state = points(u).col(0) + 0.0137 * scale.head(d_); // off any special point
        const VectorXd image = evaluator_(state);
        state(angle) += period_of(angle);
        const VectorXd turned = evaluator_(state);
        seamed_[angle] = false;
        for (int i = 0; i < d_; ++i) {
            seamed_[angle] = seamed_[angle] ||
                             !(std::abs(difference(i, image(i), turned(i))) <= 1e-9 * scale(i));
        }
    }
}

double Shooting::residual() const {
    double greatest = 0;
    for (int i = 0; i < d_; ++i) {
        greatest = std::max(greatest, residuals_.row(i).cwiseAbs().maxCoeff() / scale(i));
    }
    return std::isnan(residuals_.sum()) ? dynamics::nan : greatest;
}

MatrixXd Shooting::jacobian(Index k) const {
    MatrixXd matrix = MatrixXd::Zero(d_, d_);
    const double* value = entries(k);
    for (const auto& [row, column] : pattern_) {
        matrix(row, column) = *value++;
    }
    return matrix;
}

const std::vector<Multiplier>& Shooting::multipliers() {
    balanced_ = table_.middleRows(d_, std::ssize(pattern_));
    for (Index entry = 0; entry < balanced_.rows(); ++entry) {
        balanced_.row(entry) *= std::ldexp(1.0, std::ilogb(scale(pattern_[entry].column)) -
                                                    std::ilogb(scale(pattern_[entry].row)));
    }
    const dynamics::JacobianChain chain{d_, pattern_, balanced_.data(), balanced_.rows(), q_};
    monodromy_.multiply(chain);
    return monodromy_.multipliers(chain, d_);
}

double Shooting::difference(int variable, double a, double b) const {
    return period_of(variable) == 0 || seamed_[variable]
               ? a - b
               : std::remainder(a - b, period_of(variable));
}

double Shooting::in_range(int variable, double value) const {
    const double period = period_of(variable);
    if (period == 0 || seamed_[variable]) {
        return value;
    }
    // A value within rounding of the top of the range is at its start.
    const double turns = (value - ranges_(variable, 0)) / period;
    const double whole = std::floor(turns + 1e-14);
    return whole > turns ? ranges_(variable, 0) : value - whole * period;
}

VectorXd Shooting::turns_into_range(const VectorXd& u) const {
    VectorXd turns = VectorXd::Zero(u.size());
    for (Index cell = 0; cell < d_ * q_; ++cell) {
        if (const auto i = static_cast<int>(cell % d_); seamed_[i]) {
            turns(cell) = -period_of(i) * std::floor((u(cell) - ranges_(i, 0)) / period_of(i));
        }
    }
    return turns;
}

double Shooting::distance(const VectorXd& a, const VectorXd& b, Index shift) const {
    double greatest = 0;
    for (Index k = 0; k < q_; ++k) {
        const Index other = (k + shift < q_ ? k + shift : k + shift - q_) * d_;
        for (int i = 0; i < d_; ++i) {
            greatest =
                std::max(greatest, std::abs(difference(i, a(k * d_ + i), b(other + i))) / scale(i));
        }
    }
    return greatest;
}

std::pair<double, Index> Shooting::nearest(const VectorXd& a, const VectorXd& b) const {
    std::pair<double, Index> best{dynamics::infinity, 0};
    for (Index shift = 0; shift < q_; ++shift) {
        if (std::abs(difference(0, a(0), b(shift * d_))) < best.first * scale(0)) {
            best = std::min(best, {distance(a, b, shift), shift});
        }
    }
    return best;
}

Index Shooting::least_period(const VectorXd& u, double tolerance) const {
    for (Index shorter = 1; 2 * shorter <= q_; ++shorter) {
        if (q_ % shorter == 0 && distance(u, u, shorter) <= tolerance) {
            return shorter;
        }
    }
    return q_;
}

Eigen::VectorXcd values_of(std::span<const Multiplier> multipliers) {
    Eigen::VectorXcd values(std::ssize(multipliers));
    std::ranges::transform(multipliers, values.begin(), &Multiplier::value);
    return values;
}

Table<double> table_of(const Shooting& shooting, const VectorXd& u) {
    return Table<double>::NullaryExpr(
        shooting.period(), shooting.dimension(), [&](Index k, Index i) {
            return shooting.in_range(static_cast<int>(i), shooting.points(u)(i, k));
        });
}

VectorXd unknowns_of(const Table<double>& points, std::initializer_list<double> parameters) {
    VectorXd u(points.size() + std::ssize(parameters));
    std::ranges::copy(parameters, std::copy_n(points.data(), points.size(), u.begin()));
    return u;
}

VectorXd sizes_of(const Map& map, const Table<double>& points) {
    VectorXd sizes = points.abs().colwise().maxCoeff().transpose();
    for (Index i = 0; i < sizes.size(); ++i) {
        sizes(i) = std::fmax(sizes(i), std::abs(map.inputs()[i]));
    }
    // Zero, to rounding, says nothing of a variable's units.
    const double greatest = sizes.maxCoeff() > 1e-100 ? sizes.maxCoeff() : 1;
    for (Index i = 0; i < sizes.size(); ++i) {
        const bool started_off_zero = std::abs(map.inputs()[i]) > 0;
        sizes(i) = started_off_zero || sizes(i) > 1e-13 * greatest ? sizes(i) : greatest;
    }
    return sizes;
}

} // namespace iterata::skeleton
