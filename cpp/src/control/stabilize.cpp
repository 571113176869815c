#include "iterata/stabilize.hpp"

#include "control/laws.hpp"
#include "skeleton/newton.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace iterata {
namespace {

using namespace control;
using dynamics::quote;
using Eigen::VectorXd;
using Poles = std::vector<std::complex<double>>;

/// The map near a cycle, as its controls see it.
struct Plant {
    LinearCycle cycle;
    VectorXd state_units;
    VectorXd push_units;
};

Plant linearise(const Map& map, const Wiring& wiring, const Table<double>& points,
                const Execution& execution) {
    const Map open = wiring.open();
    const Index m = std::ssize(wiring.control());
    Plant plant{
        .cycle = {}, .state_units = skeleton::sizes_of(map, points), .push_units = VectorXd(m)};
    std::vector<int> pushes(m);
    std::iota(pushes.begin(), pushes.end(), static_cast<int>(map.inputs().size()));
    for (Index j = 0; j < m; ++j) {
        const int input = map.input_index(wiring.control()[j], "control");
        const double size =
            input < map.dimension() ? plant.state_units(input) : std::abs(map.inputs()[input]);
        plant.push_units(j) = size == 0 ? 1 : size;
    }
    skeleton::Shooting shooting(open, execution, points.rows(), pushes);
    shooting.scale << plant.state_units, plant.push_units;
    VectorXd u = VectorXd::Zero(shooting.size());
    u.head(points.size()) = skeleton::unknowns_of(points);
    if (!shooting.evaluate(u)) {
        throw std::invalid_argument(
            "the map has no finite derivative on this cycle, so no linear law can hold it");
    }
    const auto per_unit = plant.state_units.cwiseInverse().asDiagonal();
    for (Index k = 0; k < points.rows(); ++k) {
        plant.cycle.a.emplace_back(per_unit * shooting.jacobian(k) *
                                   plant.state_units.asDiagonal());
        plant.cycle.b.emplace_back(per_unit * shooting.sensitivity(k) *
                                   plant.push_units.asDiagonal());
    }
    return plant;
}

Table<double> exact_points(const Map& map, const Table<double>& points,
                           const Execution& execution) {
    dynamics::require_parameters(map);
    const VectorXd u = skeleton::polished(map, execution, points, "cycle");
    return skeleton::table_of(skeleton::Shooting(map, execution, points.rows()), u);
}

Poles checked_poles(const Map& map, const Poles& given) {
    Poles poles =
        given.size() > 1 ? given : Poles(map.dimension(), given.empty() ? 0 : given.front());
    if (std::ssize(poles) != map.dimension()) {
        throw std::invalid_argument(
            "poles must be one for each of the " + std::to_string(map.dimension()) +
            " variables, or one for all, not " + std::to_string(poles.size()));
    }
    for (const auto pole : poles) {
        if (!(std::abs(pole) < 1)) {
            throw std::invalid_argument(
                "poles must lie inside the unit circle, but one has modulus " +
                quote(std::abs(pole)));
        }
        if (std::ranges::count(poles, pole) != std::ranges::count(poles, std::conj(pole))) {
            throw std::invalid_argument(
                "poles must come in conjugate pairs, but the one with imaginary part " +
                quote(pole.imag()) + " has no partner");
        }
    }
    return poles;
}

/// A cost in the plant's units; the identity, in the user's, if none is given.
MatrixXd checked_cost(const std::string& name, const MatrixXd& given, const VectorXd& units,
                      bool definite) {
    const MatrixXd cost =
        given.size() == 0 ? MatrixXd::Identity(units.size(), units.size()) : given;
    if (cost.rows() != units.size() || cost.cols() != units.size() ||
        !cost.isApprox(cost.transpose()) || !cost.ldlt().isPositive() ||
        (definite && !(cost.ldlt().vectorD().minCoeff() > 0))) {
        throw std::invalid_argument(name + " must be a symmetric positive " +
                                    (definite ? "" : "semi") + "definite matrix of size " +
                                    std::to_string(units.size()));
    }
    return units.asDiagonal() * cost * units.asDiagonal();
}

[[noreturn]] void refuse(const Plant& plant, const Wiring& wiring, const std::string& otherwise) {
    const Index reached = reachable_dimension(plant.cycle);
    if (reached == plant.cycle.dimension()) {
        throw std::invalid_argument(otherwise);
    }
    throw std::invalid_argument(
        "the cycle is not controllable through " + expr::list_names(wiring.control()) +
        ": an uncontrollable pair, whose pushes reach " + std::to_string(reached) + " of " +
        std::to_string(plant.cycle.dimension()) +
        " directions. Choose other controls, or method lqr if the other directions are stable");
}

/// In the user's units.
Gains design(const Map& map, const Wiring& wiring, const Table<double>& points,
             const StabilizeOptions& options) {
    const Plant plant = linearise(map, wiring, points, options.execution);
    Gains gains;
    if (options.method == ControlMethod::Poles) {
        const Poles poles = checked_poles(map, options.poles);
        if (reachable_dimension(plant.cycle) == map.dimension()) {
            gains = place_poles(plant.cycle, poles, options.execution);
        }
    } else if (options.method == ControlMethod::Lqr) {
        gains = regulator(
            plant.cycle, checked_cost("Q", options.state_cost, plant.state_units, false),
            checked_cost("R", options.push_cost, plant.push_units, true), options.execution);
    } else if (reachable_dimension(plant.cycle) > 0) {
        dynamics::require_range("for a search of the gain, variables * (period + 1)",
                                map.dimension() * (points.rows() + 1), 1, 40);
        gains = delayed_gain(plant.cycle, options.execution);
    }
    if (gains.empty()) {
        constexpr std::array failures{
            "these poles cannot be placed accurately, or with moderate gains, on this cycle; use "
            "method lqr",
            "the regulator does not converge: a neutral direction has no cost in Q, or can hardly "
            "be pushed",
            "no delayed feedback was found that holds this cycle; there is none if an odd number "
            "of its multipliers are real and above 1. Use method poles or lqr"};
        refuse(plant, wiring, failures[static_cast<int>(options.method)]);
    }
    for (MatrixXd& gain : gains) {
        gain = plant.push_units.asDiagonal() * gain * plant.state_units.cwiseInverse().asDiagonal();
    }
    return gains;
}

Gains given_gain(const Map& map, const Wiring& wiring, const MatrixXd& gain, Index period) {
    if (gain.rows() != std::ssize(wiring.control()) || gain.cols() != map.dimension() ||
        !gain.allFinite()) {
        throw std::invalid_argument(
            "gain must be finite, with a row for each of " + expr::list_names(wiring.control()) +
            " and a column for each of " + expr::list_names(map.variables()));
    }
    return Gains(period, gain);
}

double cancelling_pole(const Map& map, const Wiring& wiring, const Table<double>& target,
                       const Poles& poles) {
    if (!std::ranges::is_permutation(wiring.control(), map.variables())) {
        throw std::invalid_argument("method cancel adds to every variable, so control must be " +
                                    expr::list_names(map.variables()) + " or left out");
    }
    if (target.cols() != map.dimension() || target.rows() == 0 || !target.allFinite()) {
        throw std::invalid_argument("the target must be finite points with a value for each of " +
                                    expr::list_names(map.variables()));
    }
    const Poles checked = checked_poles(map, poles);
    if (std::ranges::count(checked, checked.front()) != map.dimension()) {
        throw std::invalid_argument("method cancel takes one pole for all the variables");
    }
    dynamics::require_parameters(map);
    return checked.front().real();
}

/// The slope of the push at each point of the target.
Gains cancelling_gains(skeleton::Shooting& open, const Wiring& wiring, const Table<double>& target,
                       double pole) {
    const Index d = open.dimension();
    open.evaluate(skeleton::unknowns_of(target));
    Gains gains(target.rows(), MatrixXd::Zero(d, d));
    for (Index k = 0; k < target.rows(); ++k) {
        const MatrixXd slope = pole * MatrixXd::Identity(d, d) - open.jacobian(k);
        for (Index j = 0; j < d; ++j) {
            gains[k].row(j) = slope.row(open.map().input_index(wiring.control()[j], "control"));
        }
    }
    return gains;
}

/// The map's own start if the law works from anywhere, or waits for the orbit to come by.
std::vector<double> start_of(const Map& map, const Table<double>& points,
                             const StabilizeOptions& options) {
    const Eigen::Map<const VectorXd> own(map.inputs().data(), map.dimension());
    const bool anywhere = std::isfinite(options.cap) || options.method == ControlMethod::Cancel;
    const VectorXd near =
        points.row(0).transpose().matrix() + 1e-5 * skeleton::sizes_of(map, points);
    const VectorXd start = anywhere && own.allFinite() ? VectorXd(own) : near;
    return {start.begin(), start.end()};
}

} // namespace

