#include "expr/functions.hpp"

#include <algorithm>
#include <utility>

namespace iterata::expr {
namespace {

using Arguments = Function::Arguments;

Expr sign(Arguments x) {
    return select(x[0] < 0, x[0].number(-1), select(x[0].number(0) < x[0], x[0].number(1), x[0]));
}
Expr clip(Arguments x) { return min(max(x[0], x[1]), x[2]); }
Expr ceil(Arguments x) { return -floor(-x[0]); }
Expr trunc(Arguments x) { return select(x[0] < 0, ceil(x), floor(x[0])); }
Expr fmod(Arguments x) {
    const Expr remainder = call(Op::Mod, abs(x[0]), abs(x[1]));
    return select(x[0] < 0, -remainder, remainder);
}
Expr pow(Arguments x) { return power(x[0], x[1]); }
Expr square(Arguments x) { return x[0] * x[0]; }
Expr hypot(Arguments x) { return sqrt(x[0] * x[0] + x[1] * x[1]); }
Expr tan(Arguments x) { return call(Op::Sin, x[0]) / call(Op::Cos, x[0]); }
Expr where(Arguments x) { return select(x[0], x[1], x[2]); }

constexpr auto functions = std::to_array<Function>({
    {.name = "abs", .op = Op::Abs},
    {.name = "sign", .build = sign},
    {.name = "min", .arguments = Function::two_or_more, .op = Op::Min},
    {.name = "max", .arguments = Function::two_or_more, .op = Op::Max},
    {.name = "clip", .arguments = 3, .build = clip},
    {.name = "where", .arguments = 3, .build = where},
    {.name = "floor", .op = Op::Floor},
    {.name = "ceil", .build = ceil},
    {.name = "trunc", .build = trunc},
    {.name = "round", .op = Op::Round},
    {.name = "mod", .arguments = 2, .op = Op::Mod},
    {.name = "fmod", .arguments = 2, .build = fmod},
    {.name = "pow", .arguments = 2, .build = pow},
    {.name = "square", .build = square},
    {.name = "sqrt", .op = Op::Sqrt},
    {.name = "cbrt", .op = Op::Cbrt},
    {.name = "hypot", .arguments = 2, .build = hypot},
    {.name = "exp", .op = Op::Exp},
    {.name = "expm1", .op = Op::Expm1},
    {.name = "log", .op = Op::Log},
    {.name = "log1p", .op = Op::Log1p},
    {.name = "log2", .op = Op::Log2},
    {.name = "log10", .op = Op::Log10},
    {.name = "sin", .op = Op::Sin},
    {.name = "cos", .op = Op::Cos},
    {.name = "tan", .build = tan},
    {.name = "asin", .op = Op::Asin},
    {.name = "acos", .op = Op::Acos},
    {.name = "atan", .op = Op::Atan},
    {.name = "atan2", .arguments = 2, .op = Op::Atan2},
    {.name = "sinh", .op = Op::Sinh},
    {.name = "cosh", .op = Op::Cosh},
    {.name = "tanh", .op = Op::Tanh},
    {.name = "asinh", .op = Op::Asinh},
    {.name = "acosh", .op = Op::Acosh},
    {.name = "atanh", .op = Op::Atanh},
    {.name = "erf", .op = Op::Erf},
    {.name = "root", .arguments = 4}, // built by the parser, which checks its unknown
});

using Alias = std::pair<std::string_view, std::string_view>;
constexpr auto aliases = std::to_array<Alias>({
    {"absolute", "abs"},
    {"fabs", "abs"},
    {"minimum", "min"},
    {"maximum", "max"},
    {"rint", "round"},
    {"remainder", "mod"},
    {"power", "pow"},
    {"ln", "log"},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arcsinh", "asinh"},
    {"arccosh", "acosh"},
    {"arctanh", "atanh"},
});

} // namespace

Expr Function::operator()(Arguments values) const {
    if (build != nullptr) {
        return build(values);
    }
    if (arguments == 1) {
        return call(op, values[0]);
    }
    Expr result = values[0];
    for (const Expr value : values.subspan(1)) {
        result = call(op, result, value);
    }
    return result;
}

const Function* find_function(std::string_view name) {
    const auto* const alias = std::ranges::find(aliases, name, &Alias::first);
    const auto* const found = std::ranges::find(
        functions, alias == aliases.end() ? name : alias->second, &Function::name);
    return found == functions.end() ? nullptr : found;
}

std::string function_names() {
    std::string names;
    for (const Function& function : functions) {
        names += (names.empty() ? "" : ", ") + std::string(function.name);
    }
    return names;
}

} // namespace iterata::expr
