#pragma once

#include "models/distinct_rows.hpp"
#include "sugeno/membership.hpp"

#include <Eigen/Cholesky>

namespace iterata::sugeno {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using models::Sample;

/// A penalised linear fit of a sample. Each row is scaled by the root of its weight.
struct Baseline {
    Index rows = 0;
    MatrixXd basis = {};     ///< U, where U U' is the hat matrix
    MatrixXd to_terms = {};  ///< turns coefficients of U into those of the model's own terms
    MatrixXd residuals = {}; ///< a column for each target
    MatrixXd explained = {}; ///< U' times the targets
    VectorXd leverages = {};

    /// The weighted mean of each target.
    static Baseline mean(const Sample& sample);
    /// The mean and a slope for each input, with the penalty that leave-one-out prefers.
    static Baseline linear(const Sample& sample, exec::Worker& worker);
};

/// Ridge regression on more terms, jointly with a baseline's, whose penalty stays as it was. So a
/// heavy penalty gives the baseline back. Leave-one-out errors are exact, and cost no refit.
class Ridge {
  public:
    /// Writes the terms of the block that starts at a row, scaled by the roots of the weights.
    using Terms = std::function<void(Index first, Block& terms)>;

    /// The baseline must outlive it. Without a worker nothing looks for Ctrl-C.
    Ridge(const Baseline& baseline, Index count, Terms terms, exec::Worker* worker = nullptr);

    /// Reads the terms. Call it first, and whenever they have changed.
    void gather();
    /// Fits with this penalty, and returns the mean squared leave-one-out error.
    double solve(double penalty);
    /// Of penalties that are `step` decades apart, fits with the heaviest whose error is within a
    /// share `tolerance` of the least. Returns its error.
    double solve_best(double step, double tolerance = 0);

    [[nodiscard]] double penalty() const { return penalty_; }
    /// A row for each of the baseline's terms and then each new one; a column for each target.
    [[nodiscard]] MatrixXd coefficients() const;
    /// Scaled by the roots of the weights.
    [[nodiscard]] const MatrixXd& held_out_errors() const { return errors_; }
    /// The fit, as a baseline for yet more terms.
    Baseline absorbed();

  private:
    const Block& terms_at(Index first, bool changed);
    void orthogonalise(Index first);
    void tick(Index columns);

    const Baseline* baseline_;
    Index old_count_;
    Index count_;
    Index targets_;
    Terms terms_;
    exec::Worker* worker_;
    std::vector<Block> kept_; // the terms of the first blocks; the last serves all later ones
    MatrixXd transposed_;     // a block of the terms, the old basis and the old residuals
    MatrixXd products_;       // of those with the terms
    MatrixXd gram_;           // of the terms, less their part in the old basis
    double penalty_ = 0;
    Eigen::LLT<MatrixXd> factor_;
    MatrixXd recipe_;    // column j makes the new basis's column j out of all before it
    MatrixXd explained_; // the new basis, transposed, times the old residuals
    Block basis_;        // a block of the old basis and then the new
    MatrixXd errors_;
};

} // namespace iterata::sugeno
