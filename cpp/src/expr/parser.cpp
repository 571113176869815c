#include "expr/parser.hpp"

#include "expr/functions.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

namespace iterata::expr {
namespace {

constexpr int max_depth = 250;
constexpr std::size_t max_tokens_read = 8'000'000;

Expr truth(Expr value) {
    return is_boolean(value.node().op) ? value : call(Op::NotEqual, value, value.number(0));
}

Expr compare(const Token& symbol, Expr left, Expr right) {
    if (symbol.is("<") || symbol.is("<=")) {
        return symbol.is("<") ? left < right : left <= right;
    }
    if (symbol.is(">") || symbol.is(">=")) {
        return symbol.is(">") ? right < left : right <= left;
    }
    return call(symbol.is("==") ? Op::Equal : Op::NotEqual, left, right);
}

bool is_comparison(const Token& token) {
    return token.is("<") || token.is("<=") || token.is(">") || token.is(">=") || token.is("==") ||
           token.is("!=");
}

} // namespace

/// Bounds the recursion, so that no text can overflow the stack.
class Parser::Deeper {
  public:
    explicit Deeper(Parser& parser) : depth_(&parser.depth_) {
        if (*depth_ == max_depth) {
            parser.fail(*parser.place_.token, "nested more than the limit of " +
                                                  std::to_string(max_depth) +
                                                  " deep; name the inner parts first, as helpers");
        }
        ++*depth_;
    }
    Deeper(const Deeper&) = delete;
    Deeper& operator=(const Deeper&) = delete;
    ~Deeper() { --*depth_; }

