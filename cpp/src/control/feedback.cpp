#include "iterata/stabilize.hpp"

#include <algorithm>

namespace iterata {

Feedback::Feedback(const Controller& controller)
    : law_(controller.law), pushes_(std::ssize(controller.control)),
      variables_(RealVector::Zero(controller.law.dimension())), next_(controller.points.cols()) {
    std::copy_n(controller.map.inputs().begin(), controller.map.dimension(), variables_.begin());
    if (controller.cancelled) {
        cancelled_.emplace(*controller.cancelled);
        for (const std::string& name : controller.control) {
            controlled_.push_back(controller.cancelled->input_index(name, "control"));
        }
    }
}

std::span<const double> Feedback::operator()(const VectorIn& state) {
    if (state.size() != next_.size()) {
        throw std::invalid_argument("the state has length " + std::to_string(state.size()) +
                                    ", but the controller needs " + std::to_string(next_.size()));
    }
    const auto pushes = std::span(variables_.data(), variables_.size()).last(pushes_);
    if (cancelled_) {
        next_ = state;
        cancelled_->step(next_);
        std::ranges::transform(controlled_, pushes.begin(), [&](int i) { return next_(i); });
    }
    variables_.head(state.size()) = state;
    law_.step(variables_);
    return pushes;
}

} // namespace iterata
