#include "expr/model.hpp"

#include "expr/parser.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_set>

namespace iterata::expr {
namespace {

/// The period of a state equation that is a `mod`, shifted or not.
NodeId period_of(const Graph& graph, NodeId equation) {
    Node node = graph[equation];
    if ((node.op == Op::Add || node.op == Op::Subtract) && !graph[node.args[1]].varies) {
        node = graph[node.args[0]];
    } else if (node.op == Op::Add && !graph[node.args[0]].varies) {
        node = graph[node.args[1]];
    }
    return node.op == Op::Mod && !graph[node.args[1]].varies ? node.args[1] : no_node;
}

/// What stays constant on each side of the node's border; no_node if it has none.
NodeId piece_of(Graph& graph, NodeId id) {
    const Node node = graph[id];
    const Expr a = graph.at(node.args[0]);
    const Expr b = graph.at(node.args[1]);
    switch (node.op) {
    case Op::Less:
    case Op::LessEqual:
    case Op::Floor:
    case Op::Round: return id;
    case Op::Abs: return (a < 0).id;
    case Op::Min: return (b < a).id;
    case Op::Max: return (a < b).id;
    case Op::Mod: return floor(a / b).id;
    default: return no_node;
    }
}

void find_borders(Model& model, const Parser& parser) {
    constexpr std::size_t longest_text = 200;
    const std::vector<bool> needed = model.graph.needed_by(model.next);
    std::unordered_set<NodeId> seen;
    for (NodeId id = 0; id < std::ssize(needed); ++id) {
        const NodeId piece =
            needed[id] && model.graph[id].varies ? piece_of(model.graph, id) : no_node;
        if (piece != no_node && seen.insert(piece).second) {
            const std::string_view text = parser.text_of(id);
            model.borders.push_back({.text = text.size() <= longest_text
                                                 ? std::string(text)
                                                 : "border " + std::to_string(seen.size()),
                                     .piece = piece});
        }
    }
}

void check_declared(const std::vector<std::string>& declared, const Statements& statements) {
    for (const std::string& name : declared) {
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
            model.periods.push_back(period_of(model.graph, value));
        }
    }
    if (model.variables.empty()) {
        throw std::invalid_argument(
            "the equations declare no variable; give each its next value, as in x' = r*x*(1 - x)");
    }
    find_borders(model, parser);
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
