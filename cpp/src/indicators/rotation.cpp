#include "expr/derivative.hpp"
#include "indicators/averager.hpp"
#include "indicators/rotor.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace iterata {
namespace {

using namespace indicators;

constexpr double turn = 2 * std::numbers::pi;

/// The recorded values. A move that is only known up to whole turns is taken both ways.
enum Move : std::uint8_t { Shortest, Forwards, AsItIs };

struct RotationRows : Rows {
    using Rows::Rows;
    int least = take(3); // of each recorded value
    int greatest = take(3);
    int period = take();
    int centre = take(2);
    int scale = take(2);
    int offset = take(2);   // from the centre, at the end
    int jacobian = take(4); // there
};

void record_with_ranges(Loop& loop, const RotationRows& rows, const std::vector<Expr>& values) {
    for (int i = 0; i < std::ssize(values); ++i) {
        loop.record.push_back(values[i].id);
        loop.each_step(rows.least + i, min(loop.row(rows.least + i), values[i]));
        loop.each_step(rows.greatest + i, max(loop.row(rows.greatest + i), values[i]));
    }
}

class Turning {
  public:
    Turning(const Job& job, const RotationOptions& options)
        : job_(job), model_(job.model()), options_(options), rows_(model_),
          rotor_(rotor_of(job.map(), options)) {}

    [[nodiscard]] bool planar() const { return rotor_.kind == Kind::Planar; }

    [[nodiscard]] const Kernel& moves(bool kicked) const {
        return iterating(job_, name("turns"), kicked, [&](Loop& loop) { add_moves(loop); });
    }

    [[nodiscard]] const Kernel& offsets(bool kicked) const {
        return iterating(job_, name("offsets"), kicked, [&](Loop& loop) {
            record_with_ranges(loop, rows_, {offset(loop, 0, false), offset(loop, 1, false)});
        });
    }

    void follow(Block& block, Averager& sums, PointIndices points, Average& result) const {
        block.iterate(options_.transient);
        if (planar()) {
            find_centres(block);
        }
        block.lanes.fill(rows_.period, 1, options_.period);
        run(block, sums);
        if (planar()) {
            block.run(ending(), {});
        }
        for (int lane = 0; lane < block.count(); ++lane) {
            const auto [value, error] = read(block.lanes, sums, lane);
            const bool bounded = block.departure(lane).step < 0;
            store_average(result, points[lane], bounded ? value : dynamics::nan, error, 1);
        }
    }

  private:
    [[nodiscard]] std::string name(const std::string& purpose) const {
        return purpose + " " + std::to_string(static_cast<int>(rotor_.kind)) + " " +
               std::to_string(rotor_.variables.front()) + " " +
               std::to_string(rotor_.variables.back());
    }

    /// From the centre, the short way round for an angle.
    Expr offset(Loop& loop, int axis, bool next) const {
        const int i = rotor_.variables[axis];
        const Expr plain =
            (next ? next_state(loop, i) : loop.row(i)) - loop.row(rows_.centre + axis);
        if (!model_.angles[i]) {
            return plain;
        }
        const Expr period = loop.graph.at(model_.angles[i].period);
        return plain - period * call(Op::Round, plain * (1 / period));
    }

