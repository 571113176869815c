#include "optimize/colony.hpp"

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

/// For each drone, sums over the bees that are nearest to it.
struct Clusters {
    Clusters(const Population& drones, const Population& bees, const ArrayXd& bee_energy)
        : size(ArrayXd::Zero(drones.size())), distance(size), energy(size), weak(size) {
        const ArrayXd among_bees = energies(bees.values);
        for (Index bee = 0; bee < bees.size(); ++bee) {
            Index drone = 0;
            const double nearest = distances(drones.points, bees.points.col(bee)).minCoeff(&drone);
            size(drone) += 1;
            distance(drone) += nearest;
            energy(drone) += bee_energy(bee);
            weak(drone) += 2 * among_bees(bee) <= static_cast<double>(bees.size()) ? 1 : 0;
        }
    }

    ArrayXd size, distance, energy, weak;
};

} // namespace

VectorXd extended_fitness(const Population& drones, const Population& bees, const VectorXd& queen,
                          const std::array<double, 4>& weights) {
    VectorXd values(drones.size() + bees.size());
    values << drones.values, bees.values;
    const ArrayXd energy = energies(values);
    const Clusters clusters(drones, bees, energy.tail(bees.size()));
    const ArrayXd members = clusters.size.max(1.0);
    const ArrayXd to_queen = distances(drones.points, queen);
    return weights[0] * scaled(clusters.distance + to_queen) +
           weights[1] * scaled(clusters.energy / members / energy.head(drones.size())) +
           weights[2] * scaled(to_queen / distances(bees.points, queen).sum()) +
           weights[3] * scaled(clusters.weak / members);
}

} // namespace iterata::optimize
