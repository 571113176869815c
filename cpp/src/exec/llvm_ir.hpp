#pragma once

#include "exec/program.hpp"
#include "exec/simd.hpp"

#include <string>

namespace iterata::exec {

/// The function `kernel` of the emitted module. It needs steps >= 1, and the table of math
/// functions for its width.
using CompiledKernel = void (*)(double* rows, std::int64_t lanes, std::int64_t steps,
                                std::int64_t block, double* record, const void* math);

/// How many vectors of lanes the compiled loop keeps in flight.
int vectors_in_flight(const Program& program, int width);

/// The program as LLVM IR that needs no optimising pass: rows stay in registers over all the steps.
std::string emit_llvm_ir(const Program& program, int width);

} // namespace iterata::exec
