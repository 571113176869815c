#pragma once

#include "exec/workers.hpp"
#include "fitting/filter_loop.hpp"
#include "fitting/unknowns.hpp"

namespace iterata::fitting {

/// A row for each set of unknowns, and a column for each entry of the data's `counted`.
struct Innovations {
    Matrix standardised;
    Matrix log_variance;
};

/// The filter's view of the data under one set of unknowns.
struct Track {
    Table<double> states;
    Table<double> predicted;
    Matrix last_covariance; // on the scale of the noise, in units of the common variance
};

/// Runs the extended Kalman filter through the data, with one set of unknowns in each lane.
class Filter {
  public:
    static constexpr int width = 16;

    Filter(const Problem& problem, exec::Worker& worker);

    [[nodiscard]] const Problem& problem() const { return *problem_; }
    /// Replicates may each start anywhere near the hidden starts, unless they `start_alike`.
    Innovations innovations(const Eigen::Ref<const Points>& points, bool start_alike = false);
    Track track(const Vector& x);

  private:
    void load(const Eigen::Ref<const Points>& points);
    void start(const Eigen::Ref<const Points>& points, Index row, bool alike);
    void measure_drift(int lane);
    Matrix covariance(int lane);
    void advance_to(Index row, int lanes);

    const Problem* problem_;
    const Data* data_;
    exec::Worker* worker_;
    FilterRows rows_;
    const exec::Kernel* kernel_;
    int observed_;
    exec::Lanes lanes_;
    exec::Lanes record_;
};

} // namespace iterata::fitting
