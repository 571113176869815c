#include "fitting/polish.hpp"

#include <Eigen/Cholesky>

#include <cmath>

namespace iterata::fitting {
namespace {

constexpr int most_iterations = 200;

/// The step, in which an unknown stays put if it is held or pressed against a bound.
Vector step_from(const Quadratic& here, const Bounds& bounds, double damping) {
    Matrix curvature = here.information;
    Vector descent = -here.gradient;
    for (Index i = 0; i < descent.size(); ++i) {
        const double room =
            descent(i) > 0 ? bounds.upper(i) - here.x(i) : here.x(i) - bounds.lower(i);
        if (room > 0) {
            // Keeps an unknown with hardly any effect from leaping between its bounds.
            curvature(i, i) += std::pow(bounds.upper(i) - bounds.lower(i), -2);
        } else {
            curvature.row(i).setZero();
            curvature.col(i).setZero();
            descent(i) = 0;
        }
    }
    return solve_damped(std::move(curvature), damping, descent);
}

} // namespace

Quadratic polish(const Expansion& expand, const Vector& start, const Bounds& bounds,
                 double tolerance) {
    const auto inside = [&](const Vector& x) -> Vector {
        return x.cwiseMax(bounds.lower).cwiseMin(bounds.upper);
    };
    Quadratic best = expand(inside(start));
    double damping = 1e-6;
    for (int iteration = 0; iteration < most_iterations && std::isfinite(best.value); ++iteration) {
        const Vector step = step_from(best, bounds, damping);
        const double promised = -best.gradient.dot(step) / 2;
        if (!(promised > tolerance)) {
            break;
        }
        Quadratic trial = expand(inside(best.x + step));
        const double gained = best.value - trial.value;
        if (gained > promised / 4) {
            damping = std::max(damping / 5, 1e-10);
        } else {
            damping = std::max(damping * 6, 1e-3);
        }
        if (gained > 0) {
            best = std::move(trial);
        }
    }
    return best;
}

Matrix solve_damped(Matrix matrix, double damping, const Matrix& right) {
    matrix.diagonal() *= 1 + damping;
    return Eigen::LDLT<Eigen::Ref<Matrix>>(matrix).solve(right);
}

Matrix square_root(const Matrix& covariance) {
    Matrix work = covariance;
    const Eigen::LDLT<Eigen::Ref<Matrix>> factors(work);
    const Matrix lower = factors.matrixL();
    const Matrix root = lower * factors.vectorD().cwiseMax(0).cwiseSqrt().asDiagonal();
    return factors.transpositionsP().transpose() * root;
}

} // namespace iterata::fitting
