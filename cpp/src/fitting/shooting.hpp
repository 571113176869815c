#pragma once

#include "fitting/polish.hpp"
#include "fitting/segments.hpp"
#include "optimize/random.hpp"

namespace iterata::fitting {

/// Parameters, with an orbit for each segment.
struct Volley {
    std::vector<Segment> segments;
    Vector weights; // of each variable: the inverse of its noise, in units of the common one
    Vector parameters;
    std::vector<Shot> shots = {};

    [[nodiscard]] double squares() const;
    [[nodiscard]] Index values() const;
    /// The values, less the starts and parameters that were fitted to them.
    [[nodiscard]] Index freedom() const;
};

/// Multiple shooting by variable projection: the polish sees only the parameters, and for each of
/// their values every segment finds its own best start.
class Shooting {
  public:
    /// Will fit `scaled`, which stands for the problem's own data and has the same gaps.
    Shooting(const Problem& problem, const Table<double>& scaled, Volley volley,
             exec::Worker& worker);

    /// Fits with no starts yet, given a rough state for each row.
    void aim(const Table<double>& states, optimize::Random& random);
    /// Fits from the present starts.
    void refine(double tolerance);

    [[nodiscard]] const Volley& volley() const { return volley_; }
    Paths paths();

  private:
    void try_starts(const Table<double>& states, Index attempt, optimize::Random& random);
    Vector guess(const Segment& segment, const Table<double>& states, Index back, double noise,
                 optimize::Random& random) const;
    void settle_gradually(std::span<const Segment> segments, std::span<Shot> shots);
    void settle(const Vector& parameters, std::span<const Segment> segments, std::span<Shot> shots);
    Quadratic expand(const Vector& parameters);

    const Problem* problem_;
    const Table<double>* scaled_;
    Volley volley_; // the best so far
    double least_squares_ = 0;
    SegmentRunner runner_;
};

} // namespace iterata::fitting
