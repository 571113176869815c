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

void Random::fill_bits(std::span<std::uint16_t> values) {
    for (; values.size() >= 4; values = values.subspan(4)) {
        const std::uint64_t word = bits();
        for (unsigned part = 0; part < 4; ++part) {
            values[part] = static_cast<std::uint16_t>(word >> (16 * part));
        }
    }
    for (std::uint16_t& value : values) {
        value = static_cast<std::uint16_t>(bits());
    }
}

void Random::fill_uniform(Eigen::Ref<Eigen::MatrixXd> values) {
    for (auto column : values.colwise()) {
        for (double& value : column) {
            value = uniform();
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
