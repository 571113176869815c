#include "expr/model.hpp"

#include "expr/borders.hpp"
#include "expr/parser.hpp"

#include <algorithm>
#include <stdexcept>

namespace iterata::expr {
namespace {

Angle angle_of(Graph& graph, NodeId equation) {
    const Node top = graph[equation];
    Angle angle{.start = graph.constant(0).id, .wrap = equation};
    if ((top.op == Op::Add || top.op == Op::Subtract) && !graph[top.args[1]].varies) {
        angle.wrap = top.args[0];
        angle.start = top.op == Op::Add ? top.args[1] : (-graph.at(top.args[1])).id;
    } else if (top.op == Op::Add && !graph[top.args[0]].varies) {
        angle.wrap = top.args[1];
        angle.start = top.args[0];
    }
    const Node wrap = graph[angle.wrap];
    if (wrap.op != Op::Mod || graph[wrap.args[1]].varies) {
        return {};
    }
    angle.period = wrap.args[1];
    return angle;
}

void check_declared(const std::vector<std::string>& declared, const Statements& statements) {
    for (const std::string& name : declared) {
        if (statements.unknown(name) != 0) {
            throw std::invalid_argument("'" + name +
                                        "' is given as a parameter, but a root solves for it");
        }
        if (const Statement* const statement = statements.find(name)) {
            throw std::invalid_argument(
                "'" + name + "' is given as a parameter, but " +
                (statement->kind == Statement::Kind::Variable
                     ? "it is a variable, whose start goes in x0"
                     : "the equations define it; remove that statement to make it a parameter"));
        }
    }
}

} // namespace

Model parse(std::string_view text, const std::vector<std::string>& declared) {
    Model model;
    model.text = text;
    const Statements statements(model.text);
    check_declared(declared, statements);
    model.variables = statements.variables();
    model.parameters = declared;
    if (model.variables.size() > max_variables) {
        throw std::length_error("the map has " + std::to_string(model.variables.size()) +
                                " variables; the limit is " + std::to_string(max_variables));
    }
    std::vector<NodeId> state;
    state.reserve(model.variables.size());
    for (int row = 0; row < model.dimension(); ++row) {
        state.push_back(model.graph.input(row).id);
    }

    Parser parser(model, statements, state);
    for (const Statement& statement : statements.all()) {
        const NodeId value = parser.read(statement).id;
        if (statement.kind == Statement::Kind::Variable) {
            model.next.push_back(value);
            model.angles.push_back(angle_of(model.graph, value));
        }
    }
    if (model.variables.empty()) {
        throw std::invalid_argument(
            "the equations declare no variable; give each its next value, as in x' = r*x*(1 - x)");
    }
    find_borders(model, [&](NodeId node) { return parser.text_of(node); });
    return model;
}

NodeId parse_expression(const Model& model, std::string_view text, Graph& graph,
                        std::span<const NodeId> state) {
    Model scope;
    scope.text = model.text;
    scope.variables = model.variables;
    scope.parameters = model.parameters;
    scope.graph = std::move(graph);
    const Statements statements(scope.text);
    Parser parser(scope, statements, state);
    // In order, so that a long chain of helpers does not count as nesting.
    for (const Statement& statement : statements.all()) {
        parser.read(statement);
    }
    const NodeId value = parser.read(text).id;
    graph = std::move(scope.graph);
    return value;
}

std::string list_names(const std::vector<std::string>& names) {
    constexpr std::size_t most = 20;
    std::string list;
    for (std::size_t i = 0; i < std::min(most, names.size()); ++i) {
        list += (i == 0 ? "" : ", ") + names[i];
    }
    return names.size() > most ? list + ", ... (" + std::to_string(names.size()) + " in all)"
                               : list;
}

} // namespace iterata::expr
