#include "exec/holding.hpp"

#include <algorithm>

namespace iterata::exec {
namespace {

using expr::Op;

bool calls_out(Op op) { return op == Op::Call || op == Op::Root; }

/// How many of a, b and c are rows that it reads. A root's are all filled by Copy.
int rows_read(Op op) { return calls_out(op) ? 0 : expr::arity(op); }

void mark_operands(std::vector<Instruction>& code) {
    for (std::size_t i = 1; i < code.size(); ++i) {
        const Instruction& before = code[i - 1];
        Instruction& instruction = code[i];
        if (calls_out(before.op) || expr::is_math(before.op) || expr::is_math(instruction.op)) {
            continue;
        }
        const int row = before.op == Op::Record ? before.a : before.out;
        if (rows_read(instruction.op) >= 1 && instruction.a == row) {
            instruction.held = Held::A;
        } else if (rows_read(instruction.op) >= 2 && instruction.b == row) {
            instruction.held = Held::B;
        }
    }
}

/// For a section whose scratch rows no other section reads.
void mark_results(std::vector<Instruction>& code, int scratch) {
    std::vector<bool> wanted(scratch + 1); // by minus the row: whether it is read later on
    for (std::size_t i = code.size(); i > 0; --i) {
        Instruction& instruction = code[i - 1];
        const Op op = instruction.op;
        if (instruction.out < 0 && op != Op::Copy && !calls_out(op)) {
            instruction.stored = wanted[-instruction.out];
            wanted[-instruction.out] = false;
        }
        const std::array rows{instruction.held == Held::A ? 0 : instruction.a,
                              instruction.held == Held::B ? 0 : instruction.b, instruction.c};
        for (const int row : std::span(rows).first(rows_read(op))) {
            wanted[std::max(0, -row)] = true;
        }
    }
}

} // namespace

void mark_held_values(Program& program) {
    mark_operands(program.setup);
    for (auto* section : {&program.step, &program.block_end}) {
        mark_operands(*section);
        mark_results(*section, program.scratch);
    }
}

} // namespace iterata::exec
