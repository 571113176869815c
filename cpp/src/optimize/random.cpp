#include "optimize/random.hpp"

#include <cmath>
#include <utility>

namespace iterata::optimize {

// SplitMix64, so that neighbouring seeds give unrelated streams.
Random::Random(std::uint64_t seed) {
    for (std::uint64_t& word : state_) {
        seed += 0x9e3779b97f4a7c15U;
        word = (seed ^ (seed >> 30U)) * 0xbf58476d1ce4e5b9U;
        word = (word ^ (word >> 27U)) * 0x94d049bb133111ebU;
        word ^= word >> 31U;
    }
}

// Marsaglia's polar method, which makes two at a time.
double Random::normal() {
    if (std::exchange(has_spare_, false)) {
        return spare_normal_;
    }
    for (;;) {
        const double u = 2 * uniform() - 1;
        const double v = 2 * uniform() - 1;
        if (const double square = u * u + v * v; square < 1 && square > 0) {
            const double scale = std::sqrt(-2 * std::log(square) / square);
            spare_normal_ = v * scale;
            has_spare_ = true;
            return u * scale;
        }
    }
}

Index Random::roulette(const Eigen::VectorXd& weights) {
    double left = uniform() * weights.sum();
    Index chosen = 0;
    for (; chosen + 1 < weights.size() && left >= weights(chosen); ++chosen) {
        left -= weights(chosen);
    }
    return chosen;
}

void Random::fill_uniform(Eigen::Ref<Eigen::MatrixXd> values) {
    const auto fraction = [](std::uint64_t word) {
        return (static_cast<double>(static_cast<std::uint32_t>(word)) + 0.5) * 0x1p-32;
    };
    for (auto column : values.colwise()) {
        for (Index row = 0; row < column.size(); row += 2) {
            const std::uint64_t word = bits();
            column(row) = fraction(word >> 32U);
            if (row + 1 < column.size()) {
                column(row + 1) = fraction(word);
            }
        }
    }
}

Eigen::MatrixXd Random::uniform(Index rows, Index columns) {
    Eigen::MatrixXd values(rows, columns);
    fill_uniform(values);
    return values;
}

Eigen::MatrixXd Random::normal(Index rows, Index columns) {
    Eigen::MatrixXd values(rows, columns);
    for (double& value : values.reshaped()) {
        value = normal();
    }
    return values;
}

} // namespace iterata::optimize