Controller stabilize(const Map& map, const Table<double>& points, const StabilizeOptions& options) {
    if (!(options.cap > 0)) {
        throw std::invalid_argument("cap must be positive, not " + quote(options.cap));
    }
    const Execution& execution = options.execution;
    Wiring wiring(map, options.control);
    const bool cancels = options.method == ControlMethod::Cancel;
    const double pole = cancels ? cancelling_pole(map, wiring, points, options.poles) : 0;
    const Table<double> target = cancels ? points : exact_points(map, points, execution);
    const Index q = target.rows();
    skeleton::Shooting open(map, execution, q);
    open.scale = skeleton::sizes_of(map, target);
    const std::vector<double> start = start_of(map, target, options);

    LawWriter writer(wiring, open, target, options.cap);
    Gains gains;
    Law law;
    if (cancels) {
        law = writer.cancellation(pole);
        gains = cancelling_gains(open, wiring, target, pole);
    } else if (options.method == ControlMethod::Delayed) {
        gains = options.gain.size() > 0 ? given_gain(map, wiring, options.gain, q)
                                        : design(map, wiring, target, options);
        law = writer.delayed_feedback(gains.front(), start);
    } else {
        gains = design(map, wiring, target, options);
        law = writer.state_feedback(gains);
    }

    const Map closed = wiring.close(law, start);
    const Table<double> cycle = writer.with_memory();
    skeleton::require_manageable(closed, q);
    skeleton::Shooting loop(closed, execution, q);
    loop.scale = skeleton::sizes_of(closed, cycle);
    loop.evaluate(skeleton::unknowns_of(cycle));
    if (cancels && !(loop.residual() < 1e-6)) {
        throw std::invalid_argument("holding this target takes a push beyond the cap of " +
                                    quote(options.cap) + ", or the map is undefined there");
    }
    return {.map = closed,
            .control = wiring.control(),
            .points = target,
            .gain = {gains.begin(), gains.end()},
            .multipliers = skeleton::values_of(loop.multipliers()),
            .law = wiring.alone(law),
            .cancelled = cancels ? std::optional(map) : std::nullopt};
}

bool is_controllable(const Map& map, const Table<double>& points,
                     const std::vector<std::string>& control) {
    const Execution execution;
    const Plant plant =
        linearise(map, Wiring(map, control), exact_points(map, points, execution), execution);
    return reachable_dimension(plant.cycle) == map.dimension();
}

} // namespace iterata
