#include "exec/callback.hpp"

#include "exec/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace iterata::exec {
namespace {

/// Differences for a callback with no Jacobian, which may have jumps, wraps and kinks.
class Differences {
  public:
    Differences(const Callback& callback, std::span<double> state,
                std::span<const double> parameters, double* workspace)
        : callback_(&callback), state_(state), parameters_(parameters),
          here_(workspace, state.size()), ahead_(workspace + state.size(), state.size()),
          behind_(workspace + 2 * state.size(), state.size()) {
        evaluate(here_);
        refuse_single_precision();
    }

    static constexpr int workspace_vectors = 3;

    void jacobian(std::span<double> out) {
        for (std::size_t j = 0; j < state_.size(); ++j) {
            column(j, out);
        }
    }

  private:
    enum class Quality : std::uint8_t { Good, Faint, Bent };
    static constexpr double relative_step = 0x1p-19;

    void evaluate(std::span<double> out) const {
        std::ranges::fill(out, 0);
        callback_->step(state_, parameters_, out);
    }

    /// Differences of floats are rounding. A float that is not a short fraction comes from double
    /// arithmetic only by a chance of 2^-29, once the state is moved off any round value.
    void refuse_single_precision() {
        const auto is_float = [](double x) {
            return std::abs(x) < 1e38 && static_cast<float>(x) == x;
        };
        const auto is_long = [](double x) {
            int exponent = 0;
            const double digits = std::ldexp(std::frexp(x, &exponent), 20);
            return digits != std::floor(digits) && x != std::floor(x);
        };
        if (!std::ranges::all_of(here_, is_float) || std::ranges::none_of(here_, is_long)) {
            return;
        }
        std::ranges::copy(state_, behind_.begin());
        std::ranges::transform(state_, state_.begin(), [](double x) { return x * 1.000123456789; });
        evaluate(ahead_);
        std::ranges::copy(behind_, state_.begin());
        if (std::ranges::all_of(ahead_, is_float) && !std::ranges::equal(ahead_, here_)) {
            throw std::invalid_argument("the callback computes in single precision, too coarse for "
                                        "differences; compute in double, or give its Jacobian");
        }
    }

    /// Noise, or a state that the callback keeps to itself, looks like a bend.
    void require_repeatable() {
        evaluate(ahead_);
        const auto same = [](double a, double b) {
            return !(std::abs(a - b) > 0x1p-40 * std::abs(b));
        };
        if (!std::ranges::equal(ahead_, here_, same)) {
            throw std::invalid_argument("the callback gave two answers for one state; it must "
                                        "depend on the state and the parameters alone");
        }
    }

    /// The step is in proportion to the variable, whatever its units. For an output in which its
    /// effect is lost in rounding, it grows until it is in proportion to the other variables. For
    /// one that bends within it, as a small ripple on a large offset does, it shrinks.
    void column(std::size_t j, std::span<double> out) {
        const std::size_t d = state_.size();
        const double first = probe(j, relative_step * std::max(std::abs(state_[j]), 1e-290));
        std::array<Quality, expr::max_callback_variables> room;
        const auto qualities = std::span(room).first(d);
        for (std::size_t i = 0; i < d; ++i) {
            qualities[i] = quality(i);
            out[i * d + j] = slope(i, first);
        }
        if (std::ranges::find(qualities, Quality::Bent) != qualities.end()) {
            require_repeatable();
        }
        const auto retry = [&](Quality fault, double h) {
            if (std::ranges::find(qualities, fault) == qualities.end()) {
                return false;
            }
            h = probe(j, h);
            for (std::size_t i = 0; i < d; ++i) {
                if (qualities[i] == fault && std::isfinite(slope(i, h))) {
                    out[i * d + j] = slope(i, h);
                    qualities[i] = quality(i) == fault ? fault : Quality::Good;
                }
            }
            return true;
        };
        for (int shrinks = 1; shrinks <= 5 && retry(Quality::Bent, std::ldexp(first, -4 * shrinks));
             ++shrinks) {
        }
        const double widest = relative_step * size_of_others();
        for (double h = first; h < widest / 256;) {
            h = std::min(widest, std::max(h * 0x1p10, widest * 0x1p-60));
            h = retry(Quality::Faint, h) ? h : widest;
        }
    }

