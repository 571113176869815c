#include "expr/borders.hpp"

#include <limits>
#include <unordered_map>

namespace iterata::expr {
namespace {

/// The border between a < b and the rest, seen from the side that varies, so that left is where
/// that is smaller.
Border between(Expr a, Expr b, Expr less) {
    if (a.node().varies) {
        return {.text = {}, .piece = equal(less, 0).id, .level = (a - b).id};
    }
    return {.text = {}, .piece = less.id, .level = (b - a).id};
}

Border stepped(Expr level, Expr piece) {
    return {.text = {}, .piece = piece.id, .level = level.id, .stepped = true};
}

/// The node's border; one with no piece if it has none.
Border border_of(Expr node) {
    const Expr a = node.graph->at(node.node().args[0]);
    const Expr b = node.graph->at(node.node().args[1]);
    switch (node.node().op) {
    case Op::Less:
    case Op::LessEqual: return between(a, b, node);
    case Op::Abs: return between(a, a.number(0), a < 0);
    case Op::Min: return a.node().varies ? between(a, b, equal(b < a, 0)) : between(b, a, b < a);
    case Op::Max: return between(a, b, a < b);
    case Op::Floor: return stepped(a, node);
    case Op::Round: return stepped(a + 0.5, node);
    case Op::Mod: return stepped(a / b, call(Op::Round, (a - node) / b));
    default: return {};
    }
}

/// When each operand of a node affects its value; empty for always.
std::array<std::optional<Expr>, 3> conditions_of(Graph& graph, const Node& node) {
    const Expr a = graph.at(node.args[0]);
    const Expr b = graph.at(node.args[1]);
    switch (node.op) {
    case Op::Select: return {std::nullopt, equal(equal(a, 0), 0), equal(a, 0)};
    case Op::Min: return {equal(b < a, 0), b < a};
    case Op::Max: return {equal(a < b, 0), a < b};
    case Op::And: return {b, a};
    case Op::Or: return {equal(b, 0), equal(a, 0)};
    default: return {};
    }
}

/// For each node, whether it affects the next state: a node of the graph, or no_node for never.
std::vector<NodeId> find_uses(const Model& model, Graph& graph) {
    const Expr always = graph.constant(1);
    std::vector<NodeId> used(model.graph.size(), no_node);
    for (const NodeId output : model.next) {
        used[output] = always.id;
    }
    for (NodeId id = model.graph.size() - 1; id >= 0; --id) {
        const Node node = graph[id];
        if (used[id] == no_node || !node.varies) {
            continue;
        }
        const auto conditions =
            node.unknown == 0 ? conditions_of(graph, node) : decltype(conditions_of(graph, node)){};
        for (int i = 0; i < arity(node.op); ++i) {
            Expr use = graph.at(used[id]);
            if (const auto& condition = conditions[i]) {
                use = use.id == always.id ? *condition : call(Op::And, use, *condition);
            }
            NodeId& total = used[node.args[i]];
            if (total == no_node || use.id == always.id) {
                total = use.id;
            } else if (total != always.id) {
                total = call(Op::Or, graph.at(total), use).id;
            }
        }
    }
    return used;
}

} // namespace

void find_borders(Model& model, const std::function<std::string_view(NodeId)>& text_of) {
    constexpr std::size_t longest_text = 200;
    std::unordered_map<NodeId, int> wrapped;
    for (int i = 0; i < model.dimension(); ++i) {
        wrapped.emplace(model.angles[i].wrap, i);
    }
    const std::vector<bool> needed = model.graph.needed_by(model.next);
    std::unordered_map<NodeId, std::size_t> by_piece;
    for (NodeId id = 0; id < std::ssize(needed); ++id) {
        if (!needed[id] || !model.graph[id].varies || model.graph[id].unknown != 0) {
            continue;
        }
        Border border = border_of(model.graph.at(id));
        if (border.piece == no_node) {
            continue;
        }
        const auto [place, is_new] = by_piece.emplace(border.piece, model.borders.size());
        if (is_new) {
            const std::string_view text = text_of(id);
            border.text =
                text.size() <= longest_text ? text : "border " + std::to_string(by_piece.size());
            border.wraps = wrapped.contains(id) ? wrapped[id] : -1;
            model.borders.push_back(border);
        }
        model.borders[place->second].origins.push_back(id);
    }
}

std::vector<NodeId> active_pieces(const Model& model, Graph& graph) {
    const std::vector<NodeId> used = find_uses(model, graph);
    const Expr idle = graph.constant(std::numeric_limits<double>::quiet_NaN());
    std::vector<NodeId> pieces;
    for (const Border& border : model.borders) {
        Expr piece = border.origins.empty() ? graph.at(border.piece) : idle;
        for (const NodeId origin : border.origins) {
            piece = select(graph.at(used[origin]), graph.at(border.piece), piece);
        }
        pieces.push_back(piece.id);
    }
    return pieces;
}

} // namespace iterata::expr