    void add_moves(Loop& loop) const {
        const int i = rotor_.variables[0];
        const auto lifted = [&] {
            return lifted_move(loop, model_, i) * (1 / abs(loop.graph.at(model_.angles[i].period)));
        };
        if (rotor_.kind == Kind::Lifted) {
            loop.record = {lifted().id};
        } else if (rotor_.kind == Kind::Sheared) {
            // As written, and cut opposite the other angle's wrap, which is at 0 or at half a turn.
            const Expr move = lifted();
            const bool at_zero =
                loop.graph.at(model_.angles[added_angle(model_, i)].start).constant() == 0;
            record_with_ranges(loop, rows_,
                               {move, move - (at_zero ? call(Op::Round, move) : floor(move))});
        } else if (rotor_.kind == Kind::Periodic) {
            const Expr move = (next_state(loop, i) - loop.row(i)) * (1 / loop.row(rows_.period));
            record_with_ranges(loop, rows_,
                               {move - call(Op::Round, move), move - floor(move), move});
        } else {
            const auto scaled = [&](int axis, bool next) {
                return offset(loop, axis, next) * loop.row(rows_.scale + axis);
            };
            const Expr cross =
                scaled(0, false) * scaled(1, true) - scaled(1, false) * scaled(0, true);
            const Expr dot =
                scaled(0, false) * scaled(0, true) + scaled(1, false) * scaled(1, true);
            const Expr move = (1 / turn) * call(Op::Atan2, cross, dot);
            record_with_ranges(loop, rows_, {move, move - floor(move)});
        }
    }

    [[nodiscard]] const Kernel& ending() const {
        return job_.kernel(name("ending"), [&] {
            Loop loop;
            loop.graph = model_.graph;
            std::array<Expr, 4> slopes;
            slopes.fill(loop.graph.constant(rows_.dimension == 2 ? 0 : dynamics::nan));
            if (rows_.dimension == 2) {
                const int first = rotor_.variables[0];
                for (const auto& [i, j, slope] : expr::jacobian(loop.graph, model_.next, 2)) {
                    slopes[2 * (i ^ first) + (j ^ first)] = loop.graph.at(slope);
                }
            }
            for (int cell = 0; cell < 4; ++cell) {
                loop.each_step(rows_.jacobian + cell, slopes[cell]);
            }
            for (int axis = 0; axis < 2; ++axis) {
                loop.each_step(rows_.offset + axis, offset(loop, axis, false));
            }
            return loop;
        });
    }

    void run(Block& block, Averager& sums) const {
        block.lanes.fill(rows_.least, 3, infinity);
        block.lanes.fill(rows_.greatest, 3, -infinity);
        sums.run(options_.steps);
    }

    /// Runs the orbits once for their means and sizes, and puts them back.
    void find_centres(Block& block) const {
        Lanes& lanes = block.lanes;
        const std::vector<int> moved = moving_rows(model_);
        Lanes starts(Rows(model_).count(), lanes.width());
        starts.copy_from(lanes, moved);
        for (int axis = 0; axis < 2; ++axis) {
            std::copy_n(lanes[rotor_.variables[axis]], lanes.width(), lanes[rows_.centre + axis]);
        }
        if (options_.centre) {
            lanes.fill(rows_.centre, 1, options_.centre->first);
            lanes.fill(rows_.centre + 1, 1, options_.centre->second);
        }
        Averager sums(block, offsets(block.kicked()));
        run(block, sums);
        lanes.copy_from(starts, moved, block.live());
        for (int axis = 0; axis < 2; ++axis) {
            for (int lane = 0; lane < block.count(); ++lane) {
                const double shift = options_.centre ? 0 : sums.mean(axis, lane);
                const double reach = std::max(lanes[rows_.greatest + axis][lane] - shift,
                                              shift - lanes[rows_.least + axis][lane]);
                lanes[rows_.centre + axis][lane] += shift;
                lanes[rows_.scale + axis][lane] = reach > noise(lanes, axis, lane) ? 1 / reach : 0;
            }
        }
    }

    [[nodiscard]] double noise(const Lanes& lanes, int axis, int lane) const {
        return 1e-12 * std::abs(lanes[rows_.centre + axis][lane]) + 1e-290;
    }

    [[nodiscard]] bool ends_at_centre(const Lanes& lanes, int lane) const {
        return std::ranges::all_of(std::array{0, 1}, [&](int axis) {
            const double distance = std::abs(lanes[rows_.offset + axis][lane]);
            const double coupling = std::abs(lanes[rows_.jacobian + 1 + axis][lane]);
            return distance * lanes[rows_.scale + axis][lane] < 1e-6 ||
                   distance <=
                       std::max(noise(lanes, axis, lane), coupling * noise(lanes, 1 - axis, lane));
        });
    }

