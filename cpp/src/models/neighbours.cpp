#include "models/neighbours.hpp"

#include <Eigen/Core>
#include <Eigen/LU>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace iterata::models {
namespace {

constexpr int lanes = 16;
constexpr int most_queries = 256;
constexpr int neighbours = 12;
constexpr int averaged = 4;
/// Points this close in time are alike in any smooth series, so they are not neighbours.
constexpr int exclusion = 3;
constexpr float far = 1e30F;
/// Finer errors say nothing more.
constexpr double resolution = 1e-4;
constexpr std::uint32_t index_bits = longest_embedded_series - 1;

using Lanes = Eigen::Array<float, lanes, 1>;
using Queries = std::array<int, lanes>;
/// The nearest first.
using Keys = std::array<Lanes, neighbours>;

/// Distances that carry an index in their last bits, so that sorting takes only min and max.
Lanes tagged(const Lanes& distances, int index) {
    Lanes keys;
    for (int lane = 0; lane < lanes; ++lane) {
        const auto bits = std::bit_cast<std::uint32_t>(distances[lane]);
        keys[lane] = std::bit_cast<float>((bits & ~index_bits) | static_cast<std::uint32_t>(index));
    }
    return keys;
}

int index_of(float key) { return static_cast<int>(std::bit_cast<std::uint32_t>(key) & index_bits); }

/// A series, and the points of it that have a whole delay vector and a successor.
struct Embedded {
    std::vector<float> x;
    int delay;
    int first;
    int last;

    [[nodiscard]] int size() const { return static_cast<int>(x.size()); }
    [[nodiscard]] int points() const { return last - first + 1; }

    /// The latest coordinates, padded with zeros.
    [[nodiscard]] Eigen::Vector4f head(int point, int dimension) const {
        const auto at = [&](int axis) { return axis < dimension ? x[point - axis * delay] : 0.0F; };
        return {at(0), at(1), at(2), at(3)};
    }
};

/// Squared distances from a few queries, one a lane, to every point, built up axis by axis.
class Search {
  public:
    Search(const Embedded& series, const Queries& queries)
        // The start above zero keeps a tagged distance from being subnormal, which is slow.
        : series_(series), queries_(queries), squares_(series.size(), Lanes::Constant(1e-20F)) {
        for (int lane = 0; lane < lanes; ++lane) {
            const int end = std::min(queries[lane] + exclusion, series.last);
            for (int point = std::max(queries[lane] - exclusion, 0); point <= end; ++point) {
                squares_[point][lane] = far;
            }
        }
    }

    void extend_to(int dimension) {
        for (; axes_ < dimension; ++axes_) {
            const int lag = axes_ * series_.delay;
            Lanes own;
            for (int lane = 0; lane < lanes; ++lane) {
                own[lane] = series_.x[queries_[lane] - lag];
            }
            for (int point = series_.first; point <= series_.last; ++point) {
                squares_[point] += (own - series_.x[point - lag]).square();
            }
        }
    }

    /// Each short stretch of time gives one neighbour at most, so they are separate visits.
    [[nodiscard]] Keys nearest() const {
        Keys keys;
        keys.fill(Lanes::Constant(far));
        const int stretch = std::max(1, series_.points() / 48);
        for (int start = series_.first; start <= series_.last; start += stretch) {
            Lanes best = Lanes::Constant(far);
            const int end = std::min(start + stretch - 1, series_.last);
            for (int point = start; point <= end; ++point) {
                best = best.min(tagged(squares_[point], point));
            }
            for (Lanes& key : keys) {
                const Lanes held = key;
                key = held.min(best);
                best = held.max(best);
            }
        }
        return keys;
    }

  private:
    const Embedded& series_;
    Queries queries_;
    std::vector<Lanes> squares_;
    int axes_ = 0;
};

using Found = std::array<int, neighbours>;

/// The error of a ridge regression on the neighbours, in which the nearer count for more.
float linear_error(const Embedded& series, int dimension, int query, const Found& found) {
    const Eigen::Vector4f origin = series.head(query, dimension);
    const float truth = series.x[query + series.delay];
    Eigen::Matrix4f scatter = Eigen::Matrix4f::Zero();
    Eigen::Vector4f centre = Eigen::Vector4f::Zero();
    Eigen::Vector4f cross = Eigen::Vector4f::Zero();
    float mean = 0;
    for (int rank = 0; rank < neighbours; ++rank) {
        const float weight = 2.0F * (neighbours - rank) / (neighbours * (neighbours + 1));
        const Eigen::Vector4f offset = series.head(found[rank], dimension) - origin;
        const float miss = series.x[found[rank] + series.delay] - truth;
        scatter += weight * offset * offset.transpose();
        centre += weight * offset;
        cross += weight * miss * offset;
        mean += weight * miss;
    }
    const float scale = scatter.trace() + 1e-12F;
    scatter = (scatter - centre * centre.transpose()) / scale + 0.01F * Eigen::Matrix4f::Identity();
    return std::abs(mean - centre.dot(scatter.inverse() * (cross - mean * centre)) / scale);
}

class Mean {
  public:
    void add(double value) {
        sum_ += value;
        ++count_;
    }
    [[nodiscard]] double log() const {
        return count_ == 0 ? 0 : std::log(sum_ / count_ + resolution);
    }

