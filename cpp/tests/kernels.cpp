// Kernels that only Python calls, so that the sanitizers see them too.

#include "check.hpp"

#include "models/neighbours.hpp"
#include "nn/hpm.hpp"

namespace iterata::tests {
namespace {

using models::Geometry;
using models::Strided;

const Test activation("the HPM kernel and its gradient, broadcast and on threads", [] {
    constexpr Index rows = 4001;
    constexpr Index columns = 101;
    const std::vector<double> h(rows * columns, 3);
    const std::vector<double> p(columns, 1);
    const double two = 2;
    const Geometry dense{{rows, columns}, {columns, 1}};
    const Strided whole{h.data(), dense};
    const Strided row{p.data(), {{columns}, {1}}};
    const Strided sigma{&two, {}};
    std::vector<double> first(h.size());
    std::vector<double> second(h.size());
    models::hpm<double>(dense, {whole, row, sigma, sigma}, {first.data(), second.data()}, 3);
    check(near(first.back(), 6 * std::atan(1), 1e-14));
    check(near(second.back(), 6 - 6 * std::atan(1), 1e-14));
    const auto sums =
        models::hpm_gradients<double>(dense, {whole, row, sigma, sigma, row, row},
                                      {first.data(), second.data(), nullptr, nullptr}, 3);
    check(near(first.back(), 2, 1e-14) && near(second.back(), 0, 1e-14));
    check(near((sums[0] + sums[1]) / (rows * columns), 3, 1e-10));
});

const Test neighbours("neighbours foretell the logistic map, and not its every tenth step", [] {
    const auto forecast_error = [](int stride) {
        std::vector<double> series(301);
        double x = 0.3;
        for (double& value : series) {
            for (int n = 0; n < stride; ++n) {
                x = 4 * x * (1 - x);
            }
            value = (x - 0.5) * std::sqrt(8);
        }
        return models::neighbour_errors(series, {.dimensions = {1, 3}, .horizons = {1, 2}}).at(2);
    };
    check(forecast_error(1) < forecast_error(10) - 2);
});

} // namespace
} // namespace iterata::tests
