#pragma once

#include "sugeno/premises.hpp"

namespace iterata::sugeno {

struct Tuned {
    VectorXd genes = {};
    /// With `Tuning::All`, the coefficients of the layout's terms, a column for each target.
    MatrixXd departures = {};
    Index evaluations = 0;
};

/// Searches for whatever the options say is to be tuned.
Tuned tune(const Sample& sample, const Baseline& baseline, const Layout& layout,
           const SugenoOptions& options);

/// What is left of the baseline's residuals after adding these multiples of the terms.
MatrixXd residuals_after(const Baseline& baseline, const Ridge::Terms& terms,
                         const Eigen::Ref<const MatrixXd>& departures,
                         exec::Worker* worker = nullptr);

} // namespace iterata::sugeno
