#pragma once

#include "fitting/solution.hpp"

#include <memory>

namespace iterata::fitting {

/// A part of the job, as its progress is reported.
struct Stage {
    double from = 0;
    double to = 0;
};

/// Does `count` independent tasks.
void share_out(const Data& data, const Execution& execution, Index count, Stage stage,
               const std::function<void(exec::Worker&)>& work);

inline bool allows_counts(Loss loss) { return loss == Loss::Auto || loss == Loss::Kalman; }

/// How the data came about: which values are blunders, and the noise and unknowns of the rest.
struct Explanation {
    std::vector<Cell> outliers;
    std::unique_ptr<const Data> data; // without them; `problem` points to it
    Problem problem;
    Solution solution;
};

/// Searches on each scale of noise that suits the other values, and takes the likeliest.
Explanation explain(const Data& given, std::vector<Cell> outliers, const FitOptions& options,
                    Stage stage);

} // namespace iterata::fitting
