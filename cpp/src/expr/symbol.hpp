#pragma once

#include "iterata/symbol.hpp"

#include <span>
#include <string>
#include <vector>

namespace iterata::tracing {

struct Term {
    std::string text; // of the operation, the name or the number
    std::vector<Symbol> operands;

    Term(std::string text, std::vector<Symbol> operands);
    Term(const Term&) = delete;
    Term& operator=(const Term&) = delete;
    ~Term();
};

/// Equation text that gives each variable its next value. Its helpers begin with `prefix`.
std::string write_equations(std::span<const std::string> variables, std::span<const Symbol> next,
                            const std::string& prefix);

} // namespace iterata::tracing
