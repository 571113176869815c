#pragma once

namespace iterata::tests {

/// How often this thread has called malloc and its relatives, as `new` and Eigen do.
long allocations_so_far();

template <class Work> long allocations_in(Work work) {
    const long before = allocations_so_far();
    work();
    return allocations_so_far() - before;
}

} // namespace iterata::tests
