#include "skeleton/trap.hpp"

#include "dynamics/tangents.hpp"
#include "iterata/orbit.hpp"
#include "skeleton/shooting.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::skeleton {
namespace {

// Orbits are looked at every 8 or 16 steps, so they are seen at one of any 16 successive points.
constexpr Index most_centres = 16;
constexpr unsigned cell_bits = 20;

/// Whether orbits from all over a box of these radii about each centre end on the cycle.
bool draws_in(const Map& map, const Attractor& cycle, const Shooting& angles, Index centres,
              const VectorXd& radii, const Execution& execution) {
    constexpr int probes = 64;
    const int d = map.dimension();
    Sweep sweep;
    for (int i = 0; i < d; ++i) {
        Axis& axis = sweep.at.emplace_back(Axis{map.variables()[i], std::vector<double>(probes)});
        for (int probe = 0; probe < probes; ++probe) {
            const double offset = dynamics::seed_entry(i, probe, d);
            const double inward = probe % 2 == 0 ? 0 : std::copysign(0.5, offset);
            axis.values[probe] =
                cycle.points(probe / 2 % centres, i) + radii(i) * (offset - inward);
        }
    }
    const double rate = std::clamp(-cycle.exponents(0), 1e-5, 1.0);
    const Index steps = 4 * cycle.period + 20 + static_cast<Index>(10 / rate);
    const Orbit ends =
        orbit(map, {.sweep = sweep, .transient = steps, .steps = 0, .execution = execution});
    for (int probe = 0; probe < probes; ++probe) {
        const auto near = [&](const auto& point) {
            int i = 0;
            while (i < d &&
                   std::abs(angles.difference(i, ends.states(probe, i), point(i))) < radii(i) / 8) {
                ++i;
            }
            return i == d;
        };
        // A probe outside the map's domain is no start that an orbit could reach.
        if (!ends.escapes.undefined(probe) &&
            std::none_of(cycle.points.rowwise().begin(), cycle.points.rowwise().end(), near)) {
            return false;
        }
    }
    return true;
}

} // namespace

Trap::Trap(const Map& map, const Attractor& attractor, const VectorXd& scale,
           const Execution& execution) {
    if (attractor.period == 0) {
        cover_orbit(attractor.points, scale);
    } else if (!attractor.continuum) {
        surround_cycle(map, attractor, scale, execution);
    }
}

/// Boxes well inside the largest that probes show to lie in the basin.
void Trap::surround_cycle(const Map& map, const Attractor& cycle, const VectorXd& scale,
                          const Execution& execution) {
    const Shooting angles(map, execution, 1);
    const Index count = std::min(cycle.period, most_centres);
    double share = 1.0 / 16;
    while (share > 1e-7 && !draws_in(map, cycle, angles, count, share * scale, execution)) {
        share /= 4;
    }
    radii_ = share / 8 * scale;
    for (Index k = 0; k < count; ++k) {
        centres_.emplace_back(cycle.points.row(k).transpose());
    }
    // A box that overhangs the end of an angle's range goes on at its other end.
    for (int i = 0; i < map.dimension(); ++i) {
        const auto [low, high] = angles.range_of(i);
        for (std::size_t k = 0, known = centres_.size(); k < known && low < high && known < 1000;
             ++k) {
            const double value = centres_[k](i);
            if (value - low < radii_(i) || high - value < radii_(i)) {
                centres_.push_back(VectorXd(centres_[k]));
                centres_.back()(i) += value - low < radii_(i) ? high - low : low - high;
            }
        }
    }
}

/// The finest cells of which the first half of the orbit visits nearly all that the second does.
void Trap::cover_orbit(const Table<double>& points, const VectorXd& scale) {
    const VectorXd low = points.colwise().minCoeff().transpose();
    const VectorXd high = points.colwise().maxCoeff().transpose();
    centres_ = {(low + high) / 2};
    radii_ = (0.51 * (high - low)).cwiseMax(1e-7 * scale);
    const Index half = points.rows() / 2;
    for (double cells = 256;; cells /= 2) {
        per_cell_ = ((high - low).array() > 1e-7 * scale.array())
                        .select(cells / 2 * radii_.cwiseInverse(), 0);
        cells_.assign(std::size_t{1} << cell_bits, false);
        Index missed = 0;
        for (Index k = 0; k < points.rows(); ++k) {
            const std::size_t cell = cell_of(&points(k, 0), 1);
            missed += k >= half && !cells_[cell] ? 1 : 0;
            cells_[cell] = true;
        }
        if (missed < half / 20 || cells == 1) {
            return;
        }
    }
}

std::size_t Trap::cell_of(const double* state, Index stride) const {
    std::uint64_t mixed = 0;
    for (Index i = 0; i < radii_.size(); ++i) {
        const auto place = static_cast<std::int64_t>(
            (state[i * stride] - centres_[0](i) + radii_(i)) * per_cell_(i));
        mixed = (mixed + (mixed >> 31U) + static_cast<std::uint64_t>(place) + 1) *
                0x9E3779B97F4A7C15ULL;
    }
    return mixed >> (64 - cell_bits);
}

exec::LaneMask Trap::holds(const exec::Lanes& lanes, exec::LaneMask candidates) const {
    exec::LaneMask inside = 0;
    for (const VectorXd& centre : centres_) {
        inside |= exec::simd().within(lanes[0], static_cast<int>(radii_.size()), lanes.width(),
                                      centre.data(), radii_.data());
    }
    inside &= candidates;
    if (!cells_.empty()) {
        exec::for_each_lane(inside, [&](int lane) {
            inside &= cells_[cell_of(lanes[0] + lane, lanes.width())] ? ~exec::LaneMask{0}
                                                                      : ~exec::only_lane(lane);
        });
    }
    return inside;
}

bool Trap::holds(const double* state) const {
    exec::Lanes lane(static_cast<int>(radii_.size()), 1);
    std::copy_n(state, radii_.size(), lane[0]);
    return holds(lane, 1) != 0;
}

} // namespace iterata::skeleton
