// The black hole algorithm, repaired: each coordinate has its own pull, a star may overshoot,
// the horizon is a share of the box, and a swallowed star may be redrawn in one coordinate only.
// It uses the values for nothing but their order.

#include "optimize/methods.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

/// Shrinks as the budget is spent: wide at first, to recycle stars, and then fine, to converge.
double horizon(const Search& search) {
    const double spent = static_cast<double>(search.spent()) / static_cast<double>(search.budget);
    return 0.1 * std::pow(1e-6, spent);
}

/// x <- x + U(0, 2) (x_BH - x), which is as likely to pass the black hole as to fall short of it.
/// With a cheap objective this is most of a run. So each pull has only 16 random bits, and
/// `centres` repeats the black hole for each star, which makes it one flat loop.
void pull(MatrixXd& stars, const MatrixXd& centres, std::span<const std::uint16_t> pulls) {
    double* const x = stars.data();
    const double* const centre = centres.data();
    for (std::size_t i = 0; i < pulls.size(); ++i) {
        x[i] = within(x[i] + 0x1p-15 * pulls[i] * (centre[i] - x[i]), 0, 1);
    }
}

/// In many dimensions a wholly new star is seldom any good, so most keep all but one coordinate.
void redraw_swallowed(Population& stars, const VectorXd& hole, double radius, Random& random) {
    constexpr double wholly_new = 0.3;
    for (auto star : stars.points.colwise()) {
        if ((star - hole).squaredNorm() >= radius * radius) {
            continue;
        }
        if (random.uniform() < wholly_new) {
            random.fill_uniform(star);
        } else {
            const Index coordinate = random.below(star.size());
            star(coordinate) = random.uniform();
        }
    }
}

} // namespace

Task black_hole(Search& search, Index count) {
    Population stars = search.first_population(count);
    Candidate hole{stars.points.col(0)};
    MatrixXd centres = stars.points;
    std::vector<std::uint16_t> pulls(stars.points.size());
    for (;;) {
        co_await search.evaluate(stars);
        // A tie moves it too, so that it can cross a plateau.
        if (const Index best = stars.best(); stars.values(best) <= hole.value) {
            hole = stars[best];
            centres.colwise() = hole.x;
        }
        if (std::isfinite(hole.value)) {
            search.random.fill_bits(pulls);
            pull(stars.points, centres, pulls);
            redraw_swallowed(stars, hole.x, horizon(search), search.random);
        } else {
            search.random.fill_uniform(stars.points); // there is nothing yet to fall toward
        }
    }
}

} // namespace iterata::optimize
