#include "optimize/colony.hpp"

#include "optimize/extended_fitness.hpp"

#include <cmath>
#include <span>

namespace iterata::optimize {
namespace {

constexpr double slowing = 0.9;

Population select(const Population& population, std::span<const Index> places) {
    Population chosen{MatrixXd(population.points.rows(), places.size()), VectorXd(places.size())};
    for (Index i = 0; i < chosen.size(); ++i) {
        chosen.set(i, population[places[i]]);
    }
    return chosen;
}

/// While she has energy and room, the queen accepts a drone with probability
/// exp(-|f_Q - f_D| / S), and slows. She meets the drones in `order`. Returns her spermatheca.
std::vector<Index> fly(const Colony& colony, Index queen, const std::vector<Index>& order,
                       double unit, Random& random) {
    const Index room = colony.options->spermatheca;
    double speed = unit * (0.5 + 0.5 * random.uniform());
    Index energy = 2 * room; // each meeting takes E / (2 room) of the E that she starts with
    std::vector<Index> stored;
    for (const Index drone : order) {
        if (energy-- == 0 || std::ssize(stored) == room) {
            break;
        }
        const double gap = std::abs(colony.queens.values(queen) - colony.drones.values(drone));
        if (random.uniform() < std::exp(-gap / speed)) {
            stored.push_back(drone);
        }
        speed *= slowing;
    }
    return stored;
}

/// Every queen, paired with each drone in her spermatheca.
std::vector<std::pair<Index, Index>> mate(const Colony& colony, double unit, Random& random) {
    std::optional<ExtendedFitness> fitness;
    if (colony.extended) {
        fitness.emplace(colony.drones, colony.broods);
    }
    std::vector<std::pair<Index, Index>> couples;
    for (Index queen = 0; queen < colony.queens.size(); ++queen) {
        const VectorXd keys = fitness ? (*fitness)(colony.queens[queen].x, colony.options->weights)
                                      : VectorXd(random.uniform(colony.drones.size(), 1));
        for (const Index drone : fly(colony, queen, ranking(keys), unit, random)) {
            couples.emplace_back(queen, drone);
        }
    }
    return couples;
}

} // namespace

Task Colony::found(Search& search) {
    broods = search.first_population(options->queens + options->drones);
    co_await search.evaluate(broods);
    const std::vector<Index> order = ranking(broods.values);
    queens = select(broods, std::span(order).first(options->queens));
    drones = select(broods, std::span(order).last(options->drones));
}

Task Colony::redraw_drones(Search& search) {
    search.random.fill_uniform(drones.points);
    co_await search.evaluate(drones);
}

Task Colony::breed(Search& search, double unit) {
    if (options->broods == 0) {
        broods = drones;
        co_return;
    }
    Random& random = search.random;
    const auto couples = mate(*this, unit, random);
    if (couples.empty()) {
        broods = queens; // unfertilised, so the workers have only copies to improve
        co_return;
    }
    broods.points = random.uniform(search.dimension(), options->broods);
    for (auto brood : broods.points.colwise()) {
        const auto [queen, drone] = couples[random.below(std::ssize(couples))];
        const auto mother = queens.points.col(queen);
        brood = mother + brood.cwiseProduct(drones.points.col(drone) - mother);
    }
    co_await search.evaluate(broods);
}

} // namespace iterata::optimize