    [[nodiscard]] bool is_bent(std::size_t i) const {
        const double bend = std::abs(ahead_[i] + behind_[i] - 2 * here_[i]);
        return bend > 1e-3 * std::abs(ahead_[i] - behind_[i]) &&
               bend > 0x1p-48 * std::abs(here_[i]);
    }

    [[nodiscard]] Quality quality(std::size_t i) const {
        if (is_bent(i)) {
            return Quality::Bent;
        }
        return std::abs(ahead_[i] - here_[i]) > 0x1p-28 * std::abs(here_[i]) ? Quality::Good
                                                                             : Quality::Faint;
    }

    /// Evaluates to each side of variable j, and returns the step as it was rounded.
    double probe(std::size_t j, double h) {
        const double centre = state_[j];
        h = (centre + h) - centre;
        state_[j] = centre + h;
        evaluate(ahead_);
        state_[j] = centre - h;
        if (centre >= 0 && state_[j] < 0) { // it could leave the domain of a population model
            std::ranges::fill(behind_, std::numeric_limits<double>::quiet_NaN());
        } else {
            evaluate(behind_);
        }
        state_[j] = centre;
        return h;
    }

    [[nodiscard]] double size_of_others() const {
        double size = 0;
        for (std::size_t i = 0; i < state_.size(); ++i) {
            size = std::max({size, std::abs(here_[i]), std::abs(state_[i])});
        }
        return size == 0 ? 0x1p-20 : size;
    }

    /// The central difference, unless one side crosses a jump or leaves the domain.
    [[nodiscard]] double slope(std::size_t i, double h) const {
        const double right = (ahead_[i] - here_[i]) / h;
        const double left = (here_[i] - behind_[i]) / h;
        if (!std::isfinite(right) || !std::isfinite(left)) {
            return std::isfinite(right) ? right : left;
        }
        if (!is_bent(i)) {
            return (right + left) / 2;
        }
        return std::abs(right) <= std::abs(left) ? right : left;
    }

    const Callback* callback_;
    std::span<double> state_;
    std::span<const double> parameters_;
    std::span<double> here_;
    std::span<double> ahead_;
    std::span<double> behind_;
};

} // namespace

int callback_workspace(const expr::Model& model, const Instruction& call) {
    return model.inputs() + call.b + Differences::workspace_vectors * model.dimension();
}

void run_callback(const expr::Model& model, const Instruction& call, Lanes& lanes, int count,
                  double* workspace) {
    const Callback& callback = model.callback;
    const std::size_t d = model.variables.size();
    const std::span<double> inputs(workspace, model.inputs());
    const std::span<double> outputs(workspace + inputs.size(), call.b);
    const auto state = inputs.first(d);
    const auto parameters = inputs.subspan(d);
    for (int lane = 0; lane < count; ++lane) {
        for (int row = 0; row < model.inputs(); ++row) {
            inputs[row] = lanes[row][lane];
        }
        std::ranges::fill(outputs, 0); // a callback may leave out the zeros of its Jacobian
        if (!std::ranges::all_of(state, [](double x) { return std::abs(x) <= escape_radius; })) {
            std::ranges::fill(outputs, std::numeric_limits<double>::quiet_NaN());
        } else if (call.a != 1) {
            (call.a == 0 ? callback.step : callback.borders)(state, parameters, outputs);
        } else if (callback.jacobian) {
            callback.jacobian(state, parameters, outputs);
        } else {
            Differences(callback, state, parameters, outputs.data() + call.b).jacobian(outputs);
        }
        for (int row = 0; row < call.b; ++row) {
            lanes[call.out + row][lane] = outputs[row];
        }
    }
}

} // namespace iterata::exec
