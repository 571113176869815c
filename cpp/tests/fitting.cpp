#include "check.hpp"

#include <iterata/iterata.hpp>

#include <limits>

namespace iterata::tests {
namespace {

constexpr double gap = std::numeric_limits<double>::quiet_NaN();

/// Hénon's x alone, with an irregular error of up to `error`.
Table<double> henon_series(Index rows, double error) {
    Table<double> series = Table<double>::Constant(rows, 2, gap);
    double x = 0.63;
    double y = 0.1;
    for (Index row = 0; row < rows; ++row) {
        series(row, 0) = x + error * std::sin(static_cast<double>(row * row));
        y = 0.3 * std::exchange(x, 1 - 1.4 * x * x + y);
    }
    return series;
}

Map henon() { return Map::parse("x' = 1 - a*x^2 + y; y' = b*x"); }

FitOptions options(Loss loss, int threads = 1) {
    return {.free = {{"a", 0, 2}, {"b", -1, 1}},
            .loss = loss,
            .bootstrap = 8,
            .max_evals = 500,
            .execution = {.threads = threads}};
}

const Test exact("exact data give the parameters, the hidden start and the future", [] {
    const Table<double> series = henon_series(43, 0);
    const Fit found = fit(henon(), {series.topRows(40)}, options(Loss::OneStep));
    const std::vector<double>& inputs = found.map.inputs();
    check(near(inputs[1], 0.1, 1e-9) && near(inputs[2], 1.4, 1e-9) && near(inputs[3], 0.3, 1e-9));
    const Table<double> futures = forecast(found.map, found.ensemble, {.steps = 3, .members = 70});
    check(near(futures(69, 4), series(42, 0), 1e-6));
});

const Test threads("no loss depends on the threads, with gaps and replicates", [] {
    Table<double> series = henon_series(120, 0.01);
    series(17, 0) = series(90, 0) = gap;
    const std::vector<Table<double>> replicates{series.topRows(50), series.bottomRows(70)};
    for (const Loss loss : {Loss::Shooting, Loss::Kalman}) {
        const Fit found = fit(henon(), replicates, options(loss));
        check(near(found.map.inputs()[2], 1.4, 0.02));
        check(
            (found.ensemble.samples == fit(henon(), replicates, options(loss, 3)).ensemble.samples)
                .all());
    }
});

const Test refusals("a series of the wrong shape is refused", [] {
    check(throws<std::invalid_argument>("2 columns, not the shape (9, 1)", [] {
        fit(henon(), {Table<double>::Zero(9, 1)}, options(Loss::Auto));
    }));
    check(throws<std::invalid_argument>("rows must be at least 1",
                                        [] { fit(henon(), {}, options(Loss::Auto)); }));
    check(throws<std::invalid_argument>("not from a fit", [] { forecast(henon(), {}); }));
});

} // namespace
} // namespace iterata::tests
