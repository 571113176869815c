// With U the baseline's basis, r its residuals, F the new terms and C = U'F, let
// L L' = F'F - C'C + penalty I. Then T = (F - U C) L'^-1 extends the basis: the hat matrix is
// U U' + T T', the residuals are r - T L^-1 F'r, and leaving out a row divides its residual by
// one less its leverage.

#include "sugeno/ridge.hpp"

#include "dynamics/checks.hpp"
#include "exec/simd.hpp"
#include "models/padding.hpp"
#include "sugeno/firing.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::sugeno {
namespace {

constexpr Index most_kept = 33;
/// The decades of the penalties tried.
constexpr double heaviest = 5;
constexpr double lightest = -6;

} // namespace

Baseline Baseline::mean(const Sample& sample) {
    const double scale = 1 / sample.roots.norm();
    const MatrixXd basis = scale * sample.roots;
    const MatrixXd targets = sample.roots.asDiagonal() * sample.targets;
    const MatrixXd explained = basis.transpose().lazyProduct(targets);
    return {.rows = sample.rows,
            .basis = basis,
            .to_terms = MatrixXd::Constant(1, 1, scale),
            .residuals = targets - basis.lazyProduct(explained),
            .explained = explained,
            .leverages = basis.cwiseAbs2()};
}

Baseline Baseline::linear(const Sample& sample, exec::Worker& worker) {
    Baseline constant = mean(sample);
    if (sample.inputs.cols() == 0) {
        return constant;
    }
    const auto inputs = [&](Index first, Block& terms) {
        terms.matrix() = sample.roots.segment<block_rows>(first).asDiagonal() *
                         sample.inputs.middleRows<block_rows>(first);
    };
    Ridge ridge(constant, sample.inputs.cols(), inputs, &worker);
    ridge.gather();
    ridge.solve_best(0.5);
    return ridge.absorbed();
}

Ridge::Ridge(const Baseline& baseline, Index count, Terms terms, exec::Worker* worker)
    : baseline_(&baseline), old_count_(baseline.basis.cols()), count_(count),
      targets_(baseline.residuals.cols()), terms_(std::move(terms)), worker_(worker),
      transposed_(MatrixXd::Zero(
          models::round_up(count + old_count_ + targets_, exec::column_grain), block_rows)),
      recipe_(old_count_ + count, count), basis_(old_count_ + count),
      errors_(baseline.basis.rows(), targets_) {
    while (std::ssize(kept_) < std::min(most_kept, errors_.rows() / block_rows + 1)) {
        kept_.emplace_back(count);
    }
}

const Block& Ridge::terms_at(Index first, bool changed) {
    const Index last = std::ssize(kept_) - 1;
    const Index place = std::min(first / block_rows, last);
    if (changed || place == last) {
        terms_(first, kept_[place]);
    }
    return kept_[place];
}

void Ridge::tick(Index columns) {
    if (worker_ != nullptr) {
        worker_->tick(10.0 * static_cast<double>(count_ * columns));
    }
}

void Ridge::gather() {
    const Index height = transposed_.rows();
    const auto add = exec::simd().columns.add;
    products_.setZero(height, count_);
    for (Index first = 0; first < errors_.rows(); first += block_rows) {
        const Block& terms = terms_at(first, true);
        transposed_.topRows(count_) = terms.transpose();
        transposed_.middleRows(count_, old_count_) =
            baseline_->basis.middleRows<block_rows>(first).transpose();
        transposed_.middleRows(count_ + old_count_, targets_) =
            baseline_->residuals.middleRows<block_rows>(first).transpose();
        const Index rows = std::min(block_rows, baseline_->rows - first);
        for (Index j = 0; j < count_; ++j) {
            const Index top = j - j % exec::column_grain; // the lower triangle is enough
            add(&transposed_(top, 0), height, rows, &terms(0, j), &products_(top, j), height - top);
        }
        tick(height);
    }
    recipe_.topRows(old_count_) = -products_.middleRows(count_, old_count_);
    gram_ = products_.topRows(count_);
    gram_.selfadjointView<Eigen::Lower>().rankUpdate(recipe_.topRows(old_count_).transpose(), -1);
}

