#include "dynamics/checks.hpp"
#include "dynamics/loops.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"
#include "fitting/scale.hpp"
#include "optimize/random.hpp"

#include <cmath>
#include <random>

namespace iterata {
namespace {

constexpr int width = exec::max_width;

void check(const Map& map, const Ensemble& ensemble, const ForecastOptions& options) {
    const Index d = map.dimension();
    if (ensemble.samples.rows() == 0 || ensemble.samples.rows() != ensemble.ends.rows() ||
        ensemble.samples.cols() != std::ssize(ensemble.parameters) || ensemble.ends.cols() != d ||
        ensemble.process_sd.size() != d || ensemble.observation_sd.size() != d ||
        ensemble.floor.size() != d) {
        throw std::invalid_argument("the ensemble is not from a fit of " + dynamics::title_of(map));
    }
    dynamics::require_range("steps", options.steps, 1, dynamics::max_steps);
    dynamics::require_range("members", options.members, 1, dynamics::max_steps);
    exec::require_memory(8.0 * static_cast<double>(d * options.steps) *
                             static_cast<double>(options.members),
                         "the forecast's members", "use fewer steps");
}

/// Members take the samples in turn.
void load(exec::Lanes& lanes, const Map& map, const Ensemble& ensemble, Index first) {
    for (int input = 0; input < std::ssize(map.inputs()); ++input) {
        lanes.fill(input, 1, map.inputs()[input]);
    }
    for (int lane = 0; lane < width; ++lane) {
        const Index sample = (first + lane) % ensemble.samples.rows();
        for (int i = 0; i < map.dimension(); ++i) {
            lanes[i][lane] = ensemble.ends(sample, i);
        }
        for (Index p = 0; p < ensemble.samples.cols(); ++p) {
            lanes[map.input_index(ensemble.parameters[p], "the ensemble")][lane] =
                ensemble.samples(sample, p);
        }
    }
}

double disturbed(double x, const fitting::Scale& scale, double deviation, double floor,
                 optimize::Random& random) {
    if (!(std::abs(x) <= exec::escape_radius)) {
        return dynamics::nan;
    }
    if (deviation > 0) {
        x = scale.inverse(scale.of(std::max(x, floor)) + deviation * random.normal());
    }
    return std::max(x, floor);
}

double counted(double mean, std::mt19937_64& counter) {
    const bool countable = mean > 0 && mean < 1e15;
    return countable ? static_cast<double>(std::poisson_distribution<Index>(mean)(counter)) : mean;
}

} // namespace

Table<double> forecast(const Map& map, const Ensemble& ensemble, const ForecastOptions& options) {
    check(map, ensemble, options);
    const expr::Model& model = map.engine().model();
    const int d = map.dimension();
    const exec::Kernel& kernel =
        map.engine().kernel("forecast", width, [&] { return dynamics::iteration(model, false); });
    Table<double> futures(options.members, options.steps * d);
    exec::Lanes lanes(dynamics::Rows(model).count(), width);
    optimize::Random random(options.seed);
    std::mt19937_64 counter(options.seed);

    const auto add_noise = [&](Index first, int count, Index step) {
        for (int i = 0; i < d; ++i) {
            const fitting::Scale scale(model, i, ensemble.noise);
            const bool counts = ensemble.noise == Noise::Poisson && ensemble.floor(i) == 0;
            for (int lane = 0; lane < count; ++lane) {
                double& x = lanes[i][lane];
                x = disturbed(x, scale, ensemble.process_sd(i), ensemble.floor(i), random);
                const double seen =
                    disturbed(x, scale, ensemble.observation_sd(i), ensemble.floor(i), random);
                futures(first + lane, step * d + i) = counts ? counted(seen, counter) : seen;
            }
        }
    };
    exec::run_workers(1, options.execution.progress, [&](exec::Worker& worker) {
        for (Index first = 0; first < options.members; first += width) {
            const int count = static_cast<int>(std::min<Index>(width, options.members - first));
            load(lanes, map, ensemble, first);
            for (Index step = 0; step < options.steps; ++step) {
                kernel.run(lanes, {.lanes = count}, options.execution);
                add_noise(first, count, step);
                worker.tick(count * (kernel.cost() + 50 * d));
            }
            worker.credit(count / static_cast<double>(options.members));
        }
    });
    return futures;
}

} // namespace iterata
