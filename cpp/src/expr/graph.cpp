#include "expr/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>

namespace iterata::expr {
namespace {

std::uint64_t bits(double value) { return std::bit_cast<std::uint64_t>(value); }

bool same(const Node& a, const Node& b) {
    return a.op == b.op && a.args == b.args && bits(a.value) == bits(b.value);
}

std::uint64_t hash(const Node& node) {
    auto mixed = static_cast<std::uint64_t>(node.op);
    const auto mix = [&](std::uint64_t word) {
        mixed = (mixed ^ word ^ (word >> 32U)) * 0x9E3779B97F4A7C15ULL;
        mixed ^= mixed >> 29U;
    };
    mix(bits(node.value));
    for (const NodeId argument : node.args) {
        mix(static_cast<std::uint32_t>(argument));
    }
    return mixed;
}

std::optional<double> fold(Op op, double a, double b) {
    switch (op) {
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Negate: return -a;
    default: return std::nullopt;
    }
}

} // namespace

Expr Graph::constant(double value) { return intern({.op = Op::Constant, .value = value}); }

Expr Graph::input(int row, bool varies) {
    return intern({.op = Op::Input, .varies = varies, .value = static_cast<double>(row)});
}

Expr Graph::opaque(int output) {
    return intern({.op = Op::Opaque, .varies = true, .value = static_cast<double>(output)});
}

Expr Graph::unknown(int number) {
    return intern(
        {.op = Op::Unknown, .unknown = static_cast<std::uint8_t>(number), .value = 1.0 * number});
}

Expr Graph::apply(Op op, NodeId a, NodeId b, NodeId c) {
    if (op == Op::Select && b == c) {
        return at(b);
    }
    Node node{.op = op, .args = {a, b, c}};
    bool all_constant = true;
    for (const NodeId operand : node.operands()) {
        node.varies = node.varies || nodes_[operand].varies;
        if (const std::uint8_t unknown = nodes_[operand].unknown; unknown != 0 && op != Op::Root) {
            node.unknown =
                node.unknown == 0 || node.unknown == unknown ? unknown : several_unknowns;
        }
        all_constant = all_constant && nodes_[operand].op == Op::Constant;
    }
    if (all_constant) {
        if (const auto value = fold(op, nodes_[a].value, b == no_node ? 0 : nodes_[b].value)) {
            return constant(*value);
        }
    }
    return intern(node);
}

NodeId& Graph::bucket_of(const Node& node) {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t place = hash(node) & mask;
    while (buckets_[place] != no_node && !same(nodes_[buckets_[place]], node)) {
        place = (place + 1) & mask;
    }
    return buckets_[place];
}

Expr Graph::intern(const Node& node) {
    if (2 * nodes_.size() >= buckets_.size()) {
        buckets_.assign(std::max<std::size_t>(64, 2 * buckets_.size()), no_node);
        for (NodeId id = 0; id < size(); ++id) {
            bucket_of(nodes_[id]) = id;
        }
    }
    NodeId& bucket = bucket_of(node);
    if (bucket == no_node) {
        if (nodes_.size() == max_nodes) {
            throw std::length_error("the map and its derivatives need more than the limit of " +
                                    std::to_string(max_nodes) + " operations");
        }
        bucket = size();
        nodes_.push_back(node);
    }
    return at(bucket);
}

std::vector<bool> Graph::needed_by(std::span<const NodeId> roots) const {
    std::vector<bool> needed(nodes_.size());
    for (const NodeId root : roots) {
        needed[root] = true;
    }
    for (NodeId id = size() - 1; id >= 0; --id) {
        if (needed[id]) {
            for (const NodeId operand : nodes_[id].operands()) {
                needed[operand] = true;
            }
        }
    }
    return needed;
}

std::vector<NodeId> Graph::path_to_unknown(NodeId body) const {
    std::set<NodeId> found;
    for (std::vector pending{body}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        if (nodes_[id].unknown != 0 && found.insert(id).second) {
            std::ranges::copy(nodes_[id].operands(), std::back_inserter(pending));
        }
    }
    return {found.begin(), found.end()};
}

Expr Graph::rebuild(NodeId body, Graph& target,
                    const std::function<NodeId(NodeId)>& outside) const {
    std::unordered_map<NodeId, NodeId> images;
    const auto image = [&](NodeId id) { return images.contains(id) ? images[id] : outside(id); };
    for (const NodeId id : path_to_unknown(body)) {
        Node node = nodes_[id]; // a copy, since the target may be this graph
        if (node.op != Op::Unknown) {
            std::ranges::transform(node.operands(), node.args.begin(), image);
            images[id] = target.apply(node.op, node.args[0], node.args[1], node.args[2]).id;
        }
    }
    return target.at(image(body));
}

Expr power(Expr base, Expr exponent) {
    constexpr double most_factors = 32;
    const auto known = exponent.constant();
    if (known == 0.5) {
        return sqrt(base);
    }
    if (!known || *known != std::floor(*known) || std::abs(*known) > most_factors) {
        return call(Op::Pow, base, exponent);
    }
    if (*known == 0) {
        return base.number(1);
    }
    Expr product = base;
    for (int factors = 1; factors < std::abs(*known); ++factors) {
        product = product * base;
    }
    return *known < 0 ? 1 / product : product;
}

} // namespace iterata::expr
