#pragma once

#include "expr/model.hpp"
#include "iterata/fit.hpp"

namespace iterata::fitting {

using expr::Expr;

/// The scale on which one variable's noise is additive, for numbers and for formulas.
class Scale {
  public:
    Scale() = default;
    Scale(const expr::Model& model, int variable, Noise noise)
        : period_(model.angles[variable].period),
          noise_(noise == Noise::Poisson ? Noise::Log : noise) {
        if (is_angle()) {
            noise_ = Noise::Additive;
        }
    }

    [[nodiscard]] Noise noise() const { return noise_; }
    [[nodiscard]] bool is_angle() const { return period_ != expr::no_node; }

    [[nodiscard]] double of(double x) const;
    [[nodiscard]] double inverse(double z) const;
    [[nodiscard]] double slope(double x) const;

    /// Finite even where `x` is not positive, so that such a prediction is only a poor one.
    [[nodiscard]] Expr of(Expr x) const;
    [[nodiscard]] Expr inverse(Expr z) const;
    [[nodiscard]] Expr slope(Expr x) const;
    /// `a - b`; for an angle, the short way round.
    [[nodiscard]] Expr difference(Expr a, Expr b) const;

  private:
    expr::NodeId period_ = expr::no_node;
    Noise noise_ = Noise::Additive;
};

/// 1 where `x` is not NaN.
inline Expr is_present(Expr x) { return call(expr::Op::Equal, x, x); }

} // namespace iterata::fitting
