#pragma once

#include "fitting/data.hpp"

namespace iterata::fitting {

/// A negative log-likelihood near `x`.
struct Quadratic {
    Vector x;
    double value = std::numeric_limits<double>::infinity();
    double variance = 0; // the common one, which has been estimated for this x
    Vector gradient = {};
    Matrix information = {}; // the expected second derivatives
};

using Expansion = std::function<Quadratic(const Vector& x)>;

/// A gain in log-likelihood too small to pursue: 0.005 and 0.05 standard errors from the optimum.
inline constexpr double fine_tolerance = 1e-5;
inline constexpr double refit_tolerance = 1e-3;

/// Descends from `start` by the method of Levenberg and Marquardt, within the bounds.
Quadratic polish(const Expansion& expand, const Vector& start, const Bounds& bounds,
                 double tolerance);

/// Solves `matrix * result = right` for a symmetric matrix, whose diagonal is first raised by the
/// share `damping`. The result has no part along a direction that the matrix ignores.
Matrix solve_damped(Matrix matrix, double damping, const Matrix& right);

/// A matrix whose product with its transpose is this covariance.
Matrix square_root(const Matrix& covariance);

} // namespace iterata::fitting
