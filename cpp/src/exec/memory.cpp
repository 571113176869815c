#include "exec/memory.hpp"

#include "iterata/execution.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <sstream>

#include <sys/mman.h>
#include <unistd.h>

namespace iterata::exec {
namespace {

double usable_bytes() {
    double bytes =
        static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    // A container's limit; beyond it the process would be killed rather than refused.
    for (const char* path :
         {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (double limit = 0; std::ifstream(path) >> limit) {
            bytes = std::min(bytes, limit);
        }
    }
    return bytes;
}

} // namespace

void require_memory(double bytes, const std::string& what, const std::string& advice) {
    constexpr double always_fits = 2e8;
    if (bytes <= always_fits) {
        return;
    }
    const double usable = usable_bytes();
    if (bytes > 0.9 * usable) {
        std::ostringstream message;
        message << std::fixed << std::setprecision(1) << what << " would take " << bytes / 1e9
                << " GB, too large for the " << usable / 1e9 << " GB of memory here; " << advice;
        throw TooLarge(message.str());
    }
}

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = std::size_t{1} << 21U;
    if (bytes >= 2 * huge_page &&
        std::align(sysconf(_SC_PAGESIZE), huge_page, start, bytes) != nullptr) {
        madvise(start, bytes, MADV_HUGEPAGE);
    }
#endif
}

} // namespace iterata::exec
