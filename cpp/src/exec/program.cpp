#include "exec/program.hpp"

#include "exec/holding.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace iterata::exec {
namespace {

using expr::no_node;
using expr::Node;
using expr::NodeId;
using expr::Op;

constexpr int unplaced = std::numeric_limits<int>::min();
constexpr NodeId until_the_end = std::numeric_limits<NodeId>::max();

std::vector<NodeId> values_of(std::span<const Loop::Assignment> assignments) {
    std::vector<NodeId> values(assignments.size());
    std::ranges::transform(assignments, values.begin(), &Loop::Assignment::value);
    return values;
}

/// Gives each node a row, reusing scratch rows as soon as their values are dead.
class Lowering {
  public:
    explicit Lowering(Loop loop) : loop_(std::move(loop)), graph_(loop_.graph) {
        for (const auto* assignments : {&loop_.step, &loop_.block_end}) {
            for (const auto& assignment : *assignments) {
                program_.carried.push_back(assignment.row);
            }
        }
        std::ranges::sort(program_.carried);
        program_.carried.erase(std::unique(program_.carried.begin(), program_.carried.end()),
                               program_.carried.end());
        program_.recorded = static_cast<int>(loop_.record.size());
        find_changing_nodes();
    }

    Program run() && {
        std::vector<NodeId> step_roots = values_of(loop_.step);
        step_roots.insert(step_roots.end(), loop_.record.begin(), loop_.record.end());
        std::vector<NodeId> roots = values_of(loop_.block_end);
        roots.insert(roots.end(), step_roots.begin(), step_roots.end());

        lower_setup(needed_by(roots));
        lower_section(program_.step, needed_by(step_roots), loop_.step, loop_.record);
        lower_section(program_.block_end, needed_by(values_of(loop_.block_end)), loop_.block_end,
                      {});
        mark_held_values(program_);
        return std::move(program_);
    }

  private:
    void find_changing_nodes() {
        changes_.resize(graph_.size());
        for (NodeId id = 0; id < graph_.size(); ++id) {
            const Node& node = graph_[id];
            changes_[id] = node.op == Op::Opaque ||
                           (node.op == Op::Input &&
                            std::ranges::binary_search(program_.carried, node.index())) ||
                           std::ranges::any_of(node.operands(),
                                               [&](NodeId operand) { return changes_[operand]; });
            if (node.op == Op::Sin || node.op == Op::Cos) {
                auto& pair = waves_.try_emplace(node.args[0], no_node, no_node).first->second;
                (node.op == Op::Sin ? pair.first : pair.second) = id;
            }
        }
        rows_.assign(graph_.size(), unplaced);
    }

    int new_scratch(int count = 1) { return -(program_.scratch += count); }

    int take_scratch() {
        if (free_.empty()) {
            return new_scratch();
        }
        const int row = free_.back();
        free_.pop_back();
        return row;
    }

    void lower_setup(const std::vector<bool>& needed) {
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (graph_[id].op == Op::Input) {
                rows_[id] = graph_[id].index();
            } else if (needed[id] && !changes_[id] && rows_[id] == unplaced) {
                emit(program_.setup, id, new_scratch(), needed);
            }
        }
    }

