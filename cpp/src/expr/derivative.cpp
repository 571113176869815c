#include "expr/derivative.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <stdexcept>
#include <string>
#include <unordered_map>

namespace iterata::expr {
namespace {

constexpr std::size_t max_entries = 20'000'000;

Expr negative(Expr a) {
    if (a.constant() == 0) {
        return a;
    }
    return a.node().op == Op::Negate ? a.graph->at(a.node().args[0]) : -a;
}

/// For a slope that can be infinite where the value is finite: an argument that stands still
/// moves nothing, so sqrt(max(x, 0)) is flat left of zero rather than NaN.
Expr steeply(Expr slope, Expr change) {
    const Expr product = times(slope, change);
    return change.constant() ? product : select(equal(change, 0), change, product);
}

Expr choose(Expr condition, Expr yes, Expr no) {
    return yes.constant() == 0 && no.constant() == 0 ? yes : select(condition, yes, no);
}

Expr slope_of(Op op, Expr a, Expr y) {
    switch (op) {
    case Op::Abs: return select(a < 0, a.number(-1), a.number(1));
    case Op::Sqrt: return 0.5 / y;
    case Op::Cbrt: return (1.0 / 3) / (y * y);
    case Op::Sin: return call(Op::Cos, a);
    case Op::Cos: return -call(Op::Sin, a);
    case Op::Exp: return y;
    case Op::Expm1: return call(Op::Exp, a);
    case Op::Log: return 1 / a;
    case Op::Log1p: return 1 / (a + 1);
    case Op::Log2: return std::numbers::log2e / a;
    case Op::Log10: return std::numbers::log10e / a;
    case Op::Asin: return 1 / sqrt((1 - a) * (a + 1));
    case Op::Acos: return -1 / sqrt((1 - a) * (a + 1));
    case Op::Atan: return 1 / (a * a + 1);
    case Op::Sinh: return call(Op::Cosh, a);
    case Op::Cosh: return call(Op::Sinh, a);
    case Op::Tanh: { // 1 - y^2 would be exactly zero once tanh has saturated
        const Expr decay = call(Op::Exp, -2 * abs(a));
        return 4 * decay / ((decay + 1) * (decay + 1));
    }
    case Op::Asinh: return 1 / sqrt(a * a + 1);
    case Op::Acosh: return 1 / sqrt((a + -1) * (a + 1));
    case Op::Atanh: return 1 / ((1 - a) * (a + 1));
    case Op::Erf: return 2 * std::numbers::inv_sqrtpi * call(Op::Exp, -(a * a));
    default: return a.number(0);
    }
}

bool can_be_steep(Op op) {
    return op == Op::Sqrt || op == Op::Cbrt || op == Op::Asin || op == Op::Acos || op == Op::Acosh;
}

Expr power_rule(Expr y, Expr a, Expr b, Expr da, Expr db) {
    const Expr zero = y.number(0);
    Expr change = zero;
    if (da.constant() != 0) {
        // y/a saves a second power; at a = 0 the slope is 0, 1 or infinite, according to b.
        const Expr infinite = y.number(std::numeric_limits<double>::infinity());
        const Expr at_zero =
            select(equal(b, 0), zero, select(b < 1, infinite, select(equal(b, 1), b, zero)));
        change = steeply(select(equal(a, 0), at_zero, b * (y / a)), da);
    }
    if (db.constant() != 0) {
        change = plus(change, times(select(equal(y, 0), zero, y * call(Op::Log, a)), db));
    }
    return change;
}

/// Implicit differentiation: the root moves so that its body stays zero.
Expr root_rule(Expr root, Expr body, Expr body_change) {
    Graph& graph = *root.graph;
    const Expr change = times(-1 / slope_by(body, the_unknown), body_change);
    return graph.rebuild(change.id, graph,
                         [&](NodeId id) { return graph[id].op == Op::Unknown ? root.id : id; });
}

/// The change of `y`, given the changes of its operands. If those may be infinite (`steep`), a
/// factor that is zero still counts for nothing, so H*sqrt(P) has a slope where H = 0.
Expr chain_rule(Expr y, const std::array<Expr, 3>& change, bool steep) {
    const auto scaled = [&](Expr factor, Expr by) {
        return steep && factor.node().varies && !by.constant() ? steeply(by, factor)
                                                               : times(factor, by);
    };
    const Node node = y.node();
    const Expr a = y.graph->at(node.args[0]);
    const Expr b = y.graph->at(node.args[1]);
    const auto [da, db, dc] = change;
    switch (node.op) {
    case Op::Add: return plus(da, db);
    case Op::Subtract: return minus(da, db);
    case Op::Negate: return negative(da);
    case Op::Multiply:
        return a.id == b.id ? times(times(y.number(2), a), da) : plus(scaled(b, da), scaled(a, db));
    case Op::Divide: { // a constant numerator saves a second division
        const bool constant = a.constant() && std::isnormal(*a.constant());
        return times(constant ? times(1 / a, y) : 1 / b, minus(da, scaled(y, db)));
    }
    case Op::Min: return choose(b < a, db, da);
    case Op::Max: return choose(a < b, db, da);
    case Op::Select: return choose(a, db, dc);
    case Op::Mod: return minus(da, times(call(Op::Round, (a - y) / b), db));
    case Op::Root: return root_rule(y, a, da);
    case Op::Pow: return power_rule(y, a, b, da, db);
    case Op::Atan2: return times(1 / (a * a + b * b), minus(times(b, da), times(a, db)));
    default: break;
    }
    const Expr slope = slope_of(node.op, a, y);
    return can_be_steep(node.op) ? steeply(slope, da) : times(slope, da);
}

struct Entry {
    int column;
    NodeId value;
};
using Gradient = std::vector<Entry>; // sorted by column

/// Applies `rule` to each column in which any of the gradients has an entry.
template <class Rule>
Gradient combine(Graph& graph, std::array<std::span<const Entry>, 3> gradients, Rule rule) {
    constexpr int none = std::numeric_limits<int>::max();
    Gradient result;
    while (true) {
        int column = none;
        for (const auto& gradient : gradients) {
            column = gradient.empty() ? column : std::min(column, gradient.front().column);
        }
        if (column == none) {
            return result;
        }
        std::array<Expr, 3> change;
        change.fill(graph.constant(0));
        for (std::size_t i = 0; i < gradients.size(); ++i) {
            if (!gradients[i].empty() && gradients[i].front().column == column) {
                change[i] = graph.at(gradients[i].front().value);
                gradients[i] = gradients[i].subspan(1);
            }
        }
        if (const Expr value = rule(change); value.constant() != 0) {
            result.push_back({column, value.id});
        }
    }
}

Gradient opaque_gradient(Graph& graph, int output, std::span<const Seed> seeds, int dimension) {
    Gradient gradient;
    for (const Seed& seed : seeds) {
        if (gradient.empty() || gradient.back().column != seed.column) {
            gradient.push_back({seed.column, graph.constant(0).id});
        }
        const Expr slope = graph.opaque(dimension * (1 + output) + seed.input);
        NodeId& sum = gradient.back().value;
        sum = plus(graph.at(sum), times(slope, graph.at(seed.value))).id;
    }
    return gradient;
}

} // namespace

Expr plus(Expr a, Expr b) {
    if (a.constant() == 0 || b.constant() == 0) {
        return a.constant() == 0 ? b : a;
    }
    if (b.node().op == Op::Negate) {
        return a - negative(b);
    }
    return a.node().op == Op::Negate ? b - negative(a) : a + b;
}

Expr minus(Expr a, Expr b) { return plus(a, negative(b)); }

Expr times(Expr a, Expr b) {
    if (a.node().varies || (b.constant() && !a.constant())) {
        std::swap(a, b);
    }
    if (a.constant() == 0 || b.constant() == 0) {
        return a.number(0);
    }
    if (a.constant() == 1 || a.constant() == -1) {
        return a.constant() == 1 ? b : negative(b);
    }
    if (a.node().op == Op::Negate && a.node().varies) {
        return negative(times(negative(a), b));
    }
    const Node second = b.node();
    if (second.op == Op::Negate && second.varies) {
        return negative(times(a, negative(b)));
    }
    if (!a.node().varies && second.op == Op::Multiply && second.varies) {
        if (const Expr factor = a.graph->at(second.args[0]); !factor.node().varies) {
            return a * factor * a.graph->at(second.args[1]);
        }
    }
    return a * b;
}

std::vector<Partial> differentiate(Graph& graph, std::span<const NodeId> outputs,
                                   std::span<const Seed> seeds, int opaque_dimension) {
    std::vector<Seed> sorted(seeds.begin(), seeds.end());
    std::ranges::stable_sort(sorted, {}, &Seed::column);
    std::unordered_map<int, Gradient> seeded;
    for (const Seed& seed : sorted) {
        seeded[seed.input].push_back({seed.column, seed.value});
    }

    const std::vector<bool> needed = graph.needed_by(outputs);
    std::vector<Gradient> gradients(needed.size());
    const bool by_unknown = seeded.contains(the_unknown);
    std::vector<bool> steep(needed.size());
    std::size_t entries = 0;
    for (NodeId id = 0; id < std::ssize(needed); ++id) {
        const Node node = graph[id];
        // A root inside the body is solved already, though its own body has the same unknown.
        if (!needed[id] || is_boolean(node.op) || (by_unknown && node.unknown == 0)) {
            continue;
        }
        if (node.op == Op::Input || node.op == Op::Unknown) {
            gradients[id] = seeded[node.op == Op::Input ? node.index() : the_unknown];
        } else if (node.op == Op::Opaque) {
            gradients[id] = opaque_gradient(graph, node.index(), sorted, opaque_dimension);
        } else {
            steep[id] = node.varies && (can_be_steep(node.op) || node.op == Op::Pow ||
                                        std::ranges::any_of(node.operands(), [&](NodeId operand) {
                                            return steep[operand];
                                        }));
            std::array<std::span<const Entry>, 3> operands;
            std::ranges::transform(node.operands(), operands.begin(),
                                   [&](NodeId operand) { return std::span(gradients[operand]); });
            gradients[id] = combine(graph, operands, [&](const std::array<Expr, 3>& change) {
                return chain_rule(graph.at(id), change, steep[id]);
            });
        }
        entries += gradients[id].size();
        if (entries > max_entries) {
            throw std::length_error("the map's Jacobian needs more than the limit of " +
                                    std::to_string(max_entries) +
                                    " terms; the largest exponent alone (count=1) needs none");
        }
    }

    std::vector<Partial> partials;
    for (int row = 0; row < std::ssize(outputs); ++row) {
        for (const Entry& entry : gradients[outputs[row]]) {
            partials.push_back({row, entry.column, entry.value});
        }
    }
    return partials;
}

Expr slope_by(Expr body, int input) {
    const std::array seeds{Seed{input, 0, body.number(1).id}};
    const std::vector<Partial> slope = differentiate(*body.graph, std::span(&body.id, 1), seeds, 0);
    return slope.empty() ? body.number(0) : body.graph->at(slope[0].value);
}

std::vector<Partial> jacobian(Graph& graph, std::span<const NodeId> outputs, int dimension) {
    std::vector<Seed> seeds;
    seeds.reserve(dimension);
    for (int variable = 0; variable < dimension; ++variable) {
        seeds.push_back({variable, variable, graph.constant(1).id});
    }
    return differentiate(graph, outputs, seeds, dimension);
}

std::vector<NodeId> values_of(std::span<const Partial> partials) {
    std::vector<NodeId> values(partials.size());
    std::ranges::transform(partials, values.begin(), &Partial::value);
    return values;
}

} // namespace iterata::expr
