#pragma once

#include "expr/lexer.hpp"

#include <unordered_map>

namespace iterata::expr {

/// One `head = body` of equation text.
struct Statement {
    enum class Kind : std::uint8_t { Variable, Helper, Function };
    Kind kind = Kind::Helper;
    const Token* name = nullptr;
    std::vector<std::string_view> arguments; // of a function
    const Token* body = nullptr;             // runs to the next End token
};

/// Equation text, split so that a name can be looked up before its statement is read.
class Statements {
  public:
    explicit Statements(std::string_view source);
    Statements(const Statements&) = delete; // statements point into the tokens
    Statements& operator=(const Statements&) = delete;

    [[nodiscard]] const std::vector<Statement>& all() const { return statements_; }
    [[nodiscard]] const Statement* find(std::string_view name) const;
    [[nodiscard]] std::vector<std::string> variables() const;
    [[nodiscard]] const std::vector<Token>& tokens() const { return tokens_; }
    /// The number, from 1, of the name among those that some root(...) solves for; else 0.
    [[nodiscard]] int unknown(std::string_view name) const;

  private:
    const Token* read_head(const Token* token, Statement& statement) const;

    void find_unknowns();

    std::string_view source_;
    std::vector<std::string_view> unknowns_;
    std::vector<Token> tokens_;
    std::vector<Statement> statements_;
    std::unordered_map<std::string_view, std::size_t> by_name_;
};

bool is_keyword(const Token& token);
/// Whether a variable or parameter may be called so.
bool is_name(std::string_view text);

} // namespace iterata::expr
