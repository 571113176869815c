#pragma once

#include "fitting/choice.hpp"

namespace iterata::fitting {

/// The outcome of fitting again, to data that might have been seen instead.
struct Refit {
    Vector parameters;
    Vector end; // the state at the last row
};

/// One thread's refits. Each depends only on the random numbers that it is given.
class Bootstrap {
  public:
    Bootstrap(const Problem& problem, const Solution& solution, exec::Worker& worker);

    Refit refit(optimize::Random& random);

  private:
    Refit reweight_rows(optimize::Random& random);
    Refit resample_residuals(optimize::Random& random);
    Vector draw_end(const Quadratic& estimate, optimize::Random& random);

    const Problem* problem_;
    const Solution* solution_;
    exec::Worker* worker_;
    Filter filter_;
    std::vector<double> residuals_; // of shooting: weighted, and as wide as the noise itself
};

/// Fitting a start for every segment biases shooting, and its refits, whose truth is the estimate,
/// show by how much. This moves them from that far above the estimate to that far below it.
void remove_bias(const Data& data, const Vector& estimate, Table<double>& samples);

} // namespace iterata::fitting
