#pragma once

#include "exec/workers.hpp"
#include "fitting/problem.hpp"

namespace iterata::fitting {

/// Rows `first` to `first + rows - 1` of the data, which one orbit is to follow.
struct Segment {
    Index first = 0;
    Index rows = 0;
    Index values = 0;  // how many were observed in them
    Index earlier = 0; // the rows of its replicate before it
};

/// Cuts the data into segments of about `length` rows, each with more values than a start has.
/// Values that a long gap leaves too few of are left out.
std::vector<Segment> cut(const Data& data, Index length);

/// An orbit's weighted sum of squared residuals, with the normal equations of Gauss and Newton for
/// its start and then the free parameters.
struct Shot {
    Vector start;
    double squares = std::numeric_limits<double>::infinity();
    Vector descent = {};
    Matrix normal = {};
};

/// Orbits through the segments; NaN in rows that are in none.
struct Paths {
    Table<double> states;
    Table<double> residuals; // on the scale of the noise, not weighted
};

/// Runs orbits along segments, one in each lane, with their derivatives.
class SegmentRunner {
  public:
    /// `weights` holds, for each variable, the inverse of its noise.
    SegmentRunner(const Problem& problem, const Vector& weights, exec::Worker& worker);

    /// Completes each shot from its start. The i-th is on the i-th segment, and is compared with
    /// the `scaled` data.
    void run(const Vector& parameters, const Table<double>& scaled,
             std::span<const Segment> segments, std::span<Shot> shots, Paths* paths = nullptr);

  private:
    static constexpr int width = 32;

    struct Rows {
        explicit Rows(const Problem& problem);
        int unknowns;    // of one segment: the start and the free parameters
        int sensitivity; // of the state to each of them, by rows
        int forcing;     // of a callback's next state to each parameter, by rows
        int value;       // these three have a row for each observed variable
        int weight;
        int residual;
        int squares; // the three sums lie together
        int descent;
        int normal; // packed
        int count;
    };

    [[nodiscard]] exec::Loop build() const;
    void add_residuals(exec::Loop& loop) const;
    void add_step(exec::Loop& loop) const;
    void begin(std::span<const Shot> shots);
    void load(const Table<double>& scaled, std::span<const Segment> segments, Index step);
    void difference_callback(int lane);
    void step_through(const Table<double>& scaled, std::span<const Segment> segments, Paths* paths);
    void collect(std::span<Shot> shots) const;

    const Problem* problem_;
    const Data* data_;
    exec::Worker* worker_;
    int d_;
    Rows rows_;
    const exec::Kernel* kernel_;
    exec::Lanes lanes_;
};

} // namespace iterata::fitting
