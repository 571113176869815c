// The black hole algorithm as Hatamlou (2013) states it, faults included.

#include "optimize/methods.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

/// x <- x + rand (x_BH - x), with one random number for each star.
void pull(Population& stars, const Candidate& hole, Random& random) {
    for (auto star : stars.points.colwise()) {
        star += random.uniform() * (hole.x - star);
    }
}

/// The best star changes places with the black hole, if it is better.
void promote_best(Population& stars, Candidate& hole) {
    if (const Index best = stars.best(); stars.values(best) < hole.value) {
        stars.set(best, std::exchange(hole, stars[best]));
    }
}

/// R = f_BH / sum(f), leaving out the values that are not finite.
double horizon(const Population& stars, const Candidate& hole) {
    double total = hole.value;
    for (const double value : stars.values) {
        total += std::isfinite(value) ? value : 0;
    }
    return hole.value / total;
}

/// The radius is compared with distances in the caller's units.
void redraw_swallowed(Population& stars, const Candidate& hole, Search& search) {
    const double radius = horizon(stars, hole);
    for (auto star : stars.points.colwise()) {
        if (std::isinf(hole.value) || (star - hole.x).cwiseProduct(search.widths).norm() < radius) {
            search.random.fill_uniform(star);
        }
    }
}

} // namespace

Task textbook_black_hole(Search& search, Index count) {
    Population stars = search.first_population(count);
    co_await search.evaluate(stars);
    Candidate hole = stars[stars.best()];
    stars.set(stars.best(), stars[count - 1]);
    stars.points.conservativeResize(Eigen::NoChange, count - 1);
    for (;;) {
        pull(stars, hole, search.random);
        co_await search.evaluate(stars);
        promote_best(stars, hole);
        redraw_swallowed(stars, hole, search);
    }
}

} // namespace iterata::optimize