  private:
    double sum_ = 0;
    int count_ = 0;
};

/// Takes one logarithm for many values.
class GeometricMean {
  public:
    void add(double value) {
        product_ *= value + resolution;
        if (++count_ % 32 == 0) {
            sum_ += std::log(product_);
            product_ = 1;
        }
    }
    [[nodiscard]] double log() const {
        return count_ == 0 ? 0 : (sum_ + std::log(product_)) / count_;
    }

  private:
    double product_ = 1;
    double sum_ = 0;
    int count_ = 0;
};

/// The statistics of one dimension.
class Tally {
  public:
    Tally(const Embedded& series, int dimension, std::span<const int> horizons)
        : series_(series), dimension_(dimension), horizons_(horizons), returns_(series.size()),
          strayed_(horizons.size()), missed_(horizons.size()) {}

    [[nodiscard]] int dimension() const { return dimension_; }

    void add(int query, const Keys& keys, int lane) {
        Found found;
        std::ranges::transform(keys, found.begin(),
                               [&](const Lanes& key) { return index_of(key[lane]); });
        nearest_.add(std::sqrt(keys.front()[lane] / dimension_));
        farthest_.add(std::sqrt(keys.back()[lane] / dimension_));
        const float error = linear_error(series_, dimension_, query, found);
        typical_.add(error);
        linear_.add(error);
        const int wait = std::abs(found[0] - query);
        wait_.add(static_cast<double>(wait) / series_.size());
        coincidences_ += 2 * returns_[wait]++ + 1;
        ++queries_;
        for (std::size_t horizon = 0; horizon < horizons_.size(); ++horizon) {
            follow(query, found, horizon);
        }
    }

    void append_to(std::vector<double>& out) const {
        out.insert(out.end(), {nearest_.log(), farthest_.log(), typical_.log(), linear_.log(),
                               wait_.log(), std::log(coincidences_ / queries_ / queries_)});
        for (std::size_t horizon = 0; horizon < horizons_.size(); ++horizon) {
            out.insert(out.end(), {strayed_[horizon].log(), missed_[horizon].log()});
        }
    }

  private:
    void follow(int query, const Found& found, std::size_t horizon) {
        const auto steps = static_cast<std::int64_t>(horizons_[horizon]) * series_.delay;
        if (query + steps >= series_.size()) {
            return;
        }
        float apart = 0;
        float miss = 0;
        int count = 0;
        for (int rank = 0; rank < averaged; ++rank) {
            if (found[rank] + steps < series_.size()) {
                const float gap = series_.x[found[rank] + steps] - series_.x[query + steps];
                apart += std::abs(gap);
                miss += gap;
                ++count;
            }
        }
        if (count > 0) {
            strayed_[horizon].add(apart / count);
            missed_[horizon].add(std::abs(miss) / count);
        }
    }

    const Embedded& series_;
    int dimension_;
    std::span<const int> horizons_;
    std::vector<int> returns_;
    std::vector<GeometricMean> strayed_;
    std::vector<Mean> missed_;
    GeometricMean nearest_, farthest_, typical_, wait_;
    Mean linear_;
    double coincidences_ = 0;
    int queries_ = 0;
};

Embedded embed(std::span<const double> series, const Embedding& embedding) {
    const auto positive = [](int value) { return value > 0; };
    const auto& [delay, dimensions, horizons] = embedding;
    if (delay < 1 || dimensions.empty() || dimensions.front() < 1 ||
        !std::ranges::is_sorted(dimensions) || !std::ranges::all_of(horizons, positive)) {
        throw std::invalid_argument(
            "the delay, dimensions and horizons must be positive, and the dimensions must rise");
    }
    const auto points = std::ssize(series) - static_cast<std::int64_t>(dimensions.back()) * delay;
    if (series.size() > longest_embedded_series || points < 2 * (neighbours + exclusion)) {
        throw std::invalid_argument("the series is too long, or too short for its embedding");
    }
    if (!std::ranges::all_of(series, [](double value) { return std::abs(value) < 1e3; })) {
        throw std::invalid_argument("the series must be standardised");
    }
    return {.x = {series.begin(), series.end()},
            .delay = delay,
            .first = (dimensions.back() - 1) * delay,
            .last = static_cast<int>(series.size()) - 1 - delay};
}

} // namespace

std::vector<double> neighbour_errors(std::span<const double> series, const Embedding& embedding) {
    const Embedded embedded = embed(series, embedding);
    std::vector<Tally> tallies;
    tallies.reserve(embedding.dimensions.size());
    for (const int dimension : embedding.dimensions) {
        tallies.emplace_back(embedded, dimension, embedding.horizons);
    }
    // Queries come in runs, since evenly spaced ones could all fall on one phase of a cycle.
    const int runs = std::min(embedded.points(), most_queries) / lanes;
    for (int run = 0; run < runs; ++run) {
        Queries queries;
        for (int lane = 0; lane < lanes; ++lane) {
            queries[lane] = embedded.first + run * embedded.points() / runs + lane;
        }
        Search search(embedded, queries);
        for (Tally& tally : tallies) {
            search.extend_to(tally.dimension());
            const Keys keys = search.nearest();
            for (int lane = 0; lane < lanes; ++lane) {
                tally.add(queries[lane], keys, lane);
            }
        }
    }
    std::vector<double> statistics;
    for (const Tally& tally : tallies) {
        tally.append_to(statistics);
    }
    return statistics;
}

} // namespace iterata::models
