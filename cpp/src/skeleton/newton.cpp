#include "skeleton/newton.hpp"

#include "skeleton/condensed.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace iterata::skeleton {
namespace {

constexpr double rounding = 2e-15;
/// No cycle is taken to be smaller than this share of the scale.
constexpr double least_size = 1e-6;

CycleKind kind_of(std::span<const Multiplier> multipliers) {
    if (std::ranges::any_of(multipliers, [](const Multiplier& multiplier) {
            return !(std::abs(multiplier.log_modulus) > dynamics::neutral_log_multiplier);
        })) {
        return CycleKind::Neutral;
    }
    if (multipliers.front().log_modulus < 0) {
        return CycleKind::Sink;
    }
    return multipliers.back().log_modulus > 0 ? CycleKind::Source : CycleKind::Saddle;
}

std::string itinerary_of(const expr::Model& model, const MatrixXd& pieces) {
    const bool stepped = std::ranges::any_of(model.borders, &expr::Border::stepped);
    std::string text;
    for (Index k = 0; k < pieces.cols() && pieces.rows() > 0; ++k) {
        text += k > 0 && (stepped || pieces.rows() > 1) ? " " : "";
        for (Index border = 0; border < pieces.rows(); ++border) {
            const double piece = pieces(border, k);
            text += border > 0 && stepped ? "," : "";
            if (std::isnan(piece)) {
                text += '-';
            } else if (model.borders[border].stepped) {
                text += dynamics::quote(piece + 0.0);
            } else {
                text += piece == 0 ? 'L' : 'R';
            }
        }
    }
    return text;
}

} // namespace

CycleSolver::CycleSolver(const Map& map, const Execution& execution, Index period,
                         const VectorXd& scale)
    : shooting(map, execution, period) {
    shooting.scale = scale;
}

void CycleSolver::confine(VectorXd& u, const Limits& limits) const {
    const int d = shooting.dimension();
    for (int i = 0; i < d; ++i) {
        for (Index cell = i; cell < u.size() && shooting.period_of(i) == 0; cell += d) {
            u(cell) = std::clamp(u(cell), limits(i, 0), limits(i, 1));
        }
    }
}

double CycleSolver::relative_residual(const VectorXd& u) const {
    double greatest = 0;
    for (int i = 0; i < shooting.dimension(); ++i) {
        const double size =
            std::max({shooting.points(u).row(i).cwiseAbs().maxCoeff(),
                      least_size * shooting.scale(i), std::abs(shooting.period_of(i))});
        const double share =
            shooting.residuals().row(i).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() / size;
        greatest = share <= greatest ? greatest : share;
        if (std::isnan(share)) {
            return dynamics::infinity;
        }
    }
    return greatest;
}

bool CycleSolver::solve(VectorXd& u, const Limits* limits) {
    constexpr int most_iterations = 200; // a multiple root, or one on an exponential tail, is slow
    constexpr int patience = 4;
    double best = dynamics::infinity;
    int idle = 0;
    double stride = 0;
    last_ = u;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
        const bool finite = shooting.evaluate(u);
        if ((shooting.residuals().array() == 0).all()) {
            return true;
        }
        if (!finite) { // outside the map's domain, so come half way back
            if (iteration == 0 || ++idle > patience) {
                return false;
            }
            u = (u + last_) / 2;
            continue;
        }
        const double residual = shooting.residual();
        if (residual < 0.9 * best) {
            best = residual;
            idle = 0;
        } else if (residual < 1e-13 || ++idle > patience) {
            break;
        }
        if (!condensed_step(shooting, step_)) {
            system_.factor(shooting);
            system_.solve(system_.rank(), step_);
        }
        last_ = u;
        u += step_;
        if (limits != nullptr) {
            confine(u, *limits);
        }
        const double before = std::exchange(stride, shooting.distance(u, last_, 0));
        if (residual < 1e-8 && stride < 1e-9 &&
            stride * stride * stride <= 1e-16 * before * before &&
            relative_residual(last_) < 1e-9 &&
            step_.cwiseAbs().maxCoeff() <=
                1e-9 * u.cwiseAbs().maxCoeff()) { // the next step would be rounding
            return true;
        }
    }
    if (best > 1e-8) {
        return false;
    }
    // A variable that is zero may keep the rounding error of the others.
    shooting.evaluate(u);
    return relative_residual(u) < 1e-9;
}

