#pragma once

#include "fitting/solution.hpp"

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
    /// Fitting a start for every segment biases shooting, by as much in a long series as in a short
    /// one. This gives its parameters less the bias that refits show.
    Vector unbiased(optimize::Random& random);

  private:
    Refit reweight_rows(optimize::Random& random);
    Refit resample_residuals(optimize::Random& random);
    Table<double> draw_errors(optimize::Random& random) const;
    Volley shoot_again(const Table<double>& errors, Paths* paths = nullptr);
    Vector draw_end(const Quadratic& estimate, optimize::Random& random);

    const Problem* problem_;
    const Solution* solution_;
    exec::Worker* worker_;
    Filter filter_;
    std::vector<double> residuals_; // of shooting: weighted, and as wide as the noise itself
};

} // namespace iterata::fitting
