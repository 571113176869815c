#include "dynamics/multipliers.hpp"

#include "dynamics/checks.hpp"
#include "dynamics/tangents.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/Jacobi>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace iterata::dynamics {
namespace {

using Eigen::MatrixXd;

/// Moves a power of two from the values into `shift` if they are far from 1.
void keep_in_range(std::span<double> values, Index& shift) {
    double size = 0;
    for (const double value : values) {
        size += std::abs(value);
    }
    if ((size < 0x1p-60 && size > 0) || (size > 0x1p60 && size < infinity)) {
        const int exponent = std::ilogb(size);
        std::ranges::for_each(values, [&](double& value) { value = std::ldexp(value, -exponent); });
        shift += exponent;
    }
}

void keep_in_range(MatrixXd& matrix, Index& shift) {
    keep_in_range(std::span(matrix.data(), matrix.size()), shift);
}

double log_of(double modulus, Index shift) {
    return std::log(modulus) + static_cast<double>(shift) * std::numbers::ln2;
}

double sign_of(double value) { return value < 0 ? -1 : 1; }

/// Carries an orthonormal frame once round the cycle, and hands `use` each step's R. On matrices
/// this small, Givens rotations are many times faster than Eigen's Householder QR.
template <class Use> void circulate(const JacobianChain& chain, MatrixXd& frame, Use use) {
    const int d = chain.dimension;
    MatrixXd r(d, d);
    for (Index step = 0; step < chain.length; ++step) {
        chain.apply(step, frame, r);
        frame.setIdentity();
        for (int j = 0; j < d; ++j) {
            for (int i = j + 1; i < d; ++i) {
                Eigen::JacobiRotation<double> rotation;
                rotation.makeGivens(r(j, j), r(i, j));
                r.applyOnTheLeft(j, i, rotation.adjoint());
                frame.applyOnTheRight(j, i, rotation);
                r(i, j) = 0;
            }
        }
        use(r);
    }
}

} // namespace

void JacobianChain::apply(Index step, const MatrixXd& in, MatrixXd& out) const {
    const double* const values = entries + step * stride;
    for (Index column = 0; column < in.cols(); ++column) {
        const double* const source = &in(0, column);
        double* const target = &out(0, column);
        std::size_t entry = 0;
        for (int row = 0; row < dimension; ++row) {
            double sum = 0;
            for (; entry < pattern.size() && pattern[entry].row == row; ++entry) {
                sum += values[entry] * source[pattern[entry].column];
            }
            target[row] = sum;
        }
    }
}

void Monodromy::multiply(const JacobianChain& chain) {
    product_.setIdentity(chain.dimension, chain.dimension);
    spare_.resize(chain.dimension, chain.dimension);
    shift_ = 0;
    for (Index step = 0; step < chain.length; ++step) {
        chain.apply(step, product_, spare_);
        product_.swap(spare_);
        keep_in_range(product_, shift_);
    }
}

const std::vector<Multiplier>& Monodromy::multipliers(const JacobianChain& chain, int accurate) {
    constexpr double widest_spread = 14; // beyond e^14, the product has lost the smaller ones
    const auto sort = [&] {
        std::ranges::sort(multipliers_, std::greater(), &Multiplier::log_modulus);
    };
    multipliers_.clear();
    if (!std::isfinite(product_.sum())) {
        multipliers_.assign(chain.dimension, {nan, nan});
    } else if (chain.dimension == 1) {
        multipliers_.push_back({log_of(std::abs(product_(0, 0)), shift_), sign_of(product_(0, 0))});
    } else if (chain.dimension == 2) {
        solve_planar(chain);
    } else {
        add_eigenvalues(product_, shift_);
        sort();
        if (multipliers_[0].log_modulus - multipliers_[accurate - 1].log_modulus > widest_spread) {
            multipliers_.clear();
            solve_graded(chain);
            sort();
        }
    }
    return multipliers_;
}

/// From the trace and the product of the determinants, which keeps the smaller one however small.
void Monodromy::solve_planar(const JacobianChain& chain) {
    double determinant = 1;
    Index determinant_shift = 0;
    for (Index step = 0; step < chain.length; ++step) {
        std::array<std::array<double, 2>, 2> matrix{};
        const double* value = chain.entries + step * chain.stride;
        for (const auto& [row, column] : chain.pattern) {
            matrix[row][column] = *value++;
        }
        determinant *= matrix[0][0] * matrix[1][1] - matrix[0][1] * matrix[1][0];
        keep_in_range(std::span(&determinant, 1), determinant_shift);
    }
    const double log_area = log_of(std::abs(determinant), determinant_shift);
    const double half_trace = product_.trace() / 2;
    const double half_gap = (product_(0, 0) - product_(1, 1)) / 2;
    const double discriminant = half_gap * half_gap + product_(0, 1) * product_(1, 0);
    if (discriminant < 0) {
        const std::complex<double> root(half_trace, std::sqrt(-discriminant));
        const std::complex<double> direction = root / std::sqrt(std::norm(root));
        multipliers_ = {{log_area / 2, direction}, {log_area / 2, std::conj(direction)}};
        return;
    }
    const double larger = log_of(std::abs(half_trace) + std::sqrt(discriminant), shift_);
    multipliers_ = {{larger, sign_of(half_trace)},
                    {larger == -infinity ? larger : std::min(larger, log_area - larger),
                     sign_of(half_trace) * sign_of(determinant)}};
}

/// Orthogonal iteration round the cycle splits the multipliers into groups of like size. The
/// product of each group's blocks of R then holds them accurately.
void Monodromy::solve_graded(const JacobianChain& chain) {
    constexpr int passes = 4;
    const int d = chain.dimension;
    MatrixXd frame = MatrixXd::NullaryExpr(d, d, [&](Index i, Index j) {
        return seed_entry(static_cast<int>(i), static_cast<int>(j), d);
    });
    MatrixXd start;
    for (int pass = 0; pass < passes; ++pass) {
        start = frame;
        circulate(chain, frame, [](const MatrixXd&) {});
    }

    struct Group {
        int first;
        int size;
        MatrixXd product;
        Index shift;
    };
    std::vector<Group> groups;
    const MatrixXd turn = start.transpose() * frame;
    for (int first = 0, end = 1; end <= d; ++end) {
        if (end == d || turn.bottomLeftCorner(d - end, end).cwiseAbs().maxCoeff() < 1e-11) {
            groups.push_back({first, end - first, MatrixXd::Identity(end - first, end - first), 0});
            first = end;
        }
    }
    circulate(chain, start, [&](const MatrixXd& r) {
        for (auto& [first, size, product, shift] : groups) {
            if (size == 1) {
                product(0, 0) *= r(first, first);
            } else {
                product = r.block(first, first, size, size) * product;
            }
            keep_in_range(product, shift);
        }
    });
    for (const auto& [first, size, product, shift] : groups) {
        add_eigenvalues(turn.block(first, first, size, size) * product, shift);
    }
}

void Monodromy::add_eigenvalues(const MatrixXd& matrix, Index shift) {
    const Eigen::EigenSolver<MatrixXd> solver(matrix, false);
    for (Index i = 0; i < matrix.rows(); ++i) {
        const std::complex<double> value =
            solver.info() == Eigen::Success ? solver.eigenvalues()(i) : nan;
        const double modulus = std::abs(value);
        multipliers_.push_back({log_of(modulus, shift), modulus == 0 ? 1 : value / modulus});
    }
}

} // namespace iterata::dynamics