void Ridge::orthogonalise(Index first) {
    basis_.leftCols(old_count_) = baseline_->basis.middleRows<block_rows>(first);
    basis_.rightCols(count_) = terms_at(first, false);
    for (Index j = 0; j < count_; ++j) {
        const Index column = old_count_ + j;
        add_columns(basis_.data(), column, &recipe_(0, j), &basis_(0, column));
        basis_.col(column) *= -1 / recipe_(column, j);
    }
    tick(basis_.cols());
}

double Ridge::solve(double penalty) {
    penalty_ = penalty;
    factor_.compute(gram_ + penalty * MatrixXd::Identity(count_, count_));
    tick(count_ * count_ / 100);
    if (factor_.info() != Eigen::Success) {
        return dynamics::infinity;
    }
    recipe_.bottomRows(count_) = -factor_.matrixLLT().transpose();
    explained_ = products_.middleRows(count_ + old_count_, targets_).transpose();
    factor_.matrixL().solveInPlace(explained_);
    for (Index first = 0; first < errors_.rows(); first += block_rows) {
        orthogonalise(first);
        Lanes slack = 1 - baseline_->leverages.segment<block_rows>(first).array();
        for (Index j = old_count_; j < basis_.cols(); ++j) {
            slack -= basis_.col(j).square();
        }
        for (Index target = 0; target < targets_; ++target) {
            Lanes excess = -baseline_->residuals.col(target).segment<block_rows>(first);
            add_columns(&basis_(0, old_count_), count_, &explained_(0, target), excess.data());
            errors_.col(target).segment<block_rows>(first) = -excess / slack.max(1e-12);
        }
    }
    return errors_.squaredNorm() / static_cast<double>(baseline_->rows * targets_);
}

double Ridge::solve_best(double step, double tolerance) {
    const auto penalty = [&](Index i) { return std::pow(10.0, heaviest - i * step); };
    std::vector<double> errors;
    for (Index i = 0; heaviest - i * step >= lightest; ++i) {
        errors.push_back(solve(penalty(i)));
    }
    // A gain that is only rounding must not buy a lighter penalty.
    const double enough = std::ranges::min(errors) * (1 + tolerance + 1e-9) + 1e-24;
    const auto found = std::ranges::find_if(errors, [&](double error) { return error <= enough; });
    return solve(penalty(found == errors.end() ? 0 : found - errors.begin()));
}

MatrixXd Ridge::coefficients() const {
    const MatrixXd fresh = factor_.matrixU().solve(explained_);
    MatrixXd result(old_count_ + count_, targets_);
    result << baseline_->to_terms * (baseline_->explained + recipe_.topRows(old_count_) * fresh),
        fresh;
    return result;
}

Baseline Ridge::absorbed() {
    const Index all = basis_.cols();
    Baseline result{.rows = baseline_->rows,
                    .basis = MatrixXd(errors_.rows(), all),
                    .to_terms = MatrixXd::Zero(all, all),
                    .residuals = baseline_->residuals,
                    .explained = MatrixXd(all, targets_),
                    .leverages = VectorXd(errors_.rows())};
    for (Index first = 0; first < errors_.rows(); first += block_rows) {
        orthogonalise(first);
        result.basis.middleRows<block_rows>(first) = basis_;
        result.leverages.segment<block_rows>(first) = basis_.square().rowwise().sum();
        result.residuals.middleRows<block_rows>(first) -=
            basis_.rightCols(count_).matrix() * explained_;
    }
    const MatrixXd inverse = factor_.matrixU().solve(MatrixXd::Identity(count_, count_));
    result.to_terms.topLeftCorner(old_count_, old_count_) = baseline_->to_terms;
    result.to_terms.rightCols(count_)
        << baseline_->to_terms * recipe_.topRows(old_count_) * inverse,
        inverse;
    result.explained << baseline_->explained, explained_;
    return result;
}

} // namespace iterata::sugeno
