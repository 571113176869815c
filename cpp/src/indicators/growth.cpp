#include "indicators/growth.hpp"

#include "dynamics/checks.hpp"
#include "indicators/tracer.hpp"

#include <Eigen/LU>

#include <algorithm>
#include <cmath>
#include <deque>

namespace iterata::indicators {
namespace {

using dynamics::quote;

/// The direction at a cycle's first point that grows, forwards or backwards, and by how much.
struct Direction {
    Point vector;
    double multiplier;
};

/// The saddle is sound, but this manifold of it cannot be traced.
class Untraceable : public std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

std::string name_of(const Table<double>& cycle) {
    return "the cycle of period " + std::to_string(cycle.rows()) + " through (" +
           quote(cycle(0, 0)) + ", " + quote(cycle(0, 1)) + ")";
}

Direction direction_of(Plane& plane, const Table<double>& cycle, bool stable) {
    Eigen::Matrix2d product = Eigen::Matrix2d::Identity();
    double determinant = 1; // kept apart, since the product's own would cancel
    for (Index k = 0; k < cycle.rows(); ++k) {
        const Eigen::Matrix2d jacobian = plane.jacobian(cycle.row(k).transpose());
        product = jacobian * product;
        determinant *= jacobian.determinant();
    }
    const double half = product.trace() / 2;
    const double large = half + std::copysign(std::sqrt(half * half - determinant), half);
    const double small = determinant / large;
    if (!(std::abs(large) > 1 + 1e-7 && std::abs(small) < 1 - 1e-7)) {
        throw std::invalid_argument(
            name_of(cycle) + " is not a saddle: its multipliers are " +
            (std::isnan(large) ? "complex" : quote(large) + " and " + quote(small)));
    }
    if (stable && small == 0) {
        throw Untraceable(name_of(cycle) + " has a multiplier of 0, so the map has no inverse "
                                           "there to trace its stable manifold with");
    }
    // Each column of M - m I is an eigenvector of the other multiplier.
    product.diagonal().array() -= stable ? large : small;
    const Point vector = product.col(product.col(0).norm() > product.col(1).norm() ? 0 : 1);
    return {vector.normalized(), stable ? 1 / small : large};
}

/// One manifold of one cycle. It is the union of the iterates of two short pieces, one on each side
/// of the first point, that each reach from a point to where it comes after a period.
class Manifold {
  public:
    Manifold(Plane& plane, const Table<double>& cycle, bool stable, const ManifoldOptions& options)
        : plane_(plane), cycle_(cycle), stable_(stable), options_(options),
          direction_(direction_of(plane, cycle, stable)),
          tracer_(plane, stable, options.resolution, options.length), branches_(2 * cycle.rows()) {}

    void trace(bool invertible) {
        tracer_.set_length(invertible ? options_.length : options_.length / 3);
        grow();
        tracer_.set_length(options_.length);
        for (Index branch = 0; branch < std::ssize(branches_); ++branch) {
            for (Chain& chain : branches_[branch]) {
                found_.emplace_back(std::move(chain), branch / 2);
            }
        }
        for (std::size_t next = 0; !invertible && next < found_.size() && !tracer_.finished();
             ++next) {
            for (Chain& chain : tracer_.other_preimages(found_[next].first)) {
                if (length_of(chain) > options_.resolution) {
                    found_.emplace_back(std::move(chain), place(1, found_[next].second));
                }
            }
        }
    }

    [[nodiscard]] bool truncated() const { return tracer_.exhausted(); }

    [[nodiscard]] std::vector<ManifoldCurve> curves(Index first_saddle) const {
        std::vector<ManifoldCurve> all;
        for (const auto& [chain, saddle] : found_) {
            for (const std::vector<Point>& part : visible_parts(chain)) {
                const auto rows = std::ssize(part);
                all.push_back({Eigen::Map<const Table<double>>(part[0].data(), rows, 2), stable_,
                               first_saddle + saddle});
            }
        }
        return all;
    }

  private:
    /// Where in the cycle its point `from` is after that many of our steps.
    [[nodiscard]] Index place(Index steps, Index from = 0) const {
        const Index period = cycle_.rows();
        return (from + (stable_ ? period - steps % period : steps)) % period;
    }
    [[nodiscard]] Point saddle(Index steps) const { return cycle_.row(place(steps)).transpose(); }

    /// As near as rounding allows, so that a piece is straight.
    [[nodiscard]] double first_offset() const {
        const double growth = std::abs(direction_.multiplier);
        const double offset = std::max(1e-7 / growth, 1e3 * plane_.noise(saddle(0)));
        if (offset * growth > 0.01) {
            throw Untraceable(name_of(cycle_) + (stable_ ? " contracts" : " expands") +
                              " by a factor of " + quote(growth) +
                              ", too much for double precision to resolve that manifold here");
        }
        return offset;
    }

    Chain first_piece(double offset) {
        const auto beside = [&](double by) {
            return plane_.moved(saddle(0), by * direction_.vector);
        };
        Point end = beside(direction_.multiplier < 0 ? -offset : offset);
        for (Index step = 1; step <= cycle_.rows(); ++step) {
            end = stable_ ? plane_.preimage(end, saddle(step)) : plane_.image(end);
        }
        if (!end.allFinite()) { // at the edge of the map's domain, a side is missing
            return {};
        }
        return {tracer_.add(beside(offset)), tracer_.add(end)};
    }

