#include "exec/lanes.hpp"

#include <algorithm>
#include <limits>
#include <memory>

namespace iterata::exec {

Lanes::Lanes(int rows, int width) : rows_(rows), width_(width) { allocate(0); }

Lanes::Lanes(double* cells, int scratch, int rows, int width)
    : rows_(rows), width_(width), scratch_(scratch), origin_(cells + Index{scratch} * width) {
    fill(0, rows, std::numeric_limits<double>::quiet_NaN());
}

void Lanes::allocate(int scratch) {
    constexpr std::size_t cache_line = 64;
    const std::size_t cells = static_cast<std::size_t>(rows_ + scratch) * width_;
    std::vector<double> storage(cells + cache_line / sizeof(double),
                                std::numeric_limits<double>::quiet_NaN());
    void* start = storage.data();
    std::size_t room = storage.size() * sizeof(double);
    std::align(cache_line, cells * sizeof(double), start, room);
    double* const origin = static_cast<double*>(start) + Index{scratch} * width_;
    if (origin_ != nullptr) {
        std::copy_n(origin_, Index{rows_} * width_, origin);
    }
    storage_ = std::move(storage);
    origin_ = origin;
    scratch_ = scratch;
}

void Lanes::reserve_scratch(int rows) {
    if (rows > scratch_) {
        allocate(rows);
    }
}

void Lanes::fill(int first_row, int rows, double value) {
    std::fill_n((*this)[first_row], Index{rows} * width_, value);
}

void Lanes::copy_from(const Lanes& source, std::span<const int> rows) {
    // Neighbouring rows are copied as one.
    for (std::size_t first = 0, last = 0; first < rows.size(); first = ++last) {
        while (last + 1 < rows.size() && rows[last + 1] == rows[last] + 1) {
            ++last;
        }
        std::copy(source[rows[first]], source[rows[last] + 1], (*this)[rows[first]]);
    }
}

void Lanes::copy_from(const Lanes& source, std::span<const int> rows, LaneMask lanes) {
    for (const int row : rows) {
        for_each_lane(lanes, [&](int lane) { (*this)[row][lane] = source[row][lane]; });
    }
}

} // namespace iterata::exec
