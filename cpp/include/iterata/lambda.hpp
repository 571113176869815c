#pragma once

// Map::from_lambda calls a generic function on symbols, and writes out what it did as equations.

#include "iterata/map.hpp"
#include "iterata/symbol.hpp"

#include <tuple>

namespace iterata::tracing {

/// Throws std::invalid_argument unless the index is below the size.
void require_index(std::size_t index, std::size_t size, const char* what);

/// A span whose indices are checked.
template <class T> class Symbols : public std::span<T> {
  public:
    Symbols(std::span<T> symbols, const char* what) : std::span<T>(symbols), what_(what) {}

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
    T& operator[](std::size_t index) const {
        require_index(index, this->size(), what_);
        return this->data()[index];
    }

  private:
    const char* what_;
};

using In = Symbols<const Symbol>;
using Out = Symbols<Symbol>;

/// A returned state as a list. It is one value, a tuple, an Eigen vector or a container.
template <class State> std::vector<Symbol> list_of(const State& state) {
    if constexpr (std::is_convertible_v<State, Symbol> && !requires { state.size(); }) {
        return {Symbol(state)};
    } else if constexpr (requires { state.eval(); }) {
        const auto& values = state.eval();
        return std::vector<Symbol>(values.begin(), values.end());
    } else if constexpr (requires { state.begin(); }) {
        return std::vector<Symbol>(state.begin(), state.end());
    } else {
        return std::apply([](const auto&... x) { return std::vector<Symbol>{Symbol(x)...}; },
                          state);
    }
}

/// `step` writes into `next`, or replaces it.
Map trace(const std::function<void(In state, In parameters, std::vector<Symbol>& next)>& step,
          const std::vector<std::string>& variables, const Values& parameters,
          const std::vector<double>& start);

} // namespace iterata::tracing

template <class Step>
iterata::Map iterata::Map::from_lambda(Step&& step, const std::vector<std::string>& variables,
                                       const Values& parameters, const std::vector<double>& start) {
    using tracing::In;
    using tracing::Out;
    const auto traced = [&](In state, In values, std::vector<Symbol>& next) {
        if constexpr (std::is_invocable_v<Step&, In&, In&, Out&>) {
            Out out(next, "variable");
            step(state, values, out);
        } else {
            static_assert(std::is_invocable_v<Step&, In&, In&>,
                          "the function must take (auto state, auto parameters, auto next), or the "
                          "first two and return the next state; one that takes doubles goes in "
                          "Map::from_callback");
            next = tracing::list_of(step(state, values));
        }
    };
    return tracing::trace(traced, variables, parameters, start);
}