    void grow() {
        const double offset = first_offset();
        // After this many steps a piece that is still tiny has fallen into a sink.
        const double youth = static_cast<double>(cycle_.rows()) * std::log(1 / offset) /
                             std::log(std::abs(direction_.multiplier));
        std::array<Chains, 2> pieces{Chains{first_piece(offset)}, Chains{first_piece(-offset)}};
        for (Index step = 0; !pieces[0].empty() || !pieces[1].empty(); ++step) {
            const Index flips = direction_.multiplier < 0 ? step / cycle_.rows() : 0;
            for (int side = 0; side < 2; ++side) {
                Chains& branch = branches_[2 * place(step) + (side + flips) % 2];
                if (step < cycle_.rows()) {
                    branch.push_back({tracer_.add(saddle(step))});
                }
                append(branch, pieces[side], step < cycle_.rows());
                if (static_cast<double>(step) > youth) {
                    std::erase_if(pieces[side], [&](const Chain& chain) {
                        return length_of(chain) < 1e-4 * options_.resolution;
                    });
                }
                pieces[side] = carry(pieces[side], step);
            }
        }
    }

    /// A piece begins where the one a period before it ended.
    void append(Chains& branch, const Chains& piece, bool first) {
        for (const Chain& chain : piece) {
            if (chain.empty()) {
                continue;
            }
            const double gap =
                plane_.distance(tracer_.at(branch.back().back()), tracer_.at(chain[0]));
            if (gap > (first ? 1 : 0.01) * options_.resolution) {
                branch.emplace_back();
            }
            branch.back().insert(branch.back().end(), chain.begin(), chain.end());
        }
    }

    Chains carry(const Chains& piece, Index step) {
        Chains next;
        for (const Chain& chain : piece) {
            std::ranges::move(tracer_.carry(chain, guess_for(chain, step)),
                              std::back_inserter(next));
        }
        return next;
    }

    /// Of the preimages of a piece's start, the one that goes on from the branch's end.
    [[nodiscard]] Point guess_for(const Chain& chain, Index step) const {
        Point guess = saddle(step + 1);
        double nearest = dynamics::infinity;
        for (int side = 0; stable_ && !chain.empty() && side < 2; ++side) {
            const Chains& branch = branches_[2 * place(step + 1) + side];
            if (step + 1 >= cycle_.rows() && !branch.empty()) {
                const Point& end = tracer_.at(branch.back().back());
                const double miss = plane_.distance(plane_.image(end), tracer_.at(chain[0]));
                guess = miss < nearest ? end : guess;
                nearest = std::min(nearest, miss);
            }
        }
        return guess;
    }

    [[nodiscard]] double length_of(const Chain& chain) const {
        double length = 0;
        for (std::size_t i = 1; i < chain.size(); ++i) {
            length += plane_.distance(tracer_.at(chain[i - 1]), tracer_.at(chain[i]));
        }
        return length;
    }

    /// A segment across an angle's wrap is drawn on both sides.
    [[nodiscard]] std::vector<std::vector<Point>> visible_parts(const Chain& chain) const {
        std::vector<std::vector<Point>> parts;
        const auto draw = [&](const Point& from, const Point& to) {
            if (parts.empty() || parts.back().back() != from) {
                parts.push_back({from});
            }
            parts.back().push_back(to);
        };
        for (std::size_t i = 1; i < chain.size(); ++i) {
            const Point a = plane_.shown(tracer_.at(chain[i - 1]));
            const Point b = plane_.shown(tracer_.at(chain[i]));
            if (a == b || !(plane_.in_window(a) || plane_.in_window(b))) {
                continue;
            }
            const Point step = plane_.offset(a, b).array() * plane_.window().size;
            if (((b - a - step).array() / plane_.window().size).abs().maxCoeff() < 0.5) {
                draw(a, b);
            } else {
                draw(a, a + step);
                draw(b - step, b);
            }
        }
        // What only touches the window, as a branch does that starts in its corner, is not shown.
        std::erase_if(parts, [&](const std::vector<Point>& part) {
            return part.size() <= 3 &&
                   plane_.distance(part.front(), part.back()) < 1e-3 * options_.resolution;
        });
        return parts;
    }

    Plane& plane_;
    const Table<double>& cycle_;
    bool stable_;
    const ManifoldOptions& options_;
    Direction direction_;
    Tracer tracer_;
    std::vector<Chains> branches_;              // [point][side]
    std::deque<std::pair<Chain, Index>> found_; // each with its point of the cycle
};

} // namespace

Manifolds trace(Plane& plane, const Table<double>& cycle, Index first_saddle, bool stable,
                const ManifoldOptions& options) {
    Manifolds part;
    try {
        Manifold manifold(plane, cycle, stable, options);
        part.invertible = !stable || plane.is_invertible();
        manifold.trace(part.invertible);
        part.curves = manifold.curves(first_saddle);
        part.truncated = manifold.truncated();
    } catch (const Untraceable& reason) {
        part.omitted.emplace_back(reason.what());
    }
    return part;
}

} // namespace iterata::indicators
