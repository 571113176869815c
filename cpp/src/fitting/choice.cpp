#include "fitting/choice.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

/// The mean growth of errors in a step. By Bode's integral, it is how much wider the filter's
/// innovations are than the noise.
double growth_rate(const Likelihood& likelihood, const Vector& x) {
    const Problem& problem = likelihood.filter->problem();
    const Data& data = *problem.data;
    const Variances noise = variances_at(problem, x);
    const Innovations all = likelihood.filter->innovations(x.transpose());
    double sum = 0;
    for (Index entry = 0; entry < data.counted.size(); ++entry) {
        const int i = data.observed[entry % std::ssize(data.observed)];
        sum += data.counted(entry) *
               (all.log_variance(0, entry) - std::log(noise.process(i) + noise.observation(i)));
    }
    return sum / 2 / static_cast<double>(data.rows());
}

/// Long segments are more exact, until errors grow about twentyfold along one.
Index segment_length(double growth) {
    return std::lround(std::clamp(3 / std::max(growth, 1e-3), 4.0, 25.0));
}

Volley unaimed(const Problem& problem, const Vector& x, Index length) {
    const Variances noise = variances_at(problem, x);
    return {cut(*problem.data, length),
            (noise.process + noise.observation).cwiseSqrt().cwiseInverse(),
            x.head(problem.data->parameters)};
}

/// The filter at the parameters that shooting found, so that every loss has the same likelihood.
Quadratic filter_at(const Likelihood& likelihood, Vector x, const Vector& parameters) {
    const Bounds bounds = bounds_for(*likelihood.filter->problem().data, Loss::Kalman);
    x.head(parameters.size()) = parameters;
    return likelihood.maximise(x, holding(bounds, x, 0, parameters.size()));
}

} // namespace

Solution choose_filter(const Data& data, const Estimates& estimates, Loss wanted) {
    // Schwarz's price for one more unknown.
    const double price = std::log(data.counted.sum()) / 2;
    const bool simple = wanted == Loss::Auto
                            ? estimates.one_step.value <= estimates.kalman.value + price
                            : wanted == Loss::OneStep;
    return simple ? Solution{Loss::OneStep, estimates.one_step}
                  : Solution{Loss::Kalman, estimates.kalman};
}

Solution consider_shooting(const Likelihood& likelihood, Solution kalman, const FitOptions& options,
                           exec::Worker& worker) {
    // The filter takes its own error of linearising for a little process noise, so this is lenient.
    constexpr double most_log_ratio = -1;
    constexpr double most_excess = 1.1;
    constexpr Index least_freedom = 3;
    const Problem& problem = likelihood.filter->problem();
    const Vector& x = kalman.filter.x;
    const bool asked = options.loss == Loss::Shooting;
    if (!asked && (options.loss != Loss::Auto || x(x.size() - 1) > most_log_ratio)) {
        return kalman;
    }
    const Index length =
        options.segment > 0 ? options.segment : segment_length(growth_rate(likelihood, x));
    Shooting shooting(problem, problem.scaled, unaimed(problem, x, length), worker);
    const Volley& volley = shooting.volley();
    double variance = std::numeric_limits<double>::infinity();
    if (volley.freedom() >= least_freedom) {
        optimize::Random random(options.seed);
        shooting.aim(likelihood.filter->track(x).states, random);
        variance = volley.squares() / static_cast<double>(volley.freedom());
    }
    if (asked && !std::isfinite(variance)) {
        throw std::invalid_argument(
            "shooting cannot use segments of " + std::to_string(length) + " rows: " +
            (volley.freedom() < least_freedom
                 ? "too few values are left once each has its start; lengthen them"
                 : "some orbit escapes from every start tried; shorten them") +
            ", or use the loss kalman");
    }
    if (!asked && !(variance <= most_excess * kalman.filter.variance)) {
        return kalman;
    }
    return {Loss::Shooting, filter_at(likelihood, x, volley.parameters), length, volley,
            shooting.paths()};
}

} // namespace iterata::fitting
