#include "skeleton/cyclic_system.hpp"

#include <cmath>
#include <numeric>

namespace iterata::skeleton {

void CyclicSystem::factor(const Shooting& shooting) {
    d_ = shooting.dimension();
    m_ = shooting.free_count();
    q_ = shooting.period();
    scale_ = shooting.scale;
    const Index columns = 3 * d_ + m_ + 1;
    stack_.resize(2 * d_, columns);
    kept_.resize((q_ - 1) * d_, columns);
    double* const top = stack_.data();
    double* const bottom = top + d_ * columns;

    load(shooting, 0);
    stack_.block(d_, 2 * d_, d_, d_) = stack_.block(d_, 0, d_, d_);
    for (Index k = 1; k < q_; ++k) {
        // What is left of the last equations moves up, and its next point becomes this one.
        for (Index cell = 0; cell < d_ * columns; cell += columns) {
            for (Index j = 0; j < columns; ++j) {
                top[cell + j] = j >= 2 * d_ ? bottom[cell + j] : 0;
            }
            for (int j = 0; j < d_; ++j) {
                top[cell + j] = bottom[cell + d_ + j];
            }
        }
        load(shooting, k);
        for (int column = 0; column < d_; ++column) {
            reflect(column);
        }
        std::copy(top, bottom, &kept_((k - 1) * d_, 0));
    }
    reduced_ = stack_.bottomRightCorner(d_, d_ + m_ + 1);
    reduced_.leftCols(d_) += stack_.block(d_, d_, d_, d_);
    pivot_fully();
}

/// Puts point k's equations, in units of the scales, in the bottom of the stack.
void CyclicSystem::load(const Shooting& shooting, Index k) {
    std::fill_n(&stack_(d_, 0), d_ * stack_.cols(), 0);
    const double* value = shooting.entries(k);
    for (const auto& [row, column] : shooting.pattern()) {
        stack_(d_ + row, column) = *value++ * scale_(column) / scale_(row);
    }
    for (int i = 0; i < d_; ++i) {
        stack_(d_ + i, d_ + i) = -1;
        for (Index j = 0; j < m_; ++j) {
            stack_(d_ + i, 3 * d_ + j) = shooting.sensitivity(k)(i, j) * scale_(d_ + j) / scale_(i);
        }
        stack_(d_ + i, 3 * d_ + m_) = -shooting.residuals()(i, k) / scale_(i);
    }
}

/// A Householder reflection that clears the column below the diagonal.
void CyclicSystem::reflect(int column) {
    const Index columns = stack_.cols();
    double* const first = &stack_(column, 0);
    const double* const end = stack_.data() + stack_.size();
    double norm = 0;
    for (const double* row = first; row != end; row += columns) {
        norm += row[column] * row[column];
    }
    const double length = std::copysign(std::sqrt(norm), first[column]);
    first[column] += length;
    const double factor = 1 / (length * first[column]);
    for (Index j = column + 1; j < columns; ++j) {
        double share = 0;
        for (const double* row = first; row != end; row += columns) {
            share += row[column] * row[j];
        }
        share *= factor;
        for (double* row = first; row != end; row += columns) {
            row[j] -= share * row[column];
        }
    }
    first[column] = -length;
}

/// Gaussian elimination that leaves any dependent equations last. Eigen's does not let the caller
/// say how many to use, as switching branches must.
void CyclicSystem::pivot_fully() {
    order_.resize(d_ + m_);
    std::iota(order_.begin(), order_.end(), 0);
    for (int k = 0; k < d_; ++k) {
        Index row = 0;
        Index column = 0;
        if (!(reduced_.block(k, k, d_ - k, d_ + m_ - k).cwiseAbs().maxCoeff(&row, &column) > 0)) {
            return;
        }
        reduced_.row(k).swap(reduced_.row(k + row));
        reduced_.col(k).swap(reduced_.col(k + column));
        std::swap(order_[k], order_[k + column]);
        for (int i = k + 1; i < d_; ++i) {
            reduced_.row(i) -= reduced_(i, k) / reduced_(k, k) * reduced_.row(k);
        }
    }
}

int CyclicSystem::rank(double tolerance) const {
    int rank = 0;
    while (rank < d_ && std::abs(reduced_(rank, rank)) > tolerance) {
        ++rank;
    }
    return rank;
}

/// Completes `head_`, whose entries from `rank` on are given, and then finds the other points.
void CyclicSystem::back_substitute(int rank, double share_of_residual, VectorXd& step) {
    for (int i = rank - 1; i >= 0; --i) {
        double sum = share_of_residual * reduced_(i, d_ + m_);
        for (Index j = i + 1; j < d_ + m_; ++j) {
            sum -= reduced_(i, j) * head_(j);
        }
        head_(i) = sum / reduced_(i, i);
    }
    step.resize(q_ * d_ + m_);
    for (Index j = 0; j < d_ + m_; ++j) {
        step(order_[j] < d_ ? order_[j] : (q_ - 1) * d_ + order_[j]) = head_(j);
    }
    for (Index k = q_ - 1; k >= 1; --k) {
        double* const here = &step(k * d_);
        const double* const next = &step(k + 1 == q_ ? 0 : (k + 1) * d_);
        for (int i = d_ - 1; i >= 0; --i) {
            const double* const row = &kept_((k - 1) * d_ + i, 0);
            double sum = share_of_residual * row[3 * d_ + m_];
            for (int j = 0; j < d_; ++j) {
                sum -= (j > i ? row[j] * here[j] : 0) + row[d_ + j] * next[j] +
                       row[2 * d_ + j] * step(j);
            }
            for (Index j = 0; j < m_; ++j) {
                sum -= row[3 * d_ + j] * step(q_ * d_ + j);
            }
            here[i] = sum / row[i];
        }
    }
    Eigen::Map<Eigen::ArrayXXd>(step.data(), d_, q_).colwise() *= scale_.head(d_).array();
    step.tail(m_).array() *= scale_.tail(m_).array();
}

void CyclicSystem::solve(int rank, VectorXd& step) {
    head_.setZero(d_ + m_);
    back_substitute(rank, 1, step);
}

MatrixXd CyclicSystem::null_space(int rank) {
    MatrixXd directions(q_ * d_ + m_, d_ + m_ - rank);
    VectorXd direction;
    for (Index j = 0; j < directions.cols(); ++j) {
        head_ = VectorXd::Unit(d_ + m_, rank + j);
        back_substitute(rank, 0, direction);
        directions.col(j) = direction;
    }
    return directions;
}

} // namespace iterata::skeleton