    /// Rounding hides how an orbit turns once it has reached a fixed point, but the multiplier of
    /// its approach does not.
    [[nodiscard]] double turn_of_multiplier(const Lanes& lanes, int lane) const {
        const auto slope = [&](int cell) { return lanes[rows_.jacobian + cell][lane]; };
        const double skew = slope(0) - slope(3);
        const double square = -skew * skew - 4 * slope(1) * slope(2);
        const double imaginary = square > 0 ? std::copysign(std::sqrt(square), slope(2)) : 0;
        return std::atan2(imaginary, slope(0) + slope(3)) / turn;
    }

    [[nodiscard]] std::pair<double, double> read(const Lanes& lanes, const Averager& sums,
                                                 int lane) const {
        if (rotor_.kind == Kind::Lifted) {
            return {sums.mean(0, lane), sums.error(0, lane)};
        }
        if (planar() && ends_at_centre(lanes, lane)) {
            return {turn_of_multiplier(lanes, lane), 0};
        }
        const auto least = [&](int value) { return lanes[rows_.least + value][lane]; };
        const auto greatest = [&](int value) { return lanes[rows_.greatest + value][lane]; };
        const auto range = [&](int value) { return greatest(value) - least(value); };
        if (rotor_.kind == Kind::Sheared) {
            const int way = range(1) < 0.9 * range(0) ? 1 : 0;
            return {sums.mean(way, lane), sums.error(way, lane)};
        }
        // A variable that never jumps, or that drifts away, is not wrapped: it is its own lift.
        if (rotor_.kind == Kind::Periodic &&
            (std::max(-least(AsItIs), greatest(AsItIs)) < 0.5 ||
             std::abs(sums.mean(AsItIs, lane)) * static_cast<double>(options_.steps) > 4)) {
            return {sums.mean(AsItIs, lane), sums.error(AsItIs, lane)};
        }
        // The moves fill an arc, and the way that does not cut it has the smaller range.
        const Move way = range(Forwards) < range(Shortest) ? Forwards : Shortest;
        const double mean = sums.mean(way, lane);
        // An error must not send the value to the other end of its range.
        const double slack = 1e-9 + std::min(2 * sums.error(way, lane), 0.01);
        const double whole = planar() ? std::ceil(mean - 0.5 - slack) : std::floor(mean + slack);
        return {mean - whole, sums.error(way, lane)};
    }

    const Job& job_;
    const expr::Model& model_;
    const RotationOptions& options_;
    RotationRows rows_;
    Rotor rotor_;
};

} // namespace

Average rotation_number(const Map& map, const RotationOptions& options) {
    require_steps(options, 2);
    if (!(options.period >= 0 && options.period < infinity)) {
        throw std::invalid_argument("period must be positive and finite, not " +
                                    quote(options.period));
    }
    if (options.centre && !std::isfinite(options.centre->first + options.centre->second)) {
        throw std::invalid_argument("centre must be finite, not (" + quote(options.centre->first) +
                                    ", " + quote(options.centre->second) + ")");
    }
    Job job(map, options.sweep, options.execution);
    Average result = averages_for(job);
    job.lay_out(RotationRows(job.model()));
    const Turning turning(job, options);
    job.expect(job.plain(), options.transient);
    job.expect(turning.moves(false), options.steps);
    if (turning.planar()) {
        job.expect(turning.offsets(false), options.steps);
    }
    const auto make = [&](Block& block) -> Measure {
        const Kernel& kernel = turning.moves(block.kicked());
        return [&, sums = std::make_shared<Averager>(block, kernel)](PointIndices points) {
            turning.follow(block, *sums, points, result);
            return std::nullopt;
        };
    };
    const Index steps = options.transient + options.steps * (turning.planar() ? 2 : 1);
    follow_orbits(job, steps, result.escapes, result.trapped, make);
    return result;
}

} // namespace iterata
