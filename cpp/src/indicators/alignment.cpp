#include "expr/derivative.hpp"
#include "indicators/balance.hpp"

#include <algorithm>
#include <cmath>

namespace iterata {
namespace {

using namespace indicators;
using Vector = std::vector<Expr>;

/// An orbit on its way to infinity aligns its tangents too, so it is watched for this much longer.
constexpr Index watched_steps = 1024;

struct AlignmentRows : BalancedRows {
    AlignmentRows(const expr::Model& model, int count)
        : BalancedRows(model), vectors(count), entries(take(Index{count} * dimension)) {}

    int vectors;
    int entries;        // [vector][variable]
    int least = take(); // the square of the volume at which to stop
    int going = take();
    int taken = take();
    // The squared index is the first over the second. Both are kept as they were at the stop.
    int volume = take();
    int lengths = take();
};

Expr dot(const Vector& a, const Vector& b) {
    Expr sum = a[0] * b[0];
    for (std::size_t i = 1; i < a.size(); ++i) {
        sum = sum + a[i] * b[i];
    }
    return sum;
}

/// Steps the tangents, and returns them in balanced variables with lengths near 1.
std::vector<Vector> step_tangents(Loop& loop, const expr::Model& model, const AlignmentRows& rows) {
    const int d = rows.dimension;
    std::vector<expr::Seed> seeds;
    seeds.reserve(Index{rows.vectors} * d);
    for (int cell = 0; cell < rows.vectors * d; ++cell) {
        seeds.push_back({cell % d, cell / d, loop.row(rows.entries + cell).id});
    }
    std::vector<Vector> images(rows.vectors, Vector(d, loop.graph.constant(0)));
    for (const auto& [i, k, value] : expr::differentiate(loop.graph, model.next, seeds, d)) {
        images[k][i] = loop.graph.at(value);
    }
    for (int k = 0; k < rows.vectors; ++k) {
        Expr size = loop.graph.constant(0);
        for (int i = 0; i < d; ++i) {
            size = expr::plus(size, abs(images[k][i]) * loop.row(rows.weights + i));
        }
        for (int i = 0; i < d; ++i) {
            const Expr entry = images[k][i] * call(Op::Unscale, size);
            loop.each_step(rows.entries + k * d + i, entry);
            images[k][i] = entry * loop.row(rows.weights + i);
        }
    }
    return images;
}

/// By modified Gram-Schmidt.
Expr squared_volume(std::vector<Vector> vectors) {
    if (vectors[0].size() == 2) {
        const Expr area = vectors[0][0] * vectors[1][1] - vectors[0][1] * vectors[1][0];
        return area * area;
    }
    Expr volume = vectors[0][0].number(1);
    for (auto lead = vectors.begin(); lead != vectors.end(); ++lead) {
        const Expr norm = dot(*lead, *lead);
        const Expr inverse = 1 / (norm + 1e-300);
        volume = expr::times(volume, norm);
        for (auto later = lead + 1; later != vectors.end(); ++later) {
            const Expr share = dot(*lead, *later) * inverse;
            for (std::size_t i = 0; i < lead->size(); ++i) {
                (*later)[i] = (*later)[i] - share * (*lead)[i];
            }
        }
    }
    return volume;
}

void add_index(Loop& loop, const expr::Model& model, const AlignmentRows& rows) {
    const std::vector<Vector> vectors = step_tangents(loop, model, rows);
    const Expr volume = squared_volume(vectors);
    Expr lengths = volume.number(1);
    for (const Vector& vector : vectors) {
        lengths = expr::times(lengths, dot(vector, vector));
    }
    const Expr going = loop.row(rows.going);
    loop.each_step(rows.volume, select(going, volume, loop.row(rows.volume)));
    loop.each_step(rows.lengths, select(going, lengths, loop.row(rows.lengths)));
    loop.each_step(rows.taken, loop.row(rows.taken) + going);
    loop.each_step(rows.going,
                   select(loop.row(rows.least) * lengths < volume, going, going.number(0)));
}

class Aligner {
  public:
    Aligner(Block& block, const Kernel& kernel, const AlignmentRows& rows,
            const AlignmentOptions& options, bool smaller)
        : block_(block), lanes_(block.lanes), kernel_(kernel), rows_(rows), options_(options),
          smaller_(smaller), seeds_(seed_frame(rows.dimension, rows.vectors)) {}

    void follow(Alignment& result) {
        block_.iterate(options_.transient);
        seed();
        for (Index sample = 0; sample < result.history.cols(); ++sample) {
            advance_to(options_.times[sample]);
            for (int lane = 0; lane < block_.count(); ++lane) {
                result.history(block_.point(lane), sample) = index(lane);
            }
        }
        advance_to(options_.steps);
        // With carry, where an orbit ends must not depend on when its neighbours stopped.
        const Index left = options_.steps - done_;
        block_.iterate(block_.job().chain_length() > 1 ? left : std::min(left, watched_steps));
        block_.store_escapes(result.escapes);
        for (int lane = 0; lane < block_.count(); ++lane) {
            store(lane, result);
        }
    }

