#include "expr/statements.hpp"

#include <algorithm>

namespace iterata::expr {
namespace {

std::string how_to_step(const Token& name) {
    std::string bare(name.text);
    if (bare.size() > 2 && (bare.ends_with("_n") || bare.ends_with("_t"))) {
        bare.resize(bare.size() - 2);
    } else if (bare.ends_with('_')) {
        bare.pop_back();
    }
    return "steps have no index: write " + bare + "' = ... for the next value, and plain " + bare +
           " for the present one";
}

} // namespace

bool is_keyword(const Token& token) {
    return token.is("if") || token.is("else") || token.is("and") || token.is("or") ||
           token.is("not");
}

bool is_name(std::string_view text) {
    return is_word(text) && !is_keyword({.text = text, .spelling = text});
}

Statements::Statements(std::string_view source) : source_(source), tokens_(tokenize(source)) {
    const Token* const end = tokens_.data() + tokens_.size();
    for (const Token* token = tokens_.data(); token != end; ++token) {
        Statement statement;
        token = read_head(token, statement);
        if (!by_name_.emplace(statement.name->text, statements_.size()).second) {
            fail_at(source_, statement.name->text,
                    "'" + std::string(statement.name->text) + "' is defined twice");
        }
        statements_.push_back(statement);
        while (token->kind != Token::Kind::End) {
            ++token;
        }
    }
    find_unknowns();
}

// They are found ahead, so that a helper can be written in the unknown of a root that uses it.
void Statements::find_unknowns() {
    constexpr std::size_t most = 200;
    std::vector<bool> awaited; // for each open parenthesis, whether an unknown is still to come
    for (std::size_t i = 1; i < tokens_.size(); ++i) {
        if (tokens_[i].is("(")) {
            awaited.push_back(tokens_[i - 1].is("root") && find("root") == nullptr);
        } else if (tokens_[i].is(")")) {
            awaited.pop_back();
        } else if (tokens_[i].is(",") && !awaited.empty() && awaited.back()) {
            awaited.back() = false;
            const Token& name = tokens_[i + 1];
            if (!is_name(name.spelling) || find(name.text) != nullptr || unknowns_.size() == most) {
                fail_at(
                    source_, name.text,
                    "expected a new name for the unknown, as the t in root(cos(t) - x*t, t, 0, 2)");
            }
            if (unknown(name.text) == 0) {
                unknowns_.push_back(name.text);
            }
        }
    }
}

int Statements::unknown(std::string_view name) const {
    const auto found = std::ranges::find(unknowns_, name);
    return found == unknowns_.end() ? 0 : static_cast<int>(found - unknowns_.begin()) + 1;
}

const Token* Statements::read_head(const Token* token, Statement& statement) const {
    const std::string expected = "a statement is x' = ..., name = ... or G(u) = ...";
    if (!is_name(token->spelling)) {
        fail_at(source_, token->text, expected);
    }
    statement.name = token++;
    if (token->is("'")) {
        statement.kind = Statement::Kind::Variable;
        ++token;
    } else if (token->is("(")) {
        statement.kind = Statement::Kind::Function;
        while (token->is("(") || token->is(",")) {
            if (!is_name((++token)->spelling)) {
                fail_at(source_, token->text, "expected the name of an argument");
            }
            if (std::ranges::count(statement.arguments, token->text) != 0) {
                fail_at(source_, token->text, "this argument is named twice");
            }
            statement.arguments.push_back(token++->text);
        }
        if (!token->is(")")) {
            fail_at(source_, token->text, how_to_step(*statement.name));
        }
        ++token;
    }
    if (token->is("[") || token->is("{") || (token->is("+") && token[1].is("1"))) {
        fail_at(source_, token->text, how_to_step(*statement.name));
    }
    if (!token->is("=")) {
        fail_at(source_, token->text, "expected '='; " + expected);
    }
    statement.body = token + 1;
    return statement.body;
}

const Statement* Statements::find(std::string_view name) const {
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : &statements_[found->second];
}

std::vector<std::string> Statements::variables() const {
    std::vector<std::string> names;
    for (const Statement& statement : statements_) {
        if (statement.kind == Statement::Kind::Variable) {
            names.emplace_back(statement.name->text);
        }
    }
    return names;
}

} // namespace iterata::expr
