// The textbook's workers: a change at random, kept if it is for the better.

#include "optimize/local_searches.hpp"

namespace iterata::optimize {
namespace {

constexpr Index tries = 4;
constexpr double stride = 0.1;

Task try_mutants(Search& search, Candidate& brood, MatrixXd points) {
    Population mutants{std::move(points)};
    co_await search.evaluate(mutants);
    brood.keep_better(mutants[mutants.best()]);
}

} // namespace

Task random_walk(Search& search, Candidate& brood) {
    const MatrixXd steps = stride * search.random.normal(search.dimension(), tries);
    return try_mutants(search, brood, clamp_to_cube(steps.colwise() + brood.x));
}

Task random_flip(Search& search, Candidate& brood) {
    MatrixXd points = brood.x.replicate(1, tries);
    for (auto point : points.colwise()) {
        const Index coordinate = search.random.below(search.dimension());
        point(coordinate) = search.random.uniform();
    }
    return try_mutants(search, brood, std::move(points));
}

} // namespace iterata::optimize
