#include "check.hpp"

#include "iterata/optimize.hpp"
#include "optimize/extended_fitness.hpp"
#include "optimize/line.hpp"

#include <atomic>
#include <thread>

namespace iterata::tests {
namespace {

using Eigen::VectorXd;

constexpr std::array methods{Method::Hbmo,          Method::Ehbmo,
                             Method::BlackHole,     Method::TextbookHbmo,
                             Method::TextbookEhbmo, Method::TextbookBlackHole};

Bounds cube(Index dimension) {
    return {VectorXd::Constant(dimension, -5), VectorXd::Constant(dimension, 5)};
}

double bowl(const VectorXd& x) { return (x.array() - 1).square().sum(); }

const Test callable("minimize finds the bottom of a bowl", [] {
    const Minimum found = minimize(Objective::pointwise(bowl), cube(4));
    check(found.value < 1e-20 && found.x.isApproxToConstant(1, 1e-9));
    check(found.evaluations == 8000 && found.stop == Stop::Budget);
    check(found.history.back().value == found.value);
});

const Test gradient("L-BFGS uses a gradient in place of differences", [] {
    const auto sloped = [](const VectorXd& x, VectorXd& slopes) {
        slopes = 2 * (x.array() - 1);
        return bowl(x);
    };
    // One gradient by differences would take more than this whole budget.
    const Minimum found = minimize(Objective::pointwise(bowl, sloped), cube(500),
                                   {.max_evals = 200, .target = 1e-15});
    check(found.stop == Stop::Target && found.gradients > 0);
});

const Test text("an objective from text has its exact gradient", [] {
    const Objective objective = Objective::parse("t = a*x; t*y^2", {"x", "y", "z"}, {{"a", 3}});
    VectorXd slopes(3);
    check(objective.gradient(Eigen::Vector3d(2, 5, 7), slopes) == 150);
    check(slopes == Eigen::Vector3d(75, 60, 0));
    check(throws<std::invalid_argument>("x, y, z", [&] { minimize(objective, cube(2)); }));
});

const Test budget("no method passes its budget or its bounds, wherever it is cut off", [] {
    for (const Method method : methods) {
        for (Index most = 1; most < 1500; most += 1 + most / 8) {
            Index calls = 0;
            const auto slope = [&](const VectorXd& x) {
                check(x.cwiseAbs().maxCoeff() <= 5);
                ++calls;
                return x.sum();
            };
            minimize(Objective::pointwise(slope), cube(3), {.method = method, .max_evals = most});
            check(calls == most);
        }
    }
});

const Test threads("threads share a slow batch, and change nothing", [] {
    const std::thread::id caller = std::this_thread::get_id();
    std::atomic<bool> helped = false;
    const auto slow = [&](const VectorXd& x) {
        if (std::this_thread::get_id() != caller) {
            helped = true;
        }
        std::this_thread::sleep_for(std::chrono::microseconds(100));
        return bowl(x);
    };
    const Minimum shared = minimize(Objective::pointwise(slow, {}, true), cube(3),
                                    {.max_evals = 500, .execution = {.threads = 3}});
    check(helped &&
          shared.x == minimize(Objective::pointwise(bowl), cube(3), {.max_evals = 500}).x);
});

const Test ask_and_tell("ask and tell is the same search, and survives a move", [] {
    Optimizer first(cube(2), {.max_evals = 700});
    Optimizer optimizer = std::move(first);
    while (!optimizer.done()) {
        optimizer.tell((optimizer.ask().array() - 1).square().rowwise().sum());
    }
    check(optimizer.result().x ==
          minimize(Objective::pointwise(bowl), cube(2), {.max_evals = 700}).x);
    check(throws<std::invalid_argument>("done", [&] { optimizer.tell({}); }));
});

const Test told_again("a last batch told again, after its callback threw, ends the run", [] {
    bool failed = false;
    const auto fail_once = [&](const Minimum&) {
        if (!failed) {
            failed = true;
            throw std::runtime_error("once");
        }
        return false;
    };
    Optimizer optimizer(cube(2), {.max_evals = 3, .callback = fail_once});
    check(throws<std::runtime_error>("once", [&] { optimizer.tell(RealVector::Zero(3)); }));
    optimizer.tell(RealVector::Zero(3));
    check(optimizer.done());
});

const Test distributions("random numbers have their distributions' moments", [] {
    optimize::Random random(0);
    const Eigen::ArrayXXd normal = random.normal(1001, 200);
    const Eigen::ArrayXXd uniform = random.uniform(1001, 200);
    check(near(normal.mean(), 0, 0.01) && near(normal.square().mean(), 1, 0.015));
    check(near(normal.square().square().mean(), 3, 0.1));
    check(near(uniform.mean(), 0.5, 0.003) && near(uniform.square().mean(), 1.0 / 3, 0.003));
    double second = 0;
    for (int draw = 0; draw < 10'000; ++draw) {
        second += static_cast<double>(random.roulette(Eigen::Vector3d(1, 3, 0)));
    }
    check(near(second, 7500, 200));
});

const Test lopsided("a line search finds a lopsided minimum among many", [] {
    const auto f = [](double t) {
        const double u = (t - 0.3) * (t > 0.3 ? 100 : 10);
        return u * u + 10 * (1 - std::cos(6 * u));
    };
    optimize::Line line({0.9, f(0.9)});
    for (int sample = 0; sample < 200; ++sample) {
        const double t = line.next();
        line.add({t, f(t)});
    }
    check(near(line.best().at, 0.3, 1e-7));
});

const Test fitness("each term of the extended fitness", [] {
    // Bees 1 and 2 join drone 0, bee 3 joins drone 1, and bee 4 joins drone 2. Among all seven, the
    // drones' energies are 7, 4 and 1, and the bees' are 6, 3, 5 and 2.
    const optimize::Population drones{Eigen::RowVector3d(1, 5, 10), Eigen::Vector3d(1, 4, 7)};
    const optimize::Population bees{Eigen::RowVector4d(0, 2, 6, 12), Eigen::Vector4d(2, 5, 3, 6)};
    const optimize::ExtendedFitness extended(drones, bees);
    const auto middle = [&](const std::array<double, 4>& weights) {
        return extended(VectorXd::Zero(1), weights)(1);
    };
    check(near(middle({1, 0, 0, 0}), (6.0 - 3) / (12 - 3), 1e-15));
    check(near(middle({0, 1, 0, 0}), (5.0 / 4 - 4.5 / 7) / (2 - 4.5 / 7), 1e-15));
    check(near(middle({0, 0, 1, 0}), (5.0 - 1) / (10 - 1), 1e-15));
    check(extended(VectorXd::Zero(1), {0, 0, 0, 1}) == Eigen::Vector3d(0.5, 0, 1));
});

} // namespace
} // namespace iterata::tests
