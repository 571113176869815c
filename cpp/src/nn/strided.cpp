#include "nn/strided.hpp"

#include <numeric>

namespace iterata::models {

Walk::Walk(const Geometry& array, const Geometry& result) {
    const Index added = std::ssize(result.shape) - std::ssize(array.shape);
    std::vector<Index> order(result.shape.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index axis) { return result.strides[axis]; });
    for (const Index axis : order) {
        const Index size = result.shape[axis];
        if (size == 1) {
            continue;
        }
        const bool repeats = axis < added || array.shape[axis - added] == 1;
        const Index stride = repeats ? 0 : array.strides[axis - added];
        Axis& last = outer_.empty() ? inner_ : outer_.back();
        if (last.size == 1) {
            last = {size, stride};
        } else if (stride == last.size * last.stride) {
            last.size *= size;
        } else {
            outer_.push_back({size, stride});
        }
    }
}

Index Walk::offset_of(Index row) const {
    Index offset = 0;
    for (const Axis& axis : outer_) {
        offset += row % axis.size * axis.stride;
        row /= axis.size;
    }
    return offset;
}

} // namespace iterata::models
