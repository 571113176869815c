#pragma once

#include <optional>
#include <vector>

namespace iterata::optimize {

/// A global search of [0, 1], a sample at a time. Three moves take turns: to the vertex of a
/// parabola that promises a new least value; halving beside the best sample; and halving the
/// interval that could hide a new least value with the least curvature, as the method STEP does.
class Line {
  public:
    struct Sample {
        double at;
        double value;
    };

    explicit Line(Sample first) : samples_{first}, best_(first) {}

    [[nodiscard]] const Sample& best() const { return best_; }
    [[nodiscard]] double next() const;
    void add(Sample sample);

  private:
    [[nodiscard]] std::optional<double> promising_vertex(double goal) const;
    [[nodiscard]] std::optional<double> midpoint_beside_best(double rounding) const;
    [[nodiscard]] double easiest_midpoint(double goal) const;

    std::vector<Sample> samples_; // from left to right
    Sample best_;
    double highest_ = best_.value; // of the finite values
};

} // namespace iterata::optimize