  private:
    void seed() {
        balance(block_);
        for (int cell = 0; cell < seeds_.size(); ++cell) {
            const double* const weights = lanes_[rows_.weights + cell % rows_.dimension];
            for (int lane = 0; lane < block_.count(); ++lane) {
                lanes_[rows_.entries + cell][lane] = seeds_(cell) / weights[lane];
            }
        }
        // For two vectors at an angle a, GALI is sin(a) and SALI is 2 sin(a/2).
        const double square = options_.threshold * options_.threshold;
        lanes_.fill(rows_.least, 1, smaller_ ? square * (1 - square / 4) : square);
        lanes_.fill(rows_.going, 1, 1);
        lanes_.fill(rows_.taken, 1, 0);
        done_ = 0;
    }

    [[nodiscard]] LaneMask going() const {
        return block_.live() & exec::simd().outside(lanes_[rows_.going], 1, lanes_.width(), 0.5);
    }

    void advance_to(Index time) {
        while (done_ < time && going() != 0) {
            const Index steps = std::min(time - done_, std::clamp<Index>(done_ / 2, 16, 1024));
            advance(block_, kernel_, steps);
            done_ += steps;
        }
    }

    [[nodiscard]] double index(int lane) const {
        const double volume = lanes_[rows_.volume][lane];
        const double square = volume == 0 ? 0 : std::min(volume / lanes_[rows_.lengths][lane], 1.0);
        return std::sqrt(smaller_ ? 2 * square / (1 + std::sqrt(1 - square)) : square);
    }

    void store(int lane, Alignment& result) const {
        const Index point = block_.point(lane);
        const bool stopped = lanes_[rows_.going][lane] == 0;
        const auto taken = static_cast<Index>(lanes_[rows_.taken][lane]);
        std::int64_t& escape = result.escapes.step(point);
        if (stopped && escape > options_.transient + taken + watched_steps) {
            escape = -1;
            result.escapes.undefined(point) = false;
        }
        result.value(point) = escape < 0 ? index(lane) : dynamics::nan;
        result.steps(point) = stopped && !std::isnan(result.value(point)) ? taken : -1;
        if (escape >= 0) {
            result.history.row(point).setConstant(dynamics::nan);
        }
    }

    Block& block_;
    Lanes& lanes_;
    const Kernel& kernel_;
    const AlignmentRows& rows_;
    const AlignmentOptions& options_;
    bool smaller_;
    Eigen::MatrixXd seeds_;
    Index done_ = 0;
};

void check(const Map& map, Index count, const AlignmentOptions& options) {
    require_steps(options);
    require_times(options.times, options.steps);
    if (map.dimension() < 2) {
        throw std::invalid_argument("an alignment index needs two variables or more, and " +
                                    title_of(map) + " has one; use lyapunov");
    }
    require_range("count", count, 2, map.dimension());
    constexpr Index most_terms = 500'000;
    if (count * count * map.dimension() > most_terms) {
        throw TooLarge("count squared times the dimension may be at most " +
                       std::to_string(most_terms) + ", and count is " + std::to_string(count));
    }
    if (!(options.threshold >= 0 && options.threshold < 1)) {
        throw std::invalid_argument("threshold must be at least 0 and below 1, not " +
                                    quote(options.threshold));
    }
}

Alignment alignment(const Map& map, Index count, const AlignmentOptions& options, bool smaller) {
    check(map, count, options);
    Job job(map, options.sweep, options.execution);
    job.require_memory(8.0 * static_cast<double>(options.times.size()) + 25, " or fewer times");
    const AlignmentRows rows(job.model(), static_cast<int>(count));
    job.lay_out(rows);
    const Kernel& kernel = iterating(job, "alignment " + std::to_string(count), false,
                                     [&](Loop& loop) { add_index(loop, job.model(), rows); });
    job.expect(job.plain(), options.transient);
    job.expect(kernel, options.steps);

    Alignment result{job.column<double>(), job.column<std::int64_t>(),
                     job.table<double>(std::ssize(options.times)), job.escapes()};
    job.run([&](exec::Worker& worker) {
        Block block(job, worker);
        Aligner aligner(block, kernel, rows, options, smaller);
        while (block.load_next(options.transient + options.steps)) {
            aligner.follow(result);
        }
    });
    return result;
}

} // namespace

Alignment gali(const Map& map, Index count, const AlignmentOptions& options) {
    return alignment(map, count, options, false);
}

Alignment sali(const Map& map, const AlignmentOptions& options) {
    return alignment(map, 2, options, true);
}

} // namespace iterata
