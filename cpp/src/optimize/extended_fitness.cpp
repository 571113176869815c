#include "optimize/extended_fitness.hpp"

namespace iterata::optimize {
namespace {

using Eigen::ArrayXd;

/// From 1 for the worst value up to their number for the best.
ArrayXd energies(const VectorXd& values) {
    ArrayXd energy(values.size());
    double next = static_cast<double>(values.size());
    for (const Index i : ranking(values)) {
        energy(i) = next--;
    }
    return energy;
}

ArrayXd distances(const MatrixXd& points, const VectorXd& to) {
    return (points.colwise() - to).colwise().norm().transpose();
}

/// Onto [0, 1]; all 0 if the terms are equal, or not finite.
ArrayXd scaled(const ArrayXd& terms) {
    const ArrayXd shares = (terms - terms.minCoeff()) / (terms.maxCoeff() - terms.minCoeff());
    return shares.allFinite() ? shares : ArrayXd::Zero(terms.size());
}

} // namespace

ExtendedFitness::ExtendedFitness(const Population& drones, const Population& bees)
    : drones_(&drones), bees_(&bees), distance_(ArrayXd::Zero(drones.size())), energy_(distance_),
      weak_(distance_) {
    VectorXd values(drones.size() + bees.size());
    values << drones.values, bees.values;
    const ArrayXd energy = energies(values);
    const ArrayXd among_bees = energies(bees.values);
    ArrayXd members = ArrayXd::Zero(drones.size());
    for (Index bee = 0; bee < bees.size(); ++bee) {
        Index drone = 0;
        const double nearest = distances(drones.points, bees.points.col(bee)).minCoeff(&drone);
        members(drone) += 1;
        distance_(drone) += nearest;
        energy_(drone) += energy(drones.size() + bee) / energy(drone);
        weak_(drone) += 2 * among_bees(bee) <= static_cast<double>(bees.size()) ? 1 : 0;
    }
    energy_ /= members.max(1.0);
    weak_ /= members.max(1.0);
}

VectorXd ExtendedFitness::operator()(const VectorXd& queen,
                                     const std::array<double, 4>& weights) const {
    const ArrayXd to_queen = distances(drones_->points, queen);
    return weights[0] * scaled(distance_ + to_queen) + weights[1] * scaled(energy_) +
           weights[2] * scaled(to_queen / distances(bees_->points, queen).sum()) +
           weights[3] * scaled(weak_);
}

} // namespace iterata::optimize
