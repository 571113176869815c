// The parser's errors for the mistakes that people make, each with the way to write it.

#include "expr/functions.hpp"
#include "expr/parser.hpp"

namespace iterata::expr {

void Parser::unknown_function(const Token& token) {
    const std::string name(token.text);
    const std::string product = "to multiply, write " + name + "*(...)";
    const Statement* const statement = statements_->find(token.text);
    if (statement != nullptr && statement->kind == Statement::Kind::Variable) {
        fail(token, quoted(token) + " is a variable, not a function: " + product +
                        "; for its present value write plain " + name +
                        "; for the one before add a variable, as in " + name + "_old' = " + name);
    }
    const std::string functions = "the functions are " + function_names();
    fail(token, quoted(token) + " is not a function: " +
                    (name.size() < 3 ? product + "; " + functions : functions + "; " + product));
}

void Parser::unexpected(const std::string& wanted) const {
    const Token& token = *place_.token;
    const Token& before = place_.token[-1];
    if (token.kind == Token::Kind::End) {
        fail(token, "expected " + wanted + " before the end of the statement");
    }
    if (token.is("[") || token.is("{")) {
        fail(token, "names take no index: write plain x for the present value, x' for the next, "
                    "and x1, x2 for different variables");
    }
    if (token.is("=")) {
        fail(token,
             "unexpected '=': end each statement with ';' or a line break, and compare with ==");
    }
    if (token.is("mod")) {
        fail(token, "write a remainder as mod(2*x, 1) or 2*x % 1");
    }
    if (token.is("(") && before.kind == Token::Kind::Number && place_.token - place_.first >= 3 &&
        place_.token[-2].is("^") && find_function(place_.token[-3].text) != nullptr) {
        fail(token, "write the power after the call, as in sin(x)^2");
    }
    if (token.is(",")) {
        fail(token, "unexpected ',': end each statement with ';' or a line break, and write "
                    "decimals with a point");
    }
    if (!is_keyword(token) && (token.kind != Token::Kind::Symbol || token.is("("))) {
        const std::string left(before.text);
        const std::string right(token.text);
        fail(token,
             "an operator is missing: " + (find_function(left) != nullptr
                                               ? "write " + left + "(" + right + ")"
                                               : "to multiply, write " + left + "*" + right));
    }
    fail(token, "expected " + wanted + ", not " + quoted(token));
}

void Parser::fail(const Token& token, const std::string& message) const {
    fail_at(place_.source, token.text, message);
}

} // namespace iterata::expr
