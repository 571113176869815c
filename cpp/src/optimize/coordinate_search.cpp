// A global search along each coordinate.

#include "optimize/line.hpp"
#include "optimize/local_searches.hpp"

#include <cmath>

namespace iterata::optimize {
namespace {

constexpr int most_rounds = 400;
constexpr int patience = 80; // rounds without a gain
constexpr int most_sweeps = 3;
constexpr int samples_a_line = 16;

/// Adds a sample to each of the lines through `x`.
Task sample_each(Search& search, const VectorXd& x, std::vector<Line>& lines) {
    VectorXd moved(x.size());
    VectorXd values;
    for (Index i = 0; i < x.size(); ++i) {
        moved(i) = lines[i].next();
    }
    co_await probe_axes(search, x, moved, values);
    for (Index i = 0; i < x.size(); ++i) {
        lines[i].add({moved(i), values(i)});
    }
}

/// Whether the changes that come of moving one coordinate at a time add up to that of moving all.
Task test_additivity(Search& search, const Candidate& origin, bool& additive) {
    Candidate far{search.random.uniform(search.dimension(), 1)};
    VectorXd values;
    co_await search.evaluate(far);
    co_await probe_axes(search, origin.x, far.x, values);
    const VectorXd changes = values.array() - origin.value;
    const double surplus = std::abs(far.value - origin.value - changes.sum());
    const double rounding = 1e-14 * std::abs(origin.value) * static_cast<double>(changes.size());
    additive = std::isfinite(surplus) && surplus < 1e-7 * changes.lpNorm<1>() + rounding;
}

/// In a sum of functions of one variable each, the lines are independent and can go deep at once.
Task search_together(Search& search, Candidate& brood) {
    const VectorXd origin = brood.x;
    std::vector<Line> lines;
    for (const double at : origin) {
        lines.emplace_back(Line::Sample{at, brood.value});
    }
    for (int round = 0, idle = 0; round < most_rounds && idle < patience; ++round, ++idle) {
        co_await sample_each(search, origin, lines);
        Candidate joined{origin};
        for (Index i = 0; i < origin.size(); ++i) {
            joined.x(i) = lines[i].best().at;
        }
        if (joined.x != brood.x) {
            co_await search.evaluate(joined);
            idle = clearly_below(joined.value, brood.value) ? 0 : idle;
            brood.keep_better(joined);
        }
    }
}

/// One line after another, each through the best point so far.
Task sweep(Search& search, Candidate& brood) {
    for (Index i = 0; i < search.dimension(); ++i) {
        Line line({brood.x(i), brood.value});
        Candidate trial = brood;
        for (int sample = 0; sample < samples_a_line; ++sample) {
            trial.x(i) = line.next();
            co_await search.evaluate(trial);
            line.add({trial.x(i), trial.value});
            brood.keep_better(trial);
        }
    }
}

} // namespace

Task coordinate_search(Search& search, Candidate& brood) {
    if (!std::isfinite(brood.value)) {
        co_return;
    }
    bool additive = false;
    co_await test_additivity(search, brood, additive);
    if (additive) {
        co_await search_together(search, brood);
        co_return;
    }
    for (int sweeps = 0; sweeps < most_sweeps; ++sweeps) {
        const double before = brood.value;
        co_await sweep(search, brood);
        if (before - brood.value <= brood.value - search.result.value) {
            break; // another such gain would still not make it the best
        }
    }
}

} // namespace iterata::optimize
