#pragma once

#include "indicators/shared.hpp"

namespace iterata::indicators {

/// Weighted averages of the few values that a kernel records, over a run and over each half of it.
class Averager {
  public:
    Averager(Block& block, const Kernel& kernel);

    /// Takes at least two steps.
    void run(Index steps);
    [[nodiscard]] double mean(int value, int lane) const { return sums_[0].mean(at(value, lane)); }
    /// The difference between the halves.
    [[nodiscard]] double error(int value, int lane) const;

  private:
    struct Sums {
        std::vector<double> weighted;
        double weight = 0;

        [[nodiscard]] double mean(Index cell) const { return weighted[cell] / weight; }
    };

    [[nodiscard]] Index at(int value, int lane) const { return value * tape_.width() + lane; }
    void run_half(Index first, Index length, Index steps, Sums& half);
    void add(Index step, Index count, Sums& half);

    Block* block_;
    const Kernel* kernel_;
    const Kernel* bump_;
    Index recorded_;
    Index cells_; // of one step, rounded up to whole vectors
    Index chunk_;
    Lanes tape_;
    Lanes clock_;
    std::vector<double> padded_;
    std::vector<double> partial_;
    std::array<Sums, 3> sums_; // the whole, and the halves
};

/// An unfilled result for the job, which must fit in memory.
Average averages_for(const Job& job);
/// Stores a point's average, with the digits that `error` leaves of a number of that `size`.
void store_average(Average& result, Index point, double value, double error, double size);

} // namespace iterata::indicators
