// Arrays cross between the library and code that is compiled for wider vectors, in both directions.

#include <iterata/iterata.hpp>

#include <Eigen/LU>

#include <cassert>

namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

bool arrays_cross() {
    const iterata::Map ring = iterata::logistic_lattice(12).map();
    for (int count = 1; count <= 12; ++count) { // arrays of each size lie at other addresses
        iterata::Spectrum spectrum = iterata::lyapunov(ring, {.steps = 50, .count = count});
        spectrum.exponents *= spectrum.exponents;
        spectrum.errors.resize(3, 50);
        assert(spectrum.exponents.sum() > 0);
    }
    const VectorXd state = VectorXd::LinSpaced(12, 0.1, 0.4);
    const MatrixXd jacobian = ring.jacobian(ring(state));
    assert((jacobian * jacobian.partialPivLu().inverse()).isIdentity(1e-6));

    const auto bowl = [&](const VectorXd& x) { return (x - state).squaredNorm(); };
    const auto sloped = [&](const VectorXd& x, VectorXd& slopes) {
        slopes = 2 * (x - state);
        return bowl(x);
    };
    const iterata::Bounds box{-VectorXd::Ones(12), VectorXd::Ones(12)};
    const iterata::Objective objective = iterata::Objective::pointwise(bowl, sloped);
    assert(iterata::minimize(objective, box, {.max_evals = 2000}).x.isApprox(state, 1e-6));

    const iterata::Examples line{state, 2 * state};
    const iterata::Network network =
        iterata::train_regressor(line, {.hidden_layer_sizes = {}, .alpha = 0}).network;
    assert(network.predict(line.inputs).isApprox(line.targets, 1e-3));
    return true;
}

/// The library uses the very templates that this does.
bool templates_stay_apart() {
    MatrixXd own = MatrixXd::Identity(30, 30);
    own = own * own;
    own.resize(3, 3);
    VectorXd vector(3);
    vector.resize(5);
    const iterata::Map ring = iterata::logistic_lattice(20).map();
    const iterata::Table<double> uniform = iterata::Table<double>::Constant(1, 20, 1 - 1 / 3.99);
    const iterata::Controller controller =
        iterata::stabilize(ring, uniform, {.method = iterata::ControlMethod::Lqr});
    assert(std::abs(controller.multipliers(0)) < 1);
    return true;
}

/// Linking with -ffast-math makes this program flush subnormal numbers to zero.
bool subnormals_survive() {
    const iterata::Map map = iterata::Map::parse("x' = x*1e-160*1e-150*1e160*1e150", {}, {1});
    assert(std::abs(iterata::orbit(map, {.steps = 1}).states(1) - 1) < 1e-9);
    return true;
}

bool errors_cross() try {
    iterata::orbit(iterata::catalogue_map("henon"), {.steps = 100'000'000'000'000});
    return false;
} catch (const iterata::TooLarge&) {
    return true;
}

} // namespace

bool works_with_foreign_flags() {
    return arrays_cross() && templates_stay_apart() && subnormals_survive() && errors_cross();
}
