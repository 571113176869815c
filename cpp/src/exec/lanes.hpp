#pragma once

#include "iterata/execution.hpp"

#include <bit>
#include <span>
#include <vector>

namespace iterata::exec {

inline constexpr int max_width = 64;

/// A set of lanes, one bit each.
using LaneMask = std::uint64_t;

constexpr LaneMask first_lanes(int count) {
    return count == max_width ? ~LaneMask{0} : (LaneMask{1} << static_cast<unsigned>(count)) - 1;
}
constexpr LaneMask only_lane(int lane) { return LaneMask{1} << static_cast<unsigned>(lane); }

template <class Visit> void for_each_lane(LaneMask lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(std::countr_zero(lanes));
    }
}

/// A table of doubles: a row for each quantity, a column (a lane) for each orbit. The width is 1 or
/// a multiple of 8. Rows before 0 are the interpreter's scratch. New cells hold NaN.
class Lanes {
  public:
    Lanes(int rows, int width);
    /// In `scratch + rows` rows that belong to the caller.
    Lanes(double* cells, int scratch, int rows, int width);
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;

    [[nodiscard]] int rows() const { return rows_; }
    [[nodiscard]] int width() const { return width_; }
    double* operator[](Index row) { return origin_ + row * width_; }
    const double* operator[](Index row) const { return origin_ + row * width_; }

    void fill(int first_row, int rows, double value);
    void copy_from(const Lanes& source, std::span<const int> rows);
    void copy_from(const Lanes& source, std::span<const int> rows, LaneMask lanes);
    /// May move the rows.
    void reserve_scratch(int rows);

  private:
    void allocate(int scratch);

    int rows_;
    int width_;
    int scratch_ = 0;
    std::vector<double> storage_;
    double* origin_ = nullptr;
};

} // namespace iterata::exec
