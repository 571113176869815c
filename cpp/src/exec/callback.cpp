#include "exec/callback.hpp"

#include "exec/kernel.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::exec {
namespace {

/// Differences for a callback with no Jacobian, which may have jumps, wraps and kinks.
class Differences {
  public:
    Differences(const Callback& callback, std::span<double> state,
                std::span<const double> parameters)
        : callback_(&callback), state_(state), parameters_(parameters), here_(state.size()),
          ahead_(state.size()), behind_(state.size()) {
        callback.step(state, parameters, here_);
    }

    void jacobian(std::span<double> out) {
        for (std::size_t j = 0; j < state_.size(); ++j) {
            column(j, out);
        }
    }

  private:
    static constexpr double relative_step = 0x1p-19;

    /// The step is in proportion to the variable, whatever its units. For an output in which its
    /// effect is lost in rounding, it grows until it is in proportion to the other variables.
    void column(std::size_t j, std::span<double> out) {
        const std::size_t d = state_.size();
        const double widest = relative_step * size_of_others();
        std::vector<bool> resolved(d);
        double h = relative_step * std::max(std::abs(state_[j]), 1e-290);
        for (bool first = true;; first = false) {
            h = probe(j, h);
            for (std::size_t i = 0; i < d; ++i) {
                const double value = slope((ahead_[i] - here_[i]) / h, (here_[i] - behind_[i]) / h);
                if (first || (!resolved[i] && std::isfinite(value))) {
                    out[i * d + j] = value;
                    resolved[i] = std::abs(value * h) > 0x1p-28 * std::abs(here_[i]);
                }
            }
            if (h >= widest / 256 || std::ranges::find(resolved, false) == resolved.end()) {
                return;
            }
            h = std::min(widest, std::max(h * 0x1p10, widest * 0x1p-60));
        }
    }

    /// Evaluates to each side of variable j, and returns the step as it was rounded.
    double probe(std::size_t j, double h) {
        const double centre = state_[j];
        h = (centre + h) - centre;
        state_[j] = centre + h;
        callback_->step(state_, parameters_, ahead_);
        state_[j] = centre - h;
        if (centre >= 0 && state_[j] < 0) { // it could leave the domain of a population model
            std::ranges::fill(behind_, std::numeric_limits<double>::quiet_NaN());
        } else {
            callback_->step(state_, parameters_, behind_);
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
    static double slope(double right, double left) {
        if (!std::isfinite(right) || !std::isfinite(left)) {
            return std::isfinite(right) ? right : left;
        }
        if (std::abs(right - left) <= 0.01 * (std::abs(right) + std::abs(left))) {
            return (right + left) / 2;
        }
        return std::abs(right) <= std::abs(left) ? right : left;
    }

    const Callback* callback_;
    std::span<double> state_;
    std::span<const double> parameters_;
    std::vector<double> here_;
    std::vector<double> ahead_;
    std::vector<double> behind_;
};

} // namespace

void run_callback(const expr::Model& model, const Instruction& call, Lanes& lanes, int count) {
    const Callback& callback = model.callback;
    const std::size_t d = model.variables.size();
    std::vector<double> inputs(model.inputs());
    std::vector<double> outputs(call.b);
    const auto state = std::span(inputs).first(d);
    const auto parameters = std::span(inputs).subspan(d);
    for (int lane = 0; lane < count; ++lane) {
        for (int row = 0; row < model.inputs(); ++row) {
            inputs[row] = lanes[row][lane];
        }
        if (!std::ranges::all_of(state, [](double x) { return std::abs(x) <= escape_radius; })) {
            std::ranges::fill(outputs, std::numeric_limits<double>::quiet_NaN());
        } else if (call.a != 1) {
            (call.a == 0 ? callback.step : callback.borders)(state, parameters, outputs);
        } else if (callback.jacobian) {
            callback.jacobian(state, parameters, outputs);
        } else {
            Differences(callback, state, parameters).jacobian(outputs);
        }
        for (int row = 0; row < call.b; ++row) {
            lanes[call.out + row][lane] = outputs[row];
        }
    }
}

} // namespace iterata::exec
