#pragma once

#include "iterata/arrays.hpp"

#include <concepts>
#include <initializer_list>
#include <memory>
#include <string_view>

namespace iterata::tracing {

struct Term;

/// A stand-in for a double, which remembers how it was computed. A comparison is 1 or 0.
class Symbol {
  public:
    Symbol(double value = 0);
    /// An operator or function of the equation language, or with no operands a name.
    Symbol(std::string_view operation, std::initializer_list<Symbol> operands);

    Symbol& operator+=(const Symbol& other) { return *this = {"+", {*this, other}}; }
    Symbol& operator-=(const Symbol& other) { return *this = {"-", {*this, other}}; }
    Symbol& operator*=(const Symbol& other) { return *this = {"*", {*this, other}}; }
    Symbol& operator/=(const Symbol& other) { return *this = {"/", {*this, other}}; }

    template <std::same_as<bool> T> operator T() const {
        static_assert(
            !std::same_as<T, bool>,
            "a traced map cannot branch on its state: for if and ?: write "
            "iterata::select(condition, yes, no), and for std::max(a, b) write max(a, b)");
        return {};
    }
    template <std::same_as<double> T> operator T() const {
        static_assert(!std::same_as<T, double>,
                      "a traced value is not a double: declare it auto, and write sin(x) for "
                      "std::sin(x); code that needs doubles goes in Map::from_callback");
        return {};
    }

    [[nodiscard]] const Term& term() const { return *term_; }

  private:
    friend struct Term;
    std::shared_ptr<Term> term_;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;
/// Symbols and numbers, with at least one symbol.
template <class... T>
concept Traced = ((Number<T> || std::same_as<T, Symbol>) && ...) && !(Number<T> && ...);

template <class... T> Symbol record(std::string_view operation, const T&... operands) {
    const auto symbol = []<class U>(const U& operand) -> Symbol {
        if constexpr (Number<U>) {
            return static_cast<double>(operand);
        } else {
            return operand;
        }
    };
    return {operation, {symbol(operands)...}};
}

// All of these are found from their arguments, with no prefix.
#define ITERATA_UNARY(function, operation)                                                         \
    inline Symbol function(const Symbol& x) { return record(operation, x); }
#define ITERATA_BINARY(function, operation)                                                        \
    template <class A, class B>                                                                    \
        requires Traced<A, B>                                                                      \
    Symbol function(const A& a, const B& b) {                                                      \
        return record(operation, a, b);                                                            \
    }

ITERATA_UNARY(operator+, "+")
ITERATA_UNARY(operator-, "-")
ITERATA_UNARY(operator!, "not")
ITERATA_BINARY(operator+, "+")
ITERATA_BINARY(operator-, "-")
ITERATA_BINARY(operator*, "*")
ITERATA_BINARY(operator/, "/")
ITERATA_BINARY(operator<, "<")
ITERATA_BINARY(operator<=, "<=")
ITERATA_BINARY(operator>, ">")
ITERATA_BINARY(operator>=, ">=")
ITERATA_BINARY(operator==, "==")
ITERATA_BINARY(operator!=, "!=")
ITERATA_BINARY(operator&&, "and")
ITERATA_BINARY(operator||, "or")

ITERATA_UNARY(abs, "abs")
ITERATA_UNARY(fabs, "abs")
ITERATA_UNARY(floor, "floor")
ITERATA_UNARY(ceil, "ceil")
ITERATA_UNARY(trunc, "trunc")
ITERATA_UNARY(rint, "round")
ITERATA_UNARY(sqrt, "sqrt")
ITERATA_UNARY(cbrt, "cbrt")
ITERATA_UNARY(exp, "exp")
ITERATA_UNARY(expm1, "expm1")
ITERATA_UNARY(log, "log")
ITERATA_UNARY(log1p, "log1p")
ITERATA_UNARY(log2, "log2")
ITERATA_UNARY(log10, "log10")
ITERATA_UNARY(sin, "sin")
ITERATA_UNARY(cos, "cos")
ITERATA_UNARY(tan, "tan")
ITERATA_UNARY(asin, "asin")
ITERATA_UNARY(acos, "acos")
ITERATA_UNARY(atan, "atan")
ITERATA_UNARY(sinh, "sinh")
ITERATA_UNARY(cosh, "cosh")
ITERATA_UNARY(tanh, "tanh")
ITERATA_UNARY(asinh, "asinh")
ITERATA_UNARY(acosh, "acosh")
ITERATA_UNARY(atanh, "atanh")
ITERATA_UNARY(erf, "erf")
ITERATA_BINARY(min, "min")
ITERATA_BINARY(max, "max")
ITERATA_BINARY(fmin, "min")
ITERATA_BINARY(fmax, "max")
ITERATA_BINARY(mod, "mod")
ITERATA_BINARY(fmod, "fmod")
ITERATA_BINARY(pow, "pow")
ITERATA_BINARY(hypot, "hypot")
ITERATA_BINARY(atan2, "atan2")

#undef ITERATA_UNARY
#undef ITERATA_BINARY

template <class X, class Low, class High>
    requires Traced<X, Low, High>
Symbol clamp(const X& x, const Low& low, const High& high) {
    return record("clip", x, low, high);
}
// Without these, the templates in std would be chosen wherever they are visible.
inline Symbol min(const Symbol& a, const Symbol& b) { return record("min", a, b); }
inline Symbol max(const Symbol& a, const Symbol& b) { return record("max", a, b); }
inline Symbol clamp(const Symbol& x, const Symbol& low, const Symbol& high) {
    return record("clip", x, low, high);
}

/// Halves go away from zero, as in C.
inline Symbol round(const Symbol& x) { return trunc(x + x - trunc(x)); }

/// `condition ? yes : no`, with both computed.
template <class Test, class Yes, class No>
    requires Traced<Test, Yes, No>
Symbol select(const Test& condition, const Yes& yes, const No& no) {
    return record("where", condition, yes, no);
}

// With these two, a generic function runs on doubles as well.
template <Number Test, Number Yes, Number No> double select(Test condition, Yes yes, No no) {
    return static_cast<bool>(condition) ? static_cast<double>(yes) : static_cast<double>(no);
}
/// The remainder with the sign of the divisor. Around a whole equation, it makes an angle.
double mod(double dividend, double divisor);

} // namespace iterata::tracing

namespace iterata {
using tracing::mod;
using tracing::select;
using tracing::Symbol;
} // namespace iterata

// Eigen's matrices may hold symbols, and mix them with doubles.
template <> struct Eigen::NumTraits<iterata::Symbol> : Eigen::NumTraits<double> {
    using Real = iterata::Symbol;
    using NonInteger = iterata::Symbol;
    using Nested = iterata::Symbol;
    static constexpr int RequireInitialization = 1;
};
template <class Operation> struct Eigen::ScalarBinaryOpTraits<iterata::Symbol, double, Operation> {
    using ReturnType = iterata::Symbol;
};
template <class Operation> struct Eigen::ScalarBinaryOpTraits<double, iterata::Symbol, Operation> {
    using ReturnType = iterata::Symbol;
};
