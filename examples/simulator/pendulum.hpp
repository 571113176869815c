#pragma once

#include <Eigen/Core>

#include <cmath>
#include <numbers>

/// A damped pendulum under a periodic torque and a steady one. It knows nothing of iterata.
struct Pendulum {
    static constexpr double frequency = 2.0 / 3;
    static constexpr double period = 2 * std::numbers::pi / frequency;

    double damping = 0.5;
    double drive = 1.5;
    double torque = 0;

    /// The angle and speed one period of the drive later, by Runge-Kutta.
    [[nodiscard]] Eigen::Vector2d advance(Eigen::Vector2d state) const {
        constexpr int steps = 64;
        constexpr double h = period / steps;
        for (int i = 0; i < steps; ++i) {
            const Eigen::Vector2d k1 = rate(i * h, state);
            const Eigen::Vector2d k2 = rate((i + 0.5) * h, state + h / 2 * k1);
            const Eigen::Vector2d k3 = rate((i + 0.5) * h, state + h / 2 * k2);
            const Eigen::Vector2d k4 = rate((i + 1) * h, state + h * k3);
            state += h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
        }
        return {std::remainder(state(0), 2 * std::numbers::pi), state(1)};
    }

    [[nodiscard]] Eigen::Vector2d rate(double time, const Eigen::Vector2d& state) const {
        return {state(1), torque + drive * std::cos(frequency * time) - damping * state(1) -
                              std::sin(state(0))};
    }
};
