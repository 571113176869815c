// The black hole algorithm, repaired: each coordinate has its own pull, a star may overshoot, and
// the horizon is a share of the box. Only the order of the values is used.

#include "optimize/methods.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

/// Shrinks as the budget is spent: wide at first, to recycle stars, and then fine, to converge.
double horizon(const Search& search) {
    const double spent = static_cast<double>(search.spent()) / static_cast<double>(search.budget);
    return double(1e-2) * std::pow(double(1e-6), spent);
}

/// x <- x + U(0, 2) (x_BH - x), which is as likely to pass the black hole as to fall short of it.
void pull(Population& stars, const VectorXd& hole, MatrixXd& pulls, Random& random) {
    random.fill_uniform(pulls);
    const double most = double(2);
    for (Index i = 0; i < stars.size(); ++i) {
        auto star = stars.points.col(i);
        star = clamp_to_cube(star + most * pulls.col(i).cwiseProduct(hole - star));
    }
}

void redraw_swallowed(Population& stars, const VectorXd& hole, double radius, Random& random) {
    for (auto star : stars.points.colwise()) {
        if ((star - hole).squaredNorm() < radius * radius) {
            random.fill_uniform(star);
        }
    }
}

} // namespace

Task black_hole(Search& search, Index count) {
    Population stars = search.first_population(count);
    Candidate hole{stars.points.col(0)};
    MatrixXd pulls(search.dimension(), count);
    for (;;) {
        co_await search.evaluate(stars);
        // A tie moves it too, so that it can cross a plateau.
        if (const Index best = stars.best(); stars.values(best) <= hole.value) {
            hole = stars[best];
        }
        pull(stars, hole.x, pulls, search.random);
        // Until some value is finite there is nothing to fall toward.
        const double radius = std::isfinite(hole.value) ? horizon(search) : infinity;
        redraw_swallowed(stars, hole.x, radius, search.random);
    }
}

} // namespace iterata::optimize
