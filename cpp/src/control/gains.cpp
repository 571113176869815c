#include "control/gains.hpp"

#include "dynamics/tangents.hpp"
#include "iterata/optimize.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

namespace iterata::control {
namespace {

using Complex = std::complex<double>;
using Eigen::VectorXd;
using Poles = std::vector<Complex>;

MatrixXd identity(Index size) { return MatrixXd::Identity(size, size); }

/// Entries with no pattern, the same in every run.
MatrixXd irregular(Index rows, Index columns, int trial) {
    return MatrixXd::NullaryExpr(rows, columns, [&](Index i, Index j) {
        return dynamics::seed_entry(static_cast<int>(i), static_cast<int>(j + trial * columns),
                                    static_cast<int>(rows));
    });
}

/// The polynomial with these roots, at a matrix.
MatrixXd polynomial_at(const MatrixXd& matrix, const Poles& poles) {
    MatrixXd product = identity(matrix.rows());
    for (const Complex pole : poles) {
        if (pole.imag() == 0) {
            product *= matrix - pole.real() * identity(matrix.rows());
        } else if (pole.imag() > 0) {
            product *= matrix * matrix - 2 * pole.real() * matrix +
                       std::norm(pole) * identity(matrix.rows());
        }
    }
    return product;
}

/// Ackermann's formula, for one input.
MatrixXd ackermann(const MatrixXd& a, const VectorXd& b, const Poles& poles) {
    const Index d = a.rows();
    MatrixXd krylov(d, d);
    krylov.col(0) = b;
    for (Index j = 1; j < d; ++j) {
        krylov.col(j) = a * krylov.col(j - 1);
    }
    const VectorXd last_row =
        krylov.transpose().colPivHouseholderQr().solve(VectorXd::Unit(d, d - 1));
    return -last_row.transpose() * polynomial_at(a, poles);
}

/// A real matrix with these eigenvalues.
MatrixXd block_diagonal(const Poles& poles) {
    MatrixXd matrix = MatrixXd::Zero(std::ssize(poles), std::ssize(poles));
    Index i = 0;
    for (const Complex pole : poles) {
        if (pole.imag() == 0) {
            matrix(i, i) = pole.real();
            ++i;
        } else if (pole.imag() > 0) {
            matrix.block<2, 2>(i, i) << pole.real(), pole.imag(), -pole.imag(), pole.real();
            i += 2;
        }
    }
    return matrix;
}

/// The smallest gain found for which a + b gain has these eigenvalues; empty if there is none.
/// Several inputs are tried in combinations, each of which acts as one (Heymann 1968).
MatrixXd place(const MatrixXd& a, const MatrixXd& b, const Poles& poles) {
    std::vector<MatrixXd> candidates{b.colPivHouseholderQr().solve(block_diagonal(poles) - a)};
    for (int trial = 0; trial < (b.cols() == 1 ? 1 : 40); ++trial) {
        const VectorXd mixture = irregular(b.cols(), 1, trial);
        const MatrixXd first = trial < 20
                                   ? MatrixXd::Zero(b.cols(), a.rows())
                                   : MatrixXd(irregular(b.cols(), a.rows(), trial) / b.norm());
        candidates.emplace_back(first + mixture * ackermann(a + b * first, b * mixture, poles));
    }
    MatrixXd best;
    for (const MatrixXd& gain : candidates) {
        const MatrixXd closed = a + b * gain;
        double trace = 0;
        for (const Complex pole : poles) {
            trace += pole.real();
        }
        const bool placed =
            polynomial_at(closed, poles).norm() < 1e-7 * std::max(1.0, closed.norm()) &&
            std::abs(closed.trace() - trace) < 1e-7;
        if (placed && (best.size() == 0 || gain.norm() < best.norm())) {
            best = gain;
        }
    }
    return best;
}

double largest(const Gains& gains) {
    double greatest = gains.empty() ? dynamics::infinity : 0;
    for (const MatrixXd& gain : gains) {
        greatest = gain.allFinite() ? std::max(greatest, gain.norm()) : dynamics::infinity;
    }
    return greatest;
}

/// Gains under which each step of a lap makes an equal share of each pole. Arbitrary pushes, added
/// to the `gentle` law, are met by one periodic eigenvector a pole. Empty if those are dependent.
Gains spread_poles(const LinearCycle& cycle, const Gains& gentle, const Poles& poles, int trial) {
    using Eigen::MatrixXcd;
    const Index q = cycle.period();
    const Index d = cycle.dimension();
    const Index m = cycle.controls();
    const MatrixXd arbitrary = irregular(m * q, d, trial);
    std::vector<MatrixXd> vectors(q, MatrixXd(d, d));
    Index column = 0;
    for (const Complex pole : poles) {
        if (pole.imag() < 0) {
            continue;
        }
        const Index width = pole.imag() > 0 ? 2 : 1;
        const Eigen::VectorXcd pushes =
            arbitrary.middleCols(column, width) * Eigen::Vector2cd(1, Complex(0, 1)).head(width);
        const double share = std::pow(std::abs(pole), 1 / static_cast<double>(q));
        // The last column is a vector, and the others its dependence on the vector at the start.
        const auto lap = [&](MatrixXcd state) {
            for (Index k = 0; k < q; ++k) {
                vectors[k].col(column) = state.col(d).real();
                if (width == 2) {
                    vectors[k].col(column + 1) = state.col(d).imag();
                }
                state = (cycle.a[k] + cycle.b[k] * gentle[k]).lazyProduct(state).eval();
                state.col(d) += cycle.b[k].lazyProduct(pushes.segment(k * m, m));
                state /= share;
            }
            return MatrixXcd(state * (std::abs(pole) / pole));
        };
        MatrixXcd start = MatrixXcd::Identity(d, d + 1);
        const MatrixXcd end = lap(start);
        start.col(d) = (start - end).leftCols(d).partialPivLu().solve(end.col(d));
        lap(start);
        column += width;
    }
    Gains gains = gentle;
    for (Index k = 0; k < q; ++k) {
        const Eigen::ColPivHouseholderQR<MatrixXd> qr(vectors[k].transpose());
        if (!(std::abs(qr.matrixR()(d - 1, d - 1)) > 1e-6 * qr.maxPivot())) {
            return {};
        }
        gains[k] += qr.solve(MatrixXd(arbitrary.middleRows(k * m, m).transpose())).transpose();
    }
    return gains;
}

/// The multipliers' greatest modulus under delayed feedback, whose state is the last period + 1
/// points.
double delayed_radius(const LinearCycle& cycle, const MatrixXd& gain) {
    const Index d = cycle.dimension();
    const Index size = d * (cycle.period() + 1);
    MatrixXd lap = identity(size);
    for (Index k = 0; k < cycle.period(); ++k) {
        const MatrixXd newest =
            cycle.a[k] * lap.topRows(d) + cycle.b[k] * gain * (lap.topRows(d) - lap.bottomRows(d));
        lap.bottomRows(size - d) = lap.topRows(size - d).eval();
        lap.topRows(d) = newest;
    }
    return Eigen::EigenSolver<MatrixXd>(lap, false).eigenvalues().cwiseAbs().maxCoeff();
}

} // namespace

Index reachable_dimension(const LinearCycle& cycle) {
    const Index d = cycle.dimension();
    MatrixXd basis(d, 0);
    // An orthonormal basis is carried round, so that no direction swamps the others.
    for (Index step = 0; step < d * cycle.period(); ++step) {
        const MatrixXd& a = cycle.a[step % cycle.period()];
        MatrixXd spanning(d, basis.cols() + cycle.controls());
        spanning << a * basis / std::max(1.0, a.norm()), cycle.b[step % cycle.period()];
        const Eigen::ColPivHouseholderQR<MatrixXd> qr(spanning);
        const Index rank = (qr.matrixR().diagonal().array().abs() > 1e-10).count();
        basis = MatrixXd(qr.householderQ()).leftCols(rank);
        if (rank == d) {
            break;
        }
    }
    return basis.cols();
}

Gains regulator(const LinearCycle& cycle, const MatrixXd& state_cost, const MatrixXd& push_cost,
                const Execution& execution) {
    constexpr Index most_steps = 200'000;
    Gains gains(cycle.period());
    MatrixXd cost = state_cost;
    for (Index lap = 0; lap * cycle.period() < most_steps && cost.norm() < 1e100; ++lap) {
        const MatrixXd before = cost;
        for (Index k = cycle.period() - 1; k >= 0; --k) {
            const MatrixXd& b = cycle.b[k];
            gains[k] = -(push_cost + b.transpose() * cost * b)
                            .ldlt()
                            .solve(b.transpose() * cost * cycle.a[k]);
            const MatrixXd closed = cycle.a[k] + b * gains[k];
            cost = state_cost + gains[k].transpose() * push_cost * gains[k] +
                   closed.transpose() * cost * closed;
        }
        if ((cost - before).norm() <= 1e-14 * cost.norm()) {
            return gains;
        }
        if (execution.progress && lap % 16 == 15) {
            execution.progress(0);
        }
    }
    return {};
}

/// On a longer cycle a regulator keeps the deviation small, and the poles are set by the gain at
/// one point or by all, whichever is smaller.
Gains place_poles(const LinearCycle& cycle, const Poles& poles, const Execution& execution) {
    const Index q = cycle.period();
    const Gains gentle = q == 1 ? Gains(1)
                                : regulator(cycle, identity(cycle.dimension()),
                                            identity(cycle.controls()), execution);
    Gains best;
    double least = dynamics::infinity;
    for (Index point = 0; point < std::min<Index>(std::ssize(gentle), 64); ++point) {
        MatrixXd rest = identity(cycle.dimension());
        for (Index step = 1; step < q; ++step) {
            const Index k = (point + step) % q;
            rest = (cycle.a[k] + cycle.b[k] * gentle[k]) * rest;
        }
        const MatrixXd gain = place(rest * cycle.a[point], rest * cycle.b[point], poles);
        if (gain.size() > 0 && gain.norm() < least) {
            least = gain.norm();
            best = gentle;
            best[point] = gain;
        }
    }
    if (q == 1 || gentle.empty()) {
        return best;
    }
    for (int trial = 0; trial < 200 && std::ranges::count(poles, Complex(0)) == 0; ++trial) {
        Gains spread = spread_poles(cycle, gentle, poles, trial);
        if (largest(spread) < largest(best)) {
            best = std::move(spread);
        }
    }
    // Past this, the law is linear only within rounding of the cycle.
    return largest(best) < 1e3 * std::max(1.0, largest(gentle)) ? best : Gains();
}

Gains delayed_gain(const LinearCycle& cycle, const Execution& execution) {
    const Index m = cycle.controls();
    const Index d = cycle.dimension();
    double push = 0;
    for (const MatrixXd& b : cycle.b) {
        push = std::max(push, b.norm());
    }
    // The gains that work can be a narrow window near zero, so the search is finer there.
    const auto gain_of = [&](const VectorXd& x) {
        return MatrixXd(x.array().sinh().reshaped(m, d) / (10 * push));
    };
    const Objective radius = Objective::pointwise(
        [&](const VectorXd& x) { return std::log(delayed_radius(cycle, gain_of(x))); });
    const VectorXd reach = VectorXd::Constant(m * d, 6);
    const Minimum best =
        minimize(radius, {-reach, reach},
                 {.max_evals = std::min<Index>(3000 * m * d, 30'000), .execution = execution});
    return best.value < 0 ? Gains(cycle.period(), gain_of(best.x)) : Gains();
}

} // namespace iterata::control
