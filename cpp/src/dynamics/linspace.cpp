#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "iterata/sweep.hpp"

std::vector<double> iterata::linspace(double first, double last, Index count) {
    dynamics::require_range("count", count, 1, dynamics::max_steps);
    exec::require_memory(8.0 * static_cast<double>(count), "the values", "use fewer");
    std::vector<double> values(count, first);
    const double step = (last - first) / static_cast<double>(std::max<Index>(count - 1, 1));
    for (Index i = 1; i < count; ++i) {
        values[i] = i + 1 == count ? last : static_cast<double>(i) * step + first;
    }
    return values;
}
