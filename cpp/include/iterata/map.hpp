#pragma once

#include "iterata/arrays.hpp"
#include "iterata/callback.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace iterata {

namespace exec {
class Engine;
}

/// Values by name.
using Values = std::vector<std::pair<std::string, double>>;

/// An iterated map with values for its parameters and a start. It never changes, is cheap to copy,
/// and may be used from several threads. Bad arguments throw std::invalid_argument.
class Map {
  public:
    /// A map from equation text. A parameter with no value here needs one from a sweep.
    static Map parse(std::string_view equations, const Values& parameters = {},
                     const std::vector<double>& start = {});
    /// As `parse`, with no values. These names are parameters, in this order, even if unused.
    static Map declare(std::string_view equations, const std::vector<std::string>& parameters);
    static Map from_callback(Callback callback, std::vector<std::string> variables,
                             std::vector<std::string> parameters);
    static Map from_callback(Callback callback, std::vector<std::string> variables,
                             const Values& parameters, const std::vector<double>& start);
    /// The map whose equations are what a generic function computes; see lambda.hpp. It is either
    /// `step(state, parameters, next)`, or `step(state, parameters)` and returns the next state.
    template <class Step>
    static Map from_lambda(Step&& step, const std::vector<std::string>& variables,
                           const Values& parameters = {}, const std::vector<double>& start = {});

    [[nodiscard]] Map with_params(const Values& parameters) const;
    [[nodiscard]] Map with_start(const std::vector<double>& start) const;
    /// Changes the start of the named variables only.
    [[nodiscard]] Map with_start_of(const Values& variables) const;
    [[nodiscard]] Map with_name(std::string name) const;

    /// For messages and titles; empty unless given.
    [[nodiscard]] const std::string& name() const { return name_; }
    /// Empty for a callback.
    [[nodiscard]] const std::string& equations() const;
    [[nodiscard]] const std::vector<std::string>& variables() const;
    [[nodiscard]] const std::vector<std::string>& parameters() const;
    [[nodiscard]] int dimension() const;
    /// The start, then the parameters' values; NaN where none has been given.
    [[nodiscard]] const std::vector<double>& inputs() const { return inputs_; }
    /// The variables whose equation is a `mod`, so that distances wrap.
    [[nodiscard]] std::vector<std::string> angles() const;
    /// The text of each comparison, abs, min, max, floor and mod that depends on the state.
    [[nodiscard]] std::vector<std::string> borders() const;

    /// These three allocate; a Stepper does not.
    [[nodiscard]] RealVector operator()(const VectorIn& state) const;
    [[nodiscard]] RealMatrix jacobian(const VectorIn& state) const;
    /// For each border, a whole number that changes only where the state crosses it.
    [[nodiscard]] RealVector region(const VectorIn& state) const;

    /// The place of a variable or parameter in `inputs`; `asker` is quoted if there is none.
    [[nodiscard]] int input_index(const std::string& name, std::string_view asker) const;
    /// This map, in which `e` is a parameter from now on if it is among `names`.
    [[nodiscard]] Map accepting(const std::vector<std::string>& names) const;
    [[nodiscard]] const exec::Engine& engine() const { return *engine_; }

  private:
    explicit Map(std::shared_ptr<const exec::Engine> engine);
    [[nodiscard]] Map with_inputs(const Values& values, bool variables) const;

    std::shared_ptr<const exec::Engine> engine_;
    std::vector<double> inputs_;
    std::string name_;
};

} // namespace iterata
