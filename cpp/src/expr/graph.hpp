#pragma once

#include "expr/op.hpp"

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace iterata::expr {

using NodeId = std::int32_t;
inline constexpr NodeId no_node = -1;
inline constexpr std::size_t max_nodes = 2'000'000;

inline constexpr std::uint8_t several_unknowns = 255;

struct Node {
    Op op = Op::Constant;
    bool varies = false;      // from step to step: false for constants and parameters
    std::uint8_t unknown = 0; // the one that it depends on, counted from 1, or `several_unknowns`
    std::array<NodeId, 3> args{no_node, no_node, no_node};
    double value = 0; // a constant's value, or the index of an input or an opaque output

    [[nodiscard]] std::span<const NodeId> operands() const {
        return {args.data(), static_cast<std::size_t>(arity(op))};
    }
    [[nodiscard]] int index() const { return static_cast<int>(value); }
};

class Graph;

/// A node together with its graph, so that formulas can be written as formulas.
struct Expr {
    Graph* graph = nullptr;
    NodeId id = no_node;

    [[nodiscard]] Node node() const;
    [[nodiscard]] std::optional<double> constant() const;
    [[nodiscard]] Expr number(double value) const;
};

/// Nodes in evaluation order. Equal nodes are stored once, and nothing is reassociated.
class Graph {
  public:
    Expr constant(double value);
    Expr input(int row, bool varies = true);
    Expr opaque(int output);
    Expr unknown(int number);
    Expr apply(Op op, NodeId a, NodeId b = no_node, NodeId c = no_node);

    Expr at(NodeId id) { return {this, id}; }
    const Node& operator[](NodeId id) const { return nodes_[id]; }
    [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }

    /// For each node, whether any of the roots is computed from it.
    [[nodiscard]] std::vector<bool> needed_by(std::span<const NodeId> roots) const;

    /// The nodes, in order, through which `body` depends on its unknown.
    [[nodiscard]] std::vector<NodeId> path_to_unknown(NodeId body) const;
    /// `body`, rebuilt in `target`. `outside` gives each node there that is not on that path, and
    /// the unknown itself.
    Expr rebuild(NodeId body, Graph& target, const std::function<NodeId(NodeId)>& outside) const;

  private:
    Expr intern(const Node& node);
    NodeId& bucket_of(const Node& node);

    std::vector<Node> nodes_;
    std::vector<NodeId> buckets_; // open addressing, so that copying a graph is two block copies
};

inline Node Expr::node() const { return (*graph)[id]; }
inline Expr Expr::number(double value) const { return graph->constant(value); }
inline std::optional<double> Expr::constant() const {
    const Node own = node();
    return own.op == Op::Constant ? std::optional(own.value) : std::nullopt;
}

inline Expr call(Op op, Expr a) { return a.graph->apply(op, a.id); }
inline Expr call(Op op, Expr a, Expr b) { return a.graph->apply(op, a.id, b.id); }
inline Expr select(Expr condition, Expr yes, Expr no) {
    return yes.graph->apply(Op::Select, condition.id, yes.id, no.id);
}

inline Expr operator+(Expr a, Expr b) { return call(Op::Add, a, b); }
inline Expr operator-(Expr a, Expr b) { return call(Op::Subtract, a, b); }
inline Expr operator*(Expr a, Expr b) { return call(Op::Multiply, a, b); }
inline Expr operator/(Expr a, Expr b) { return call(Op::Divide, a, b); }
inline Expr operator<(Expr a, Expr b) { return call(Op::Less, a, b); }
inline Expr operator<=(Expr a, Expr b) { return call(Op::LessEqual, a, b); }
inline Expr operator-(Expr a) { return call(Op::Negate, a); }
inline Expr operator+(Expr a, double b) { return a + a.number(b); }
inline Expr operator-(double a, Expr b) { return b.number(a) - b; }
inline Expr operator*(double a, Expr b) { return b.number(a) * b; }
inline Expr operator/(double a, Expr b) { return b.number(a) / b; }
inline Expr operator<(Expr a, double b) { return a < a.number(b); }
inline Expr operator<=(Expr a, double b) { return a <= a.number(b); }
inline Expr equal(Expr a, double b) { return call(Op::Equal, a, a.number(b)); }
inline Expr abs(Expr a) { return call(Op::Abs, a); }
inline Expr sqrt(Expr a) { return call(Op::Sqrt, a); }
inline Expr floor(Expr a) { return call(Op::Floor, a); }
inline Expr min(Expr a, Expr b) { return call(Op::Min, a, b); }
inline Expr max(Expr a, Expr b) { return call(Op::Max, a, b); }

/// `base` to the `exponent`; a small constant whole exponent gives repeated multiplication.
Expr power(Expr base, Expr exponent);

} // namespace iterata::expr
