#pragma once

#include "iterata/cycles.hpp"

namespace iterata {

struct ManifoldOptions {
    /// The window. A variable left out gets a range that takes in the attractor and the saddles.
    Box bounds = {};
    bool stable = true;
    bool unstable = true;
    /// Of each manifold of each cycle, inside the window, whose sides count as 1.
    double length = 20;
    double resolution = 0.002; ///< the longest segment, in the same units
    Execution execution = {};
};

/// An unbroken part of a manifold. It ends at the window, at an angle's wrap or at a jump.
struct ManifoldCurve {
    Table<double> points;
    bool stable = false;
    Index saddle = 0; ///< a row of `saddles`
};

struct Manifolds {
    Table<double> saddles; ///< the points of the cycles, one cycle after another
    std::vector<ManifoldCurve> curves;
    Box bounds;
    /// False if points were found to have several preimages. The stable curves then include those
    /// of the manifold, which do not pass through the saddle.
    bool invertible = true;
    bool truncated = false; ///< the limit on the work came before the length
    /// Why some manifolds could not be traced. If none could, that is an error.
    std::vector<std::string> omitted;
};

/// The stable and unstable manifolds of saddle cycles of a planar map, each given by its points.
/// A short segment along each eigenvector is iterated, backwards by Newton's method, and refined.
Manifolds manifolds(const Map& map, const std::vector<Table<double>>& saddles,
                    const ManifoldOptions& options = {});

} // namespace iterata
