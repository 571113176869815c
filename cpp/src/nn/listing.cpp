#include "nn/listing.hpp"

#include "expr/derivative.hpp"

namespace iterata::models {
namespace {

using expr::NodeId;
using expr::Op;

// In the order of Op.
constexpr auto names = std::to_array<std::string_view>(
    {"constant",   "input", "unknown",   "opaque", "add",   "subtract", "multiply", "divide",
     "negate",     "abs",   "sqrt",      "floor",  "round", "min",      "max",      "less",
     "less_equal", "equal", "not_equal", "and",    "or",    "select",   "root",     "exponent",
     "unscale",    "copy",  "record",    "call",   "mod",   "pow",      "atan2",    "sin",
     "cos",        "exp",   "expm1",     "log",    "log1p", "log2",     "log10",    "cbrt",
     "asin",       "acos",  "atan",      "sinh",   "cosh",  "tanh",     "asinh",    "acosh",
     "atanh",      "erf"});
static_assert(names.size() == expr::op_count);

} // namespace

Listing list_graph(const expr::Model& model) {
    expr::Graph graph = model.graph;
    Listing listing{.nodes = {}, .next = model.next, .periods = {}};
    for (const expr::Angle& angle : model.angles) {
        listing.periods.push_back(angle.period);
    }
    for (NodeId id = 0; id < graph.size(); ++id) {
        const expr::Node node = graph[id]; // a copy, since slopes make the graph grow
        std::vector<NodeId> operands(node.operands().begin(), node.operands().end());
        if (node.op == Op::Root) {
            operands.push_back(expr::slope_by(graph.at(node.args[0]), expr::the_unknown).id);
        }
        listing.nodes.push_back({names.at(static_cast<std::size_t>(node.op)), std::move(operands),
                                 node.value, node.varies, node.unknown != 0});
    }
    return listing;
}

} // namespace iterata::models
