#pragma once

// Reads arrays of any strides, broadcast together, in the order of a dense result's memory.

#include "iterata/execution.hpp"

#include <algorithm>
#include <vector>

namespace iterata::models {

struct Geometry {
    std::vector<Index> shape;
    std::vector<Index> strides; // in elements
};

struct Strided {
    const void* data = nullptr;
    Geometry layout;
};

/// An array's elements in the order in which `result` stores its own.
class Walk {
  public:
    Walk() = default;
    Walk(const Geometry& array, const Geometry& result);

    /// Whether all elements are one.
    [[nodiscard]] bool uniform() const { return outer_.empty() && inner_.stride == 0; }

    /// Elements `first` to `first + count`, where they lie if they are adjacent, or else null.
    template <class T> const T* in_place(const T* data, Index first, Index count) const {
        const Index column = first % inner_.size;
        return inner_.stride == 1 && column + count <= inner_.size
                   ? data + offset_of(first / inner_.size) + column
                   : nullptr;
    }

    template <class T> void copy(const T* data, Index first, Index count, T* target) const {
        Index row = first / inner_.size;
        Index column = first % inner_.size;
        const Axis next = outer_.empty() ? Axis{} : outer_.front();
        while (count > 0) {
            // Along the next axis a row is one stride on, which saves the divisions.
            const T* start = data + offset_of(row);
            for (Index left = next.size - row % next.size; left > 0 && count > 0; --left, ++row) {
                const Index length = std::min(count, inner_.size - column);
                copy_run(start + column * inner_.stride, length, target);
                target += length;
                count -= length;
                column = 0;
                start += next.stride;
            }
        }
    }

  private:
    struct Axis {
        Index size = 1;
        Index stride = 0;
    };

    [[nodiscard]] Index offset_of(Index row) const;

    template <class T> void copy_run(const T* source, Index length, T* target) const {
        if (inner_.stride == 0) {
            std::fill_n(target, length, *source);
        } else if (inner_.stride == 1 && length >= 8) {
            std::copy_n(source, length, target);
        } else {
            for (Index i = 0; i < length; ++i) {
                target[i] = source[i * inner_.stride];
            }
        }
    }

    Axis inner_;
    std::vector<Axis> outer_; // from the inside out
};

} // namespace iterata::models
