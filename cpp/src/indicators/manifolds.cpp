#include "iterata/manifolds.hpp"

#include "exec/memory.hpp"
#include "indicators/growth.hpp"
#include "indicators/view.hpp"
#include "skeleton/newton.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace indicators;
using dynamics::quote;

void check(const Map& map, const ManifoldOptions& options) {
    if (map.dimension() != 2) {
        throw std::invalid_argument("manifolds needs a planar map, and the dimension of " +
                                    dynamics::title_of(map) + " is " +
                                    std::to_string(map.dimension()));
    }
    dynamics::require_parameters(map);
    if (!(options.resolution >= 1e-6 && options.resolution <= 0.1)) {
        throw std::invalid_argument("resolution must be from 1e-6 to 0.1, not " +
                                    quote(options.resolution));
    }
    if (!(options.length > 0 && options.length <= 1e7 * options.resolution)) {
        throw std::invalid_argument("length must be positive and at most 1e7 times the "
                                    "resolution, not " +
                                    quote(options.length));
    }
    exec::require_memory(2000 * options.length / options.resolution, "the manifolds",
                         "use a shorter length or a coarser resolution");
}

} // namespace

Manifolds manifolds(const Map& map, const std::vector<Table<double>>& saddles,
                    const ManifoldOptions& options) {
    check(map, options);
    if (saddles.empty()) {
        throw std::invalid_argument("manifolds needs at least one saddle");
    }
    Manifolds result;
    std::vector<Table<double>> exact;
    std::vector<Index> firsts;
    for (const Table<double>& points : saddles) {
        const Eigen::VectorXd cycle = skeleton::polished(map, options.execution, points, "cycle");
        exact.emplace_back(Eigen::Map<const Table<double>>(cycle.data(), points.rows(), 2));
        firsts.push_back(result.saddles.rows());
        result.saddles.conservativeResize(firsts.back() + points.rows(), 2);
        result.saddles.bottomRows(points.rows()) = exact.back();
    }
    const View view = view_of(map, result.saddles, options);
    result.bounds = view.bounds;

    // A task is one manifold of one cycle, the unstable first.
    const Index tasks = 2 * std::ssize(saddles);
    std::vector<Manifolds> parts(tasks);
    const auto work = [&](exec::Worker& worker) {
        for (Index task = 0; (task = worker.claim()) < tasks;) {
            Plane plane(map, options.execution, view.window, view.world, worker);
            const bool stable = task % 2 == 1;
            if (stable ? options.stable : options.unstable) {
                parts[task] = trace(plane, exact[task / 2], firsts[task / 2], stable, options);
            }
            for (Index k = 0; stable && k < exact[task / 2].rows(); ++k) {
                result.saddles.row(firsts[task / 2] + k) =
                    plane.shown(exact[task / 2].row(k).transpose());
            }
            worker.credit(1 / static_cast<double>(tasks));
        }
    };
    const auto progress = [&](double done) {
        if (options.execution.progress) {
            options.execution.progress(done);
        }
    };
    const Index threads =
        map.engine().model().opaque() ? 1 : exec::allowed_threads(options.execution);
    exec::run_workers(static_cast<int>(std::min(threads, tasks)), progress, work);
    for (Manifolds& part : parts) {
        std::ranges::move(part.curves, std::back_inserter(result.curves));
        std::ranges::move(part.omitted, std::back_inserter(result.omitted));
        result.invertible = result.invertible && part.invertible;
        result.truncated = result.truncated || part.truncated;
    }
    if (result.curves.empty() && !result.omitted.empty()) {
        throw std::invalid_argument(result.omitted.front());
    }
    return result;
}

} // namespace iterata
