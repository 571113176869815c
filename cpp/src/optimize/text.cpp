// Reads an objective's text, as a map that holds its variables still.

#include "dynamics/names.hpp"
#include "expr/model.hpp"
#include "expr/statements.hpp"
#include "iterata/optimize.hpp"

#include <algorithm>

namespace iterata {
namespace {

using expr::Token;

struct Parts {
    std::string helpers;
    std::string_view expression;
};

/// The last statement is the objective. If it is a definition, `f = ...`, its head is.
Parts split(std::string_view text) {
    const std::vector<Token> tokens = expr::tokenize(text);
    if (tokens.empty()) {
        throw std::invalid_argument("the objective is empty; write one such as (x - 1)^2 + y^2");
    }
    const auto offset = [&](const Token& token) { return token.text.data() - text.data(); };
    std::size_t last = 0;
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i].is("'")) {
            expr::fail_at(text, tokens[i].text,
                          "an objective has no next values; write one such as (x - 1)^2 + y^2");
        }
        last = tokens[i].kind == Token::Kind::End ? i + 1 : last;
    }
    const auto begin = offset(tokens[last]);
    for (std::size_t i = last; i < tokens.size(); ++i) {
        if (tokens[i].is("=")) {
            return {std::string(text), text.substr(begin, offset(tokens[i]) - begin)};
        }
    }
    return {std::string(text.substr(0, begin)), text.substr(begin)};
}

/// A map whose parameters are the unknowns of the helpers and the expression.
Map as_map(const std::string& helpers, std::string_view expression) {
    return Map::declare(helpers + "\n_objective' = " + std::string(expression), {});
}

/// An expression with the same names that is sure to be well formed.
std::string sum_of_names(std::string_view expression) {
    const std::vector<Token> tokens = expr::tokenize(expression);
    std::string sum = "0";
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i].kind == Token::Kind::Name && !expr::is_keyword(tokens[i]) &&
            !tokens[i + 1].is("(")) {
            sum.append(" + ").append(tokens[i].text);
        }
    }
    return sum;
}

void check_roles(const std::vector<std::string>& unknowns,
                 const std::vector<std::string>& variables, const std::vector<std::string>& fixed) {
    for (const std::string& name : unknowns) {
        const auto roles = std::ranges::count(variables, name) + std::ranges::count(fixed, name);
        if (roles != 1) {
            throw std::invalid_argument("the objective's '" + name + "' has " +
                                        (roles == 0 ? "neither bounds nor" : "both bounds and") +
                                        " a value; give it one of them");
        }
    }
    for (const std::string& name : fixed) {
        // Without a value, e is a constant and so no unknown.
        if (name != "e" && std::ranges::count(unknowns, name) == 0) {
            throw std::invalid_argument("params names '" + name +
                                        "', which the objective does not have; its unknowns are " +
                                        expr::list_names(unknowns));
        }
    }
}

/// A name, and then its trailing number, so that x2 comes before x10.
auto natural_key(const std::string& name) {
    const std::size_t stem = name.find_last_not_of("0123456789") + 1;
    return std::tuple(name.substr(0, stem), name.size(), name);
}

} // namespace

std::vector<std::string> Objective::unknowns(std::string_view text) {
    const Parts parts = split(text);
    std::vector<std::string> names;
    try {
        names = as_map(parts.helpers, parts.expression).parameters();
    } catch (const std::invalid_argument&) {
        // That message quotes our own equation. This one quotes only what the user wrote.
        of(as_map(parts.helpers, sum_of_names(parts.expression)), parts.expression);
        throw;
    }
    std::ranges::sort(names, {}, natural_key);
    return names;
}

Objective Objective::parse(std::string_view text, const std::vector<std::string>& variables,
                           const Values& parameters, const Execution& execution) {
    const std::vector<std::string> fixed = dynamics::names_in(parameters);
    check_roles(unknowns(text), variables, fixed);
    const Parts parts = split(text);
    std::string equations = parts.helpers + "\n_objective = " + std::string(parts.expression);
    for (const std::string& name : variables) {
        equations.append("\n").append(name).append("' = ").append(name);
    }
    return of(Map::declare(equations, fixed).with_params(parameters), "_objective", execution);
}

} // namespace iterata
