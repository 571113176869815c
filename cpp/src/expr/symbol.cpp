#include "expr/symbol.hpp"

#include "expr/lexer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

namespace iterata::tracing {
namespace {

/// How tightly a piece of text holds together, loosest first.
enum class Binding : std::uint8_t { Or, And, Not, Comparison, Sum, Product, Sign, Atom };

Binding binding_of(const Term& term) {
    using Entry = std::pair<std::string_view, Binding>;
    constexpr auto operators = std::to_array<Entry>({
        {"or", Binding::Or},
        {"and", Binding::And},
        {"not", Binding::Not},
        {"<", Binding::Comparison},
        {"<=", Binding::Comparison},
        {">", Binding::Comparison},
        {">=", Binding::Comparison},
        {"==", Binding::Comparison},
        {"!=", Binding::Comparison},
        {"+", Binding::Sum},
        {"-", Binding::Sum},
        {"*", Binding::Product},
        {"/", Binding::Product},
    });
    const auto* const found = std::ranges::find(operators, term.text, &Entry::first);
    if (found == operators.end()) {
        return Binding::Atom;
    }
    return found->second == Binding::Sum && term.operands.size() == 1 ? Binding::Sign
                                                                      : found->second;
}

/// Writes each term once. One that is used twice, or is deep, becomes a helper.
class Writer {
  public:
    Writer(std::span<const Symbol> roots, const std::string& prefix) : prefix_(&prefix) {
        for (const Term* const term : operands_first(roots)) {
            write(*term);
        }
    }

    [[nodiscard]] const std::string& helpers() const { return helpers_; }
    [[nodiscard]] const std::string& text_of(const Symbol& root) const {
        return pieces_.at(&root.term()).text;
    }

  private:
    static constexpr int deepest = 24;

    struct Piece {
        int uses = 0;
        int depth = 0;
        Binding binding = Binding::Atom;
        std::string text;
    };

    // A loop in the traced function makes chains far too long for recursion.
    std::vector<const Term*> operands_first(std::span<const Symbol> roots) {
        std::vector<const Term*> order;
        std::vector<std::pair<const Term*, std::size_t>> path;
        const auto visit = [&](const Symbol& symbol) {
            if (pieces_[&symbol.term()].uses++ == 0) {
                path.emplace_back(&symbol.term(), 0);
            }
        };
        for (const Symbol& root : roots) {
            for (visit(root); !path.empty();) {
                if (auto& [term, visited] = path.back(); visited < term->operands.size()) {
                    visit(term->operands[visited++]);
                } else {
                    order.push_back(term);
                    path.pop_back();
                }
            }
        }
        return order;
    }

    [[nodiscard]] std::string operand(const Symbol& symbol, Binding outer, bool may_tie) const {
        const Piece& piece = pieces_.at(&symbol.term());
        const bool bare = piece.binding > outer || (may_tie && piece.binding == outer);
        return bare ? piece.text : "(" + piece.text + ")";
    }

    [[nodiscard]] std::string formula(const Term& term, Binding binding) const {
        const std::vector<Symbol>& operands = term.operands;
        if (binding == Binding::Atom) {
            std::string text = term.text;
            for (const Symbol& argument : operands) {
                text += (&argument == operands.data() ? "(" : ", ") + text_of(argument);
            }
            return operands.empty() ? text : text + ")";
        }
        if (operands.size() == 1) {
            return term.text + (binding == Binding::Not ? " " : "") +
                   operand(operands[0], binding, false);
        }
        const char* const space = binding == Binding::Product ? "" : " ";
        return operand(operands[0], binding, binding != Binding::Comparison) + space + term.text +
               space + operand(operands[1], binding, false);
    }

    void write(const Term& term) {
        Piece& piece = pieces_.at(&term);
        piece.binding = binding_of(term);
        piece.text = formula(term, piece.binding);
        for (const Symbol& operand : term.operands) {
            piece.depth = std::max(piece.depth, 1 + pieces_.at(&operand.term()).depth);
        }
        if (piece.depth >= (piece.uses > 1 ? 1 : deepest)) {
            const std::string name = *prefix_ + std::to_string(++count_);
            helpers_.append(name).append(" = ").append(piece.text).append("\n");
            piece = {.uses = piece.uses, .text = name};
        }
    }

    const std::string* prefix_;
    std::unordered_map<const Term*, Piece> pieces_;
    std::string helpers_;
    int count_ = 0;
};

} // namespace

Term::Term(std::string text, std::vector<Symbol> operands)
    : text(std::move(text)), operands(std::move(operands)) {}

// Takes over the operands of terms that are about to go, so that a long chain is no deep recursion.
Term::~Term() { // NOLINT(bugprone-exception-escape): only memory can run out
    while (!operands.empty()) {
        const Symbol last = std::move(operands.back());
        operands.pop_back();
        if (last.term_.use_count() == 1) {
            std::ranges::move(last.term_->operands, std::back_inserter(operands));
            last.term_->operands.clear();
        }
    }
}

Symbol::Symbol(double value) : Symbol(expr::literal(value), {}) {}

Symbol::Symbol(std::string_view operation, std::initializer_list<Symbol> operands)
    : term_(std::make_shared<Term>(std::string(operation), operands)) {}

double mod(double dividend, double divisor) {
    const double remainder = std::fmod(dividend, divisor);
    if (remainder == 0) {
        return std::copysign(0.0, divisor);
    }
    return (remainder < 0) == (divisor < 0) ? remainder : remainder + divisor;
}

std::string write_equations(std::span<const std::string> variables, std::span<const Symbol> next,
                            const std::string& prefix) {
    const Writer writer(next, prefix);
    std::string text = writer.helpers();
    for (std::size_t i = 0; i < variables.size(); ++i) {
        text += (i == 0 ? "" : "\n") + variables[i] + "' = " + writer.text_of(next[i]);
    }
    return text;
}

} // namespace iterata::tracing
