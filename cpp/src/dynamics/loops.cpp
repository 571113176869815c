#include "dynamics/loops.hpp"

#include <numbers>

namespace iterata::dynamics {
namespace {

/// A polynomial map never recovers from NaN or infinity, so a look now and then is enough.
bool is_polynomial(const expr::Model& model) {
    const std::vector<bool> needed = model.graph.needed_by(model.next);
    for (expr::NodeId id = 0; id < model.graph.size(); ++id) {
        const expr::Node& node = model.graph[id];
        const bool keeps_them = node.op == Op::Input || node.op == Op::Add ||
                                node.op == Op::Subtract || node.op == Op::Multiply ||
                                node.op == Op::Negate || node.op == Op::Abs;
        if (needed[id] && node.varies && !keeps_them) {
            return false;
        }
    }
    return true;
}

} // namespace

int Rows::take(Index count) {
    constexpr Index most = 250'000'000;
    if (count > most - count_) {
        throw TooLarge("one orbit's tangent vectors would pass the limit of " +
                       std::to_string(most) + " numbers; ask for fewer exponents with count");
    }
    count_ += static_cast<int>(count);
    return count_ - static_cast<int>(count);
}

void append_rows(std::vector<int>& list, int first, int count) {
    for (int row = first; row < first + count; ++row) {
        list.push_back(row);
    }
}

Loop iteration(const expr::Model& model, bool kicked) {
    const Rows rows(model);
    Loop loop;
    loop.graph = model.graph;
    const Expr phase = loop.row(rows.phase);
    Expr total;
    for (int i = 0; i < rows.dimension; ++i) {
        const Expr next = loop.graph.at(model.next[i]);
        loop.each_step(i, kicked ? next * (1 - 0x1p-48 * (phase + 0.125)) : next);
        total = i == 0 ? next : total + next;
    }
    if (kicked) {
        loop.each_step(rows.phase, call(Op::Mod, phase + std::numbers::phi, phase.number(1)));
    }
    if (!is_polynomial(model)) {
        loop.each_step(rows.tally, loop.row(rows.tally) + total);
    }
    return loop;
}

} // namespace iterata::dynamics
