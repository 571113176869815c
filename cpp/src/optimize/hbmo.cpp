// Honey-bee mating, repaired: a queen's speed is scaled to the drones' values, broods are kept as
// drones, the workers are real local searches, and a colony that has stalled gets new drones.

#include "optimize/colony.hpp"
#include "optimize/local_searches.hpp"
#include "optimize/methods.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

constexpr int patience = 10; // generations without a gain, before the drones are drawn afresh

/// Such a worker leaves nothing more to find from the same drones.
bool runs_to_the_end(LocalSearch worker) {
    return worker != LocalSearch::RandomWalk && worker != LocalSearch::RandomFlip;
}

/// Shares the evaluations among the workers by their past gains.
class Roster {
  public:
    explicit Roster(const std::vector<WorkerRecord>& records)
        : records_(&records), credit_(VectorXd::Zero(std::ssize(records))) {}

    [[nodiscard]] bool empty() const { return records_->empty(); }

    /// The worker who is furthest behind its share; at first, each in turn.
    [[nodiscard]] Index next() const {
        VectorXd served(credit_.size());
        for (Index i = 0; i < served.size(); ++i) {
            const WorkerRecord& record = (*records_)[i];
            served(i) = static_cast<double>(record.evaluations + record.runs) /
                        (least_share(record.worker) + credit_(i));
        }
        return ranking(served).front();
    }

    /// For a new best point. How much better it is does not count, since that has units.
    void reward(Index worker) {
        constexpr double rate = 0.7;
        credit_ *= 1 - rate;
        credit_(worker) += rate;
    }

  private:
    /// CMA-ES pays late, after long runs, so it must be trusted for longer.
    static double least_share(LocalSearch worker) {
        switch (worker) {
        case LocalSearch::Cma: return 0.6;
        case LocalSearch::Lbfgs: return 0.1;
        default: return 0.02;
        }
    }

    const std::vector<WorkerRecord>* records_;
    VectorXd credit_;
};

/// How far the median drone is above the best queen.
double spread(const Colony& colony) {
    const double best = colony.queens.values.minCoeff();
    const std::vector<Index> order = ranking(colony.drones.values);
    for (Index rank = std::ssize(order) / 2; rank >= 0; --rank) {
        const double gap = std::abs(colony.drones.values(order[rank]) - best);
        if (std::isfinite(gap)) {
            return gap;
        }
    }
    return 0;
}

/// The queen in the same place as the brood, if there is one.
std::optional<Index> twin_of(const Population& queens, const Candidate& brood) {
    Index nearest = 0;
    const double distance = (queens.points.colwise() - brood.x).colwise().norm().minCoeff(&nearest);
    return distance < 0.01 ? std::optional(nearest) : std::nullopt;
}

/// A better brood replaces the worst queen, or her twin, so that the queens stay distinct.
void crown(Population& queens, const Candidate& brood) {
    const Index rival = twin_of(queens, brood).value_or(queens.worst());
    if (brood.value < queens.values(rival)) {
        queens.set(rival, brood);
    }
}

void keep_as_drones(Population& drones, const Population& broods) {
    for (Index i = 0; i < broods.size(); ++i) {
        if (const Index worst = drones.worst(); broods.values(i) < drones.values(worst)) {
            drones.set(worst, broods[i]);
        }
    }
}

/// A descent from the best brood, which lies near a queen, mostly leads back to her. So after its
/// first run, from the best point known, such a worker often starts at the best drone.
Candidate choose_start(const Colony& colony, const WorkerRecord& record, Random& random) {
    Candidate brood = colony.broods[colony.broods.best()];
    if (record.worker != LocalSearch::Lbfgs && record.worker != LocalSearch::Coordinate) {
        return brood;
    }
    if (record.runs == 0) {
        brood.keep_better(colony.queens[colony.queens.best()]);
        return brood;
    }
    const double from_drone = record.worker == LocalSearch::Lbfgs ? 0.9 : 0.3;
    return random.uniform() < from_drone ? colony.drones[colony.drones.best()] : brood;
}

/// The next worker improves one bee, who is returned in `brood`.
Task rear(Search& search, const Colony& colony, Roster& roster, Candidate& brood) {
    const double record = search.result.value;
    const Index worker = roster.next();
    brood = choose_start(colony, search.result.workers[worker], search.random);
    co_await employ(search, worker, brood);
    // Polishing a queen earns nothing, or the last worker to touch her would get all the credit.
    if (clearly_below(brood.value, record) && !twin_of(colony.queens, brood)) {
        roster.reward(worker);
    }
}

} // namespace

Task hbmo(Search& search, const ColonyOptions& options, bool extended) {
    hire(search, options, {LocalSearch::Lbfgs, LocalSearch::Coordinate, LocalSearch::Cma});
    Roster roster(search.result.workers);
    Colony colony{&options, extended};
    co_await colony.found(search);
    for (int idle = 0;;) {
        const double record = search.result.value;
        bool exhausted = false;
        co_await colony.breed(search, 2 * spread(colony));
        Candidate brood = colony.broods[colony.broods.best()];
        if (!roster.empty()) {
            exhausted = runs_to_the_end(search.result.workers[roster.next()].worker);
            co_await rear(search, colony, roster, brood);
        }
        crown(colony.queens, brood);
        keep_as_drones(colony.drones, colony.broods);
        idle = clearly_below(search.result.value, record) ? 0 : idle + 1;
        if (exhausted || idle == patience) {
            co_await colony.redraw_drones(search);
            idle = 0;
        }
    }
}

} // namespace iterata::optimize
