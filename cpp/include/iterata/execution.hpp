#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

namespace iterata {

using Index = std::ptrdiff_t;

/// Both backends give the same bits.
enum class Backend : std::uint8_t {
    Auto,        ///< interpret until compiling would pay, if there is a compiler
    Interpreter, ///< never compile
    Compiled,    ///< always compile; an error without a compiler
};

/// Machine code, valid as long as its owner lives.
struct MachineCode {
    std::uintptr_t address = 0;
    std::shared_ptr<void> owner;
};

/// Compiles LLVM IR text for this CPU and returns its function `kernel`. May be called from any
/// thread of a job.
using Compiler = std::function<MachineCode(const std::string& ir)>;

/// How a job runs. Nothing here changes a result.
struct Execution {
    int threads = 0; ///< 0: the CPUs that this process may use
    Backend backend = Backend::Auto;
    Compiler compiler = {};
    double compiler_start_seconds = 0; ///< what its first use would cost, on top of compiling
    /// Gets the share done, on the calling thread, about every 50 ms. It may throw to stop the job.
    std::function<void(double)> progress = {};
};

/// Thrown before any work starts when the result would not fit in memory.
class TooLarge : public std::length_error {
    using std::length_error::length_error;
};

/// The vector instructions in use: "avx512", "avx2" or "baseline". The environment variable
/// ITERATA_SIMD, read once, can ask for a narrower set than the CPU has.
const char* instruction_set();

} // namespace iterata
