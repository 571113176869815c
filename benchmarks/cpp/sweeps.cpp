#include "textbook.hpp"
#include "timing.hpp"

#include <iterata/catalogue.hpp>
#include <iterata/lambda.hpp>
#include <iterata/lyapunov.hpp>
#include <iterata/orbit.hpp>

#include <cstdio>

namespace {

using namespace iterata;

struct Case {
    const char* name;
    const char* source;
    Map map;
    const char* parameter;
    double low;
    double high;
};

std::vector<Case> cases() {
    const auto henon = [](auto u, auto p) {
        return std::array{1 - p[0] * u[0] * u[0] + u[1], 0.3 * u[0]};
    };
    const auto ricker = [](auto x, auto p) { return x[0] * exp(p[0] * (1 - x[0])); };
    return {
        {"logistic", "text", catalogue_map("logistic").with_start({0.2}), "r", 2.8, 3.99},
        {"henon", "text", catalogue_map("henon").with_start({0.1, 0.1}), "a", 0.2, 1.4},
        {"henon", "lambda", Map::from_lambda(henon, {"x", "y"}, {{"a", 0}}, {0.1, 0.1}), "a", 0.2,
         1.4},
        {"lozi", "text", catalogue_map("lozi"), "a", 0.2, 1.7},
        {"ricker", "lambda", Map::from_lambda(ricker, {"x"}, {{"r", 0}}, {0.5}), "r", 1.5, 3.5},
        {"ikeda", "text", catalogue_map("ikeda"), "u", 0.3, 0.9},
    };
}

/// The first point of each case is a stable one, where rounding does not grow.
void require_agreement(double ours, double textbooks) {
    if (!(std::abs(ours - textbooks) < 0.02)) {
        throw std::logic_error("the textbook loop computes something else");
    }
}

void print_row(const Case& job, bool spectrum, int points, int steps) {
    const Sweep sweep{.over = {{job.parameter, linspace(job.low, job.high, points)}}};
    std::vector<double> out(points);
    const TextbookSweep loop = spectrum ? textbook(job.name).spectrum : textbook(job.name).iterate;
    const double theirs = seconds_of([&] { loop(sweep.over[0].values, steps, out); });
    const auto ours = [&](int threads) {
        const Execution execution{.threads = threads};
        return seconds_of([&] {
            require_agreement(spectrum ? lyapunov(job.map, {.sweep = sweep,
                                                            .transient = 0,
                                                            .steps = steps,
                                                            .execution = execution})
                                             .exponents.row(0)
                                             .sum()
                                       : orbit(job.map, {.sweep = sweep,
                                                         .transient = steps - 1,
                                                         .steps = 1,
                                                         .execution = execution})
                                             .states(0, job.map.dimension()),
                              out[0]);
        });
    };
    const double alone = ours(1);
    const double nanoseconds = 1e9 / points / steps;
    std::printf("| %s, %s | %s | %d x %d | %.3g | %.3g | %.1fx | %.1fx |\n", job.name, job.source,
                spectrum ? "spectrum" : "iterate", points, steps, theirs * nanoseconds,
                alone * nanoseconds, theirs / alone, theirs / ours(0));
}

} // namespace

void compare_sweeps() {
    std::printf("Nanoseconds for a step of one orbit, with %s.\n\n", instruction_set());
    std::puts(
        "| map | job | points x steps | textbook | one thread | ratio | ratio, all threads |");
    std::puts("|---|---|---|---|---|---|---|");
    for (const bool spectrum : {true, false}) {
        for (const Case& job : cases()) {
            print_row(job, spectrum, 64, 1000);
            print_row(job, spectrum, 4096, 2000);
        }
    }
}
