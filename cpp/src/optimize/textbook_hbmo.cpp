// Honey-bee mating as Abbass (2001) states it, faults included: a queen's speed starts between 0.5
// and 1 in the units of the objective, and every generation has new drones drawn at random.

#include "optimize/colony.hpp"
#include "optimize/local_searches.hpp"
#include "optimize/methods.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

/// Each brood goes to a worker, chosen by roulette on the workers' past gains.
Task rear(Search& search, Population& broods, VectorXd& gains) {
    for (Index i = 0; i < broods.size() && gains.size() > 0; ++i) {
        // The floor keeps a worker that began badly from never being tried again.
        const Index worker = search.random.roulette(gains.array() + 0.1 * gains.mean() + 1e-300);
        Candidate brood = broods[i];
        co_await employ(search, worker, brood);
        const double gain = broods.values(i) - brood.value;
        gains(worker) += std::isfinite(gain) ? gain : 0;
        broods.set(i, brood);
    }
}

/// While the best brood left is better than the worst queen, it replaces her.
void replace_queens(Population& queens, const Population& broods) {
    for (const Index brood : ranking(broods.values)) {
        if (const Index worst = queens.worst(); broods.values(brood) < queens.values(worst)) {
            queens.set(worst, broods[brood]);
        }
    }
}

} // namespace

Task textbook_hbmo(Search& search, const ColonyOptions& options, bool extended) {
    hire(search, options, {LocalSearch::RandomWalk, LocalSearch::RandomFlip});
    VectorXd gains = VectorXd::Zero(std::ssize(search.result.workers));
    Colony colony{&options, extended};
    co_await colony.found(search);
    for (;;) {
        co_await colony.breed(search, 1);
        co_await rear(search, colony.broods, gains);
        replace_queens(colony.queens, colony.broods);
        co_await colony.redraw_drones(search);
    }
}

} // namespace iterata::optimize
