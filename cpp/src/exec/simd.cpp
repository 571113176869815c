#include "exec/simd.hpp"

#include "iterata/execution.hpp"

#include <cstdlib>
#include <string>

namespace iterata::exec {
namespace {

const Simd& choose() {
    const char* const variable = std::getenv("ITERATA_SIMD"); // NOLINT(concurrency-mt-unsafe)
    const std::string widest = variable == nullptr || *variable == '\0' ? "avx512" : variable;
    if (widest != "avx512" && widest != "avx2" && widest != "baseline") {
        throw std::invalid_argument("ITERATA_SIMD is '" + widest +
                                    "'; it may be avx512, avx2 or baseline");
    }
#ifdef ITERATA_X86
    if (widest == "avx512" && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")) {
        return simd_avx512();
    }
    if (widest != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return simd_avx2();
    }
#endif
    return simd_baseline();
}

} // namespace

const Simd& simd() {
    static const Simd& chosen = choose();
    return chosen;
}

} // namespace iterata::exec

const char* iterata::instruction_set() { return exec::simd().name; }
