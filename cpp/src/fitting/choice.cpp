#include "fitting/choice.hpp"

#include "fitting/bootstrap.hpp"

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
    return std::lround(std::clamp(3 / std::max(growth, 1e-3), 6.0, 25.0));
}

Volley unaimed(const Problem& problem, const Vector& x, Index length) {
    const Variances noise = variances_at(problem, x);
    return {cut(*problem.data, length),
            (noise.process + noise.observation).cwiseSqrt().cwiseInverse(),
            x.head(problem.data->parameters)};
}

/// Schwarz's price, in log-likelihood, for one more unknown.
double price_of_unknown(const Data& data) { return std::log(data.counted.sum()) / 2; }

/// Whether the filter leaves room for there being no process noise. Where errors grow, it takes
/// its own error of linearising for a little of that, so there its likelihood cannot decide.
bool may_be_deterministic(const Likelihood& likelihood, const Quadratic& kalman, double growth) {
    if (growth > 0.1) {
        return log_ratio(kalman.x) < -1;
    }
    return log_ratio(kalman.x) < 0 &&
           without_process_noise(likelihood, kalman.x).value <
               kalman.value + price_of_unknown(*likelihood.filter->problem().data);
}

/// Whether shooting's estimate of the noise is the filter's, within their errors.
bool explains_as_well(double variance, const Quadratic& kalman) {
    const bool negligible = log_ratio(kalman.x) < -4;
    return variance <= (negligible ? 1.5 : 1.2) * kalman.variance;
}

} // namespace

Solution choose_filter(const Data& data, const Estimates& estimates, Loss wanted) {
    const double price = price_of_unknown(data);
    const bool simple = wanted == Loss::Auto
                            ? estimates.one_step.value <= estimates.kalman.value + price
                            : wanted == Loss::OneStep;
    const Quadratic& chosen = simple ? estimates.one_step : estimates.kalman;
    return {simple ? Loss::OneStep : Loss::Kalman, chosen, chosen.value};
}

Solution consider_shooting(const Likelihood& likelihood, Solution kalman, const FitOptions& options,
                           exec::Worker& worker) {
    constexpr Index least_freedom = 3;
    const Problem& problem = likelihood.filter->problem();
    const Vector& x = kalman.filter.x;
    const bool asked = options.loss == Loss::Shooting;
    const double growth = growth_rate(likelihood, x);
    if (!asked &&
        !(options.loss == Loss::Auto && may_be_deterministic(likelihood, kalman.filter, growth))) {
        return kalman;
    }
    const Index length = options.segment > 0 ? options.segment : segment_length(growth);
    Shooting shooting(problem, problem.scaled, unaimed(problem, x, length), worker);
    const Volley& volley = shooting.volley();
    double variance = std::numeric_limits<double>::infinity();
    optimize::Random random(options.seed);
    if (volley.freedom() >= least_freedom) {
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
    if (!asked && !explains_as_well(variance, kalman.filter)) {
        return kalman;
    }
    Solution solution{Loss::Shooting, kalman.filter, kalman.least,
                      length,         volley,        shooting.paths()};
    solution.filter =
        with_parameters(likelihood, x, Bootstrap(problem, solution, worker).unbiased(random));
    solution.least = std::min(solution.least, solution.filter.value);
    return solution;
}

} // namespace iterata::fitting