VectorXd CycleSolver::between(const VectorXd& a, const VectorXd& b, Index shift,
                              double share) const {
    const int d = shooting.dimension();
    return VectorXd::NullaryExpr(a.size(), [&](Index cell) {
        const double other = b((cell + shift * d) % a.size());
        return a(cell) + share * shooting.difference(static_cast<int>(cell % d), other, a(cell));
    });
}

bool CycleSolver::same(const VectorXd& a, const VectorXd& b, Index shift) {
    const double distance = shooting.distance(a, b, shift);
    if (distance < 1e-13 || distance > 1e-3) {
        return distance < 1e-13;
    }
    if (distance > 1e-9 && free_directions(a, 1e-3).size() == 0) {
        return false;
    }
    // Two places, since midway between two cycles is often a third.
    shooting.evaluate(a);
    const double own = relative_residual(a);
    return std::ranges::all_of(std::array{0.5, 0.3}, [&](double share) {
        VectorXd midway = between(a, b, shift, share);
        // The valley may be curved, so correct in the directions that are well determined.
        for (int pass = 0; shooting.evaluate(midway) && pass < 2; ++pass) {
            system_.factor(shooting);
            system_.solve(std::min(system_.rank(1e-4), shooting.dimension() - 1), step_);
            midway += step_;
        }
        return relative_residual(midway) < std::max(4 * rounding, 10 * own) ||
               (distance < 1e-10 && shooting.residual() < 1e-12);
    });
}

bool CycleSolver::repeats(const VectorXd& u) {
    for (Index shorter = 1; 2 * shorter <= shooting.period(); ++shorter) {
        if (shooting.period() % shorter == 0 && same(u, u, shorter)) {
            return true;
        }
    }
    return false;
}

MatrixXd CycleSolver::free_directions(const VectorXd& u, double tolerance) {
    if (!shooting.evaluate(u)) {
        return {};
    }
    system_.factor(shooting);
    return system_.null_space(system_.rank(tolerance));
}

Cycle describe(Shooting& with_borders, const VectorXd& u) {
    const Table<double> points = table_of(with_borders, u);
    Index least = 0;
    for (Index k = 1; k < points.rows(); ++k) {
        const auto gaps = ((points.row(k) - points.row(least)) /
                           with_borders.scale.head(points.cols()).transpose().array())
                              .eval();
        const auto gap =
            std::find_if(gaps.begin(), gaps.end(), [](double x) { return std::abs(x) > 1e-11; });
        least = gap != gaps.end() && *gap < 0 ? k : least;
    }
    Cycle cycle;
    cycle.points.resizeLike(points);
    cycle.points << points.bottomRows(points.rows() - least), points.topRows(least);
    VectorXd turned = unknowns_of(cycle.points);
    const bool smooth = with_borders.evaluate(turned);
    cycle.itinerary = itinerary_of(with_borders.map().engine().model(), with_borders.pieces());
    if (!smooth) { // such as H*sqrt(P) at the origin, whose Jacobian is the limit from inside
        turned.array() += 1e-100;
        with_borders.evaluate(turned);
    }
    const std::vector<Multiplier>& multipliers = with_borders.multipliers();
    cycle.multipliers = values_of(multipliers);
    cycle.kind = kind_of(multipliers);
    return cycle;
}

VectorXd polished(const Map& map, const Execution& execution, const Table<double>& points,
                  const std::string& what) {
    if (points.cols() != map.dimension() || points.rows() == 0 || !points.allFinite()) {
        throw std::invalid_argument(what + " must be finite points with " +
                                    std::to_string(map.dimension()) + " coordinates each, not " +
                                    std::to_string(points.rows()) + " rows of " +
                                    std::to_string(points.cols()));
    }
    require_manageable(map, points.rows());
    CycleSolver solver(map, execution, points.rows(), sizes_of(map, points));
    const VectorXd given = unknowns_of(points);
    VectorXd u = given;
    if (!solver.solve(u) || solver.shooting.distance(u, given, 0) > 0.25 || solver.repeats(u)) {
        throw std::invalid_argument(what + " is not a cycle of " + dynamics::title_of(map) +
                                    " at these parameters, and no cycle of least period " +
                                    std::to_string(points.rows()) + " is near it");
    }
    return u;
}

} // namespace iterata::skeleton
