#include "check.hpp"

#include "exec/kernel.hpp"
#include "expr/derivative.hpp"

namespace iterata::tests {
namespace {

using expr::NodeId;

std::vector<double> evaluate(const expr::Model& model, const std::vector<NodeId>& nodes,
                             const std::vector<double>& inputs) {
    exec::Loop loop;
    loop.graph = model.graph;
    loop.record = nodes;
    exec::Lanes lanes(model.inputs(), 1);
    std::ranges::copy(inputs, lanes[0]);
    std::vector<double> values(nodes.size());
    exec::Kernel(loop, 1, model).run(lanes, {.record = values.data()}, {});
    return values;
}

const Test sharing("equal subexpressions are one node", [] {
    const expr::Model model = expr::parse("x' = sin(x + y); y' = sin(x + y)", {});
    check(model.next[0] == model.next[1]);
});

const Test early_mistake("a mistake in an expression's second token reads nothing before it", [] {
    const expr::Model model = expr::parse("x' = x", {});
    expr::Graph graph = model.graph;
    check(throws<std::invalid_argument>("to multiply, write 2*(", [&] {
        expr::parse_expression(model, "2(x)", graph, model.next);
    }));
    check(throws<std::invalid_argument>("write the power after the call",
                                        [] { expr::parse("x' = sin^2(x)", {}); }));
});

const Test higher_derivatives("derivatives by state and parameter, to third order", [] {
    expr::Model model = expr::parse("x' = exp(a*x)", {});
    const auto by = [&](NodeId node, int input) {
        const std::array seeds{expr::Seed{input, 0, model.graph.constant(1).id}};
        return expr::differentiate(model.graph, std::span(&node, 1), seeds, 0).front().value;
    };
    const NodeId third = by(by(by(model.next[0], 0), 0), 0);
    const NodeId mixed = by(by(model.next[0], 0), 1);
    const auto values = evaluate(model, {third, mixed}, {0.5, 2});
    check(near(values[0], 8 * std::exp(1), 1e-13));
    check(near(values[1], 2 * std::exp(1), 1e-13));
});

const Test looking_back("an error at the start of a lone expression reads nothing before it", [] {
    const expr::Model model = expr::parse("x' = x", {});
    expr::Graph graph = model.graph;
    check(throws<std::invalid_argument>(
        "write 2*(", [&] { expr::parse_expression(model, "2(x)", graph, model.next); }));
});

const Test sparsity("a ring's Jacobian has three entries a row", [] {
    expr::Model model = expr::parse("a' = d+a*b; b' = a+b*c; c' = b+c*d; d' = c+d*a", {});
    check(expr::jacobian(model.graph, model.next, 4).size() == 12);
});

const Test swapping("assignments take effect together", [] {
    const expr::Model model = expr::parse("x' = y; y' = z; z' = x + y", {});
    exec::Loop loop;
    loop.graph = model.graph;
    exec::Lanes lanes(3, 8);
    for (int i = 0; i < 3; ++i) {
        loop.each_step(i, loop.graph.at(model.next[i]));
        lanes.fill(i, 1, 1);
    }
    exec::Kernel(loop, 8, model).run(lanes, {.lanes = 8, .steps = 10}, {});
    check(lanes[0][7] == 12 && lanes[1][7] == 16 && lanes[2][7] == 21); // Padovan numbers
});

} // namespace
} // namespace iterata::tests