    void lower_section(std::vector<Instruction>& code, const std::vector<bool>& needed,
                       std::span<const Loop::Assignment> assignments,
                       std::span<const NodeId> record) {
        find_last_uses(needed, assignments);
        std::unordered_multimap<NodeId, int> recorded_as;
        for (int column = 0; column < std::ssize(record); ++column) {
            recorded_as.emplace(record[column], column);
        }
        std::unordered_map<NodeId, int> destinations;
        for (const auto& assignment : assignments) {
            destinations.emplace(assignment.value, assignment.row);
        }
        place_opaque_outputs(code, needed);

        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (!needed[id]) {
                continue;
            }
            if (changes_[id] && rows_[id] == unplaced) {
                // Straight into the row that it is meant for, if nothing reads that any more.
                const auto meant = destinations.find(id);
                const bool direct = meant != destinations.end() && last_read_[meant->second] <= id;
                emit(code, id, direct ? meant->second : take_scratch(), needed);
            }
            for (auto [entry, end] = recorded_as.equal_range(id); entry != end; ++entry) {
                code.push_back({.op = Op::Record, .out = entry->second, .a = rows_[id]});
            }
            release_dead(id);
        }
        assign(code, assignments);
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (changes_[id] && graph_[id].op != Op::Input) {
                rows_[id] = unplaced;
            }
        }
    }

    void find_last_uses(const std::vector<bool>& needed,
                        std::span<const Loop::Assignment> assignments) {
        last_use_.assign(graph_.size(), no_node);
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (needed[id]) {
                last_use_[id] = id;
                for (const NodeId operand : sources_of(id)) {
                    last_use_[operand] = id;
                }
            }
        }
        for (const auto& assignment : assignments) {
            last_use_[assignment.value] = until_the_end;
        }
        last_read_.clear();
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (needed[id] && graph_[id].op == Op::Input) {
                last_read_[graph_[id].index()] = last_use_[id];
            }
        }
    }

    void place_opaque_outputs(std::vector<Instruction>& code, const std::vector<bool>& needed) {
        std::array<int, 3> first_rows{unplaced, unplaced, unplaced};
        for (NodeId id = 0; id < graph_.size(); ++id) {
            if (!needed[id] || graph_[id].op != Op::Opaque) {
                continue;
            }
            int part = 0;
            int index = graph_[id].index();
            for (; index >= loop_.opaque_counts[part]; ++part) {
                index -= loop_.opaque_counts[part];
            }
            if (first_rows[part] == unplaced) {
                first_rows[part] = new_scratch(loop_.opaque_counts[part]);
                code.push_back({Op::Call, first_rows[part], part, loop_.opaque_counts[part]});
            }
            rows_[id] = first_rows[part] + index;
        }
    }

    /// What a node reads. A root reads its ends, and whatever its equation takes from outside.
    [[nodiscard]] std::vector<NodeId> sources_of(NodeId id) const {
        const Node& node = graph_[id];
        if (node.op != Op::Root) {
            return {node.operands().begin(), node.operands().end()};
        }
        std::vector sources{node.args[1], node.args[2]};
        for (const NodeId inner : graph_.path_to_unknown(node.args[0])) {
            std::ranges::copy_if(graph_[inner].operands(), std::back_inserter(sources),
                                 [&](NodeId operand) { return graph_[operand].unknown == 0; });
        }
        std::sort(sources.begin() + 2, sources.end());
        sources.erase(std::unique(sources.begin() + 2, sources.end()), sources.end());
        return sources;
    }

    void emit_root(std::vector<Instruction>& code, NodeId id) {
        const std::vector<NodeId> sources = sources_of(id);
        Equation equation{.graph = {}, .arguments = static_cast<int>(sources.size())};
        const int first = new_scratch(equation.arguments);
        for (int i = 0; i < equation.arguments; ++i) {
            code.push_back({Op::Copy, first + i, rows_[sources[i]]});
        }
        const auto input = [&](NodeId outer) {
            const auto place =
                std::find(sources.begin() + 2, sources.end(), outer) - sources.begin();
            return equation.graph.input(static_cast<int>(place), place == equation.arguments).id;
        };
        equation.body = graph_.rebuild(graph_[id].args[0], equation.graph, input).id;
        code.push_back({Op::Root, rows_[id], first, static_cast<int>(program_.equations.size())});
        program_.equations.push_back(std::move(equation));
    }

    /// The nodes that the roots are computed from, less those that only a root's solver evaluates.
    [[nodiscard]] std::vector<bool> needed_by(std::span<const NodeId> roots) const {
        std::vector<bool> needed = graph_.needed_by(roots);
        for (NodeId id = 0; id < graph_.size(); ++id) {
            needed[id] = needed[id] && graph_[id].unknown == 0;
        }
        return needed;
    }

    void release_dead(NodeId id) {
        const auto release = [&](NodeId node) {
            if (last_use_[node] == id && changes_[node] && rows_[node] < 0) {
                free_.push_back(rows_[node]);
                last_use_[node] = no_node;
            }
        };
        std::ranges::for_each(sources_of(id), release);
        release(id);
    }

    void emit(std::vector<Instruction>& code, NodeId id, int out, const std::vector<bool>& needed) {
        const Node& node = graph_[id];
        const auto row = [&](int i) { return i < expr::arity(node.op) ? rows_[node.args[i]] : 0; };
        rows_[id] = out;
        if (node.op == Op::Constant) {
            code.push_back({Op::Constant, out, static_cast<int>(program_.constants.size())});
            program_.constants.push_back(node.value);
        } else if (node.op == Op::Root) {
            emit_root(code, id);
        } else if (node.op == Op::Sin || node.op == Op::Cos) {
            const auto [sine, cosine] = waves_.at(node.args[0]);
            const NodeId partner = node.op == Op::Sin ? cosine : sine;
            const int other = take_scratch();
            if (partner != no_node && needed[partner]) {
                rows_[partner] = other;
            } else if (changes_[id]) {
                free_.push_back(other);
            }
            code.push_back({.op = Op::Sin,
                            .out = node.op == Op::Sin ? out : other,
                            .a = row(0),
                            .c = node.op == Op::Sin ? other : out});
        } else if (node.op == Op::Mod && graph_.at(node.args[1]).constant() == 1) {
            const int whole = changes_[id] ? take_scratch() : new_scratch();
            code.push_back({Op::Floor, whole, row(0)});
            code.push_back({Op::Subtract, out, row(0), whole});
            if (changes_[id]) {
                free_.push_back(whole);
            }
        } else {
            code.push_back({node.op, out, row(0), row(1), row(2)});
        }
    }

    void assign(std::vector<Instruction>& code, std::span<const Loop::Assignment> assignments) {
        std::vector<Instruction> moves;
        for (const auto& [row, value] : assignments) {
            int source = rows_[value];
            if (source != row && changes_[value] && graph_[value].op == Op::Input) {
                code.push_back({Op::Copy, take_scratch(), source}); // it may be overwritten first
                source = code.back().out;
            }
            if (source != row) {
                moves.push_back({Op::Copy, row, source});
            }
        }
        code.insert(code.end(), moves.begin(), moves.end());
    }

    Loop loop_;
    expr::Graph& graph_;
    Program program_;
    std::vector<bool> changes_;
    std::vector<int> rows_;
    std::vector<int> free_;
    std::vector<NodeId> last_use_;
    std::unordered_map<int, NodeId> last_read_;                   // of each input row
    std::unordered_map<NodeId, std::pair<NodeId, NodeId>> waves_; // an angle's sine and cosine
};

} // namespace

Program lower(Loop loop) { return Lowering(std::move(loop)).run(); }

} // namespace iterata::exec
