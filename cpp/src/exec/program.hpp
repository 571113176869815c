#pragma once

#include "exec/instruction.hpp"
#include "expr/graph.hpp"

namespace iterata::exec {

/// The inner loop of an analysis, as a graph whose inputs are rows of the lanes.
/// The assignments of one list take effect together.
struct Loop {
    struct Assignment {
        int row;
        expr::NodeId value;
    };

    expr::Graph graph;
    std::vector<Assignment> step;
    std::vector<Assignment> block_end;  // after every few steps, and after the last
    std::vector<expr::NodeId> record;   // stored at each step, from the rows before it
    std::array<int, 3> opaque_counts{}; // of the callback's three kinds of output

    expr::Expr row(int index) { return graph.input(index); }
    void each_step(int index, expr::Expr value) { step.push_back({index, value.id}); }
    void each_block(int index, expr::Expr value) { block_end.push_back({index, value.id}); }
};

/// The equation of a root, on its own. Its inputs are lo, hi, the other arguments, then the
/// unknown.
struct Equation {
    expr::Graph graph;
    expr::NodeId body = expr::no_node;
    int arguments = 0;
};

/// A loop as straight-line code, which both backends start from.
struct Program {
    std::vector<Instruction> setup; // what does not change from step to step
    std::vector<Instruction> step;
    std::vector<Instruction> block_end;
    std::vector<double> constants;
    std::vector<Equation> equations;
    std::vector<int> carried; // the rows that it changes, ascending
    int scratch = 0;
    int recorded = 0;

    [[nodiscard]] std::size_t size() const { return setup.size() + step.size() + block_end.size(); }
};

Program lower(Loop loop);

} // namespace iterata::exec
