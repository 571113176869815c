#pragma once

#include "expr/model.hpp"
#include "expr/statements.hpp"

namespace iterata::expr {

/// Recursive descent over Python's grammar of expressions, building the graph as it goes.
/// A helper is read when first used, and a helper function once for each call.
class Parser {
  public:
    /// `state` holds the node of each of the model's variables. New names become parameters.
    Parser(Model& model, const Statements& statements, std::span<const NodeId> state);

    /// The statement's value; a function is read with stand-in arguments, to check it.
    Expr read(const Statement& statement);
    /// A lone expression, which may name nothing new.
    Expr read(std::string_view source);

    /// The comparison, call or remainder whose reading made the node.
    [[nodiscard]] std::string_view text_of(NodeId node) const;

  private:
    struct Place {
        std::string_view source;
        const Token* token = nullptr;
        const Statement* statement = nullptr;
        std::span<const Expr> arguments;
        const Token* first = token; // nothing may precede it
    };
    class Deeper;

    Expr read_at(const Place& place);
    Expr value_of(const Statement& statement, const Token& use);

    Expr conditional();
    Expr disjunction();
    Expr conjunction();
    Expr negation();
    Expr comparison();
    Expr sum();
    Expr product();
    Expr signed_power();
    Expr atom();
    Expr name(const Token& token);
    Expr next_value(const Token& token);
    Expr function_call(const Token& token);
    Expr root(const Token& token, std::span<const Expr> arguments);
    [[nodiscard]] Expr solved(Expr value, const Token& token) const;
    [[nodiscard]] std::optional<Expr> known_name(const Token& token);
    [[noreturn]] void unknown_function(const Token& token);

    const Token& advance();
    bool accept(std::string_view word);
    void expect(std::string_view word);
    [[noreturn]] void unexpected(const std::string& wanted) const;
    [[noreturn]] void fail(const Token& token, const std::string& message) const;
    Expr note(Expr value, const Token* first);

    Model* model_;
    Graph* graph_;
    const Statements* statements_;
    std::unordered_map<std::string, NodeId> inputs_;
    std::unordered_map<const Statement*, NodeId> values_; // no_node while being read
    std::vector<std::string_view> texts_;
    Place place_;
    bool closed_ = false;
    int depth_ = 0;
    std::size_t tokens_read_ = 0;
};

} // namespace iterata::expr
