#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace iterata::models {

/// A neighbour's index shares a float with its distance, which bounds the length.
constexpr int longest_embedded_series = 2048;

struct Embedding {
    /// Steps between coordinates.
    int delay = 1;
    /// Rising.
    std::vector<int> dimensions;
    /// In delays.
    std::vector<int> horizons;

    [[nodiscard]] std::size_t statistics() const { return 6 + 2 * horizons.size(); }
};

/// How well the nearest delay vectors foretell a series of unit variance.
///
/// For each dimension there are `statistics()` logarithms:
/// - the distances to the nearest and to the twelfth neighbour (geometric means);
/// - the geometric and the arithmetic mean error of a local linear forecast;
/// - the time to the nearest neighbour, as a share of the length, and the chance that two points
///   have the same such time, which on a cycle or a torus takes few values;
/// - for each horizon, how far four neighbours have strayed (geometric mean), and the mean error
///   of their mean.
std::vector<double> neighbour_errors(std::span<const double> series, const Embedding& embedding);

} // namespace iterata::models