  private:
    int* depth_;
};

Parser::Parser(Model& model, const Statements& statements, std::span<const NodeId> state)
    : model_(&model), graph_(&model.graph), statements_(&statements),
      place_{model.text, nullptr, nullptr, {}} {
    int row = 0;
    for (const std::string& variable : model.variables) {
        inputs_.emplace(variable, state[row++]);
    }
    for (const std::string& parameter : model.parameters) {
        inputs_.emplace(parameter, graph_->input(row++, false).id);
    }
}

Expr Parser::read(const Statement& statement) {
    if (statement.kind != Statement::Kind::Function) {
        const Expr value = value_of(statement, *statement.name);
        return statement.kind == Statement::Kind::Variable ? solved(value, *statement.name) : value;
    }
    const std::vector<Expr> stand_ins(statement.arguments.size(), graph_->constant(1));
    return read_at({model_->text, statement.body, &statement, stand_ins});
}

Expr Parser::read(std::string_view source) {
    closed_ = true;
    std::vector<Token> tokens = tokenize(source);
    const auto ends = std::ranges::count(tokens, Token::Kind::End, &Token::kind);
    if (ends != 1) {
        fail_at(source, source, "expected one expression");
    }
    tokens.insert(tokens.begin(), Token{}); // errors look back, as far as a statement's head
    const Expr value = read_at({source, &tokens[1], nullptr, {}});
    place_.source = source;
    return solved(value, tokens[1]);
}

Expr Parser::read_at(const Place& place) {
    const Place outer = std::exchange(place_, place);
    const Expr value = conditional();
    if (place_.token->kind != Token::Kind::End) {
        unexpected("an operator or the end of the statement");
    }
    place_ = outer;
    return value;
}

Expr Parser::value_of(const Statement& statement, const Token& use) {
    const auto [entry, is_new] = values_.emplace(&statement, no_node);
    NodeId& value = entry->second;
    if (is_new) {
        value = read_at({model_->text, statement.body, &statement, {}}).id;
    } else if (value == no_node) {
        const std::string name(use.text);
        fail(use, statement.kind == Statement::Kind::Variable
                      ? name + "' is defined by itself; plain " + name + " is the present value"
                      : name + " is defined by itself; write " + name +
                            "' = ... to give a variable's next value");
    }
    return graph_->at(value);
}

Expr Parser::conditional() {
    // A chain of choices is read in a loop: it may be far longer than the limit on nesting.
    std::vector<std::pair<Expr, Expr>> choices;
    Expr value = disjunction();
    while (accept("if")) {
        choices.emplace_back(disjunction(), value);
        expect("else");
        value = disjunction();
    }
    for (; !choices.empty(); choices.pop_back()) {
        value = select(choices.back().first, choices.back().second, value);
    }
    return value;
}

Expr Parser::disjunction() {
    Expr value = conjunction();
    while (accept("or")) {
        const Expr other = conjunction();
        value = call(Op::Or, truth(value), truth(other));
    }
    return value;
}

Expr Parser::conjunction() {
    Expr value = negation();
    while (accept("and")) {
        const Expr other = negation();
        value = call(Op::And, truth(value), truth(other));
    }
    return value;
}

Expr Parser::negation() {
    if (!accept("not")) {
        return comparison();
    }
    const Deeper deeper(*this);
    return equal(negation(), 0);
}

Expr Parser::comparison() {
    const Token* first = place_.token;
    Expr left = sum();
    std::optional<Expr> chain;
    while (is_comparison(*place_.token)) {
        const Token& symbol = advance();
        const Token* const second = place_.token;
        const Expr right = sum();
        const Expr link = note(compare(symbol, left, right), first);
        chain = chain ? call(Op::And, *chain, link) : link;
        left = right;
        first = second;
    }
    return chain.value_or(left);
}

Expr Parser::sum() {
    Expr value = product();
    while (place_.token->is("+") || place_.token->is("-")) {
        const Op op = advance().is("+") ? Op::Add : Op::Subtract;
        value = call(op, value, product());
    }
    return value;
}

Expr Parser::product() {
    const Token* const first = place_.token;
    Expr value = signed_power();
    while (true) {
        if (accept("*")) {
            value = value * signed_power();
        } else if (accept("/")) {
            value = value / signed_power();
        } else if (accept("%")) {
            value = note(call(Op::Mod, value, signed_power()), first);
        } else if (accept("//")) {
            const Expr divisor = signed_power();
            const Expr multiple = value - note(call(Op::Mod, value, divisor), first);
            value = call(Op::Round, multiple / divisor);
        } else {
            return value;
        }
    }
}

Expr Parser::signed_power() {
    const Deeper deeper(*this);
    if (accept("-")) {
        return -signed_power();
    }
    if (accept("+")) {
        return signed_power();
    }
    const Expr base = atom();
    if (!accept("^")) {
        return base;
    }
    const Expr exponent = signed_power();
    return base.constant() == std::numbers::e ? call(Op::Exp, exponent) : power(base, exponent);
}

Expr Parser::atom() {
    const Token& token = *place_.token;
    if (token.kind == Token::Kind::Number) {
        return graph_->constant(advance().number);
    }
    if (accept("(")) {
        const Expr value = conditional();
        expect(")");
        return value;
    }
    if (token.kind != Token::Kind::Name || is_keyword(token)) {
        fail(token,
             "expected a number, a name or '(', not " +
                 (token.kind == Token::Kind::End ? "the end of the statement" : quoted(token)));
    }
    advance();
    if (accept("(")) {
        return note(function_call(token), &token);
    }
    return accept("'") ? next_value(token) : name(token);
}

std::optional<Expr> Parser::known_name(const Token& token) {
    if (place_.statement != nullptr) {
        const auto& arguments = place_.statement->arguments;
        if (const auto found = std::ranges::find(arguments, token.text); found != arguments.end()) {
            return place_.arguments[found - arguments.begin()];
        }
    }
    const Statement* const statement = statements_->find(token.text);
    if (statement != nullptr && statement->kind == Statement::Kind::Function) {
        fail(token, quoted(token) + " is a function, and needs its arguments in parentheses");
    }
    if (statement != nullptr && statement->kind == Statement::Kind::Helper) {
        return value_of(*statement, token);
    }
    if (const int unknown = statements_->unknown(token.text)) {
        return graph_->unknown(unknown);
    }
    if (const auto found = inputs_.find(std::string(token.text)); found != inputs_.end()) {
        return graph_->at(found->second);
    }
    if (token.is("pi") || token.is("π")) {
        return graph_->constant(std::numbers::pi);
    }
    if (token.is("e")) {
        model_->uses_euler = true;
        return graph_->constant(std::numbers::e);
    }
    if (token.is("inf") || token.is("nan")) {
        using Limits = std::numeric_limits<double>;
        return graph_->constant(token.is("inf") ? Limits::infinity() : Limits::quiet_NaN());
    }
    return std::nullopt;
}

Expr Parser::name(const Token& token) {
    if (const auto known = known_name(token)) {
        return *known;
    }
    if (closed_) {
        fail(token, quoted(token) + " is not a variable, parameter or helper of the map; its " +
                        "variables are " + list_names(model_->variables));
    }
    const Expr parameter = graph_->input(model_->inputs(), false);
    model_->parameters.emplace_back(token.text);
    inputs_.emplace(token.text, parameter.id);
    return parameter;
}

Expr Parser::next_value(const Token& token) {
    const Statement* const statement = statements_->find(token.text);
    if (statement == nullptr || statement->kind != Statement::Kind::Variable) {
        fail(token, "no equation gives " + std::string(token.text) + "'");
    }
    return value_of(*statement, token);
}

Expr Parser::function_call(const Token& token) {
    const Statement* helper = statements_->find(token.text);
    if (helper != nullptr && helper->kind != Statement::Kind::Function) {
        helper = nullptr;
    }
    const Function* const function = find_function(token.text);
    if (helper == nullptr && function == nullptr) {
        unknown_function(token);
    }
    std::vector<Expr> arguments{conditional()};
    while (accept(",")) {
        arguments.push_back(conditional());
    }
    expect(")");

    const auto given = static_cast<int>(arguments.size());
    const int wanted =
        helper != nullptr ? static_cast<int>(helper->arguments.size()) : function->arguments;
    if (wanted == Function::two_or_more ? given < 2 : given != wanted) {
        fail(token, quoted(token) + " takes " +
                        (wanted == Function::two_or_more ? "2 or more" : std::to_string(wanted)) +
                        (wanted == 1 ? " argument" : " arguments") + ", not " +
                        std::to_string(given));
    }
    if (helper == nullptr) {
        return token.is("root") ? root(token, arguments) : (*function)(arguments);
    }
    if (!values_.emplace(helper, no_node).second) {
        fail(token, quoted(token) + " calls itself, which a helper function cannot do");
    }
    const Expr value = read_at({model_->text, helper->body, helper, arguments});
    values_.erase(helper);
    return value;
}

Expr Parser::root(const Token& token, std::span<const Expr> arguments) {
    const int unknown = arguments[1].node().op == Op::Unknown ? arguments[1].node().unknown : -1;
    if (arguments[0].node().unknown != unknown || arguments[2].node().unknown != 0 ||
        arguments[3].node().unknown != 0) {
        fail(token,
             "in root(expression, t, lo, hi), the expression must depend on t and on no other "
             "root's unknown, and lo and hi on none");
    }
    return graph_->apply(Op::Root, arguments[0].id, arguments[2].id, arguments[3].id);
}

Expr Parser::solved(Expr value, const Token& token) const {
    if (value.node().unknown != 0) {
        fail(token, "this uses the unknown of a root outside it; name the root, as in "
                    "d = root(..., t, 0, 1), and use d");
    }
    return value;
}

const Token& Parser::advance() {
    if (++tokens_read_ > max_tokens_read) {
        fail(*place_.token, "with their helper functions written out, the equations pass the limit "
                            "of " +
                                std::to_string(max_tokens_read) + " tokens");
    }
    return *place_.token++;
}

bool Parser::accept(std::string_view word) {
    if (!place_.token->is(word)) {
        return false;
    }
    advance();
    return true;
}

void Parser::expect(std::string_view word) {
    if (!accept(word)) {
        unexpected("'" + std::string(word) + "'");
    }
}

Expr Parser::note(Expr value, const Token* first) {
    const std::string_view last = place_.token[-1].text;
    const std::string_view text(first->text.begin(), last.end());
    texts_.resize(graph_->size(), text);
    return value;
}

std::string_view Parser::text_of(NodeId node) const {
    return std::cmp_less(node, texts_.size()) ? texts_[node] : std::string_view();
}

} // namespace iterata::expr
