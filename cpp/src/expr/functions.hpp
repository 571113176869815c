#pragma once

#include "expr/graph.hpp"

#include <string>
#include <string_view>

namespace iterata::expr {

/// A function of the equation language.
struct Function {
    static constexpr int two_or_more = -1;
    using Arguments = std::span<const Expr>;
    using Build = Expr (*)(Arguments);

    std::string_view name;
    int arguments = 1;
    Op op = Op::Copy; // the whole function, unless it has a `build`
    Build build = nullptr;

    [[nodiscard]] Expr operator()(Arguments values) const;
};

/// The function of that name, or of that name in NumPy; null if there is none.
const Function* find_function(std::string_view name);

std::string function_names();

} // namespace iterata::expr
