#include "iterata/raster.hpp"

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::raster {
namespace {

using dynamics::require_range;

/// Turns values into pixels. Those past an end become -1 or `size`, so that lines are clipped.
class Scale {
  public:
    Scale(double low, double high, Index size)
        : low_(low), width_(high - low), size_(static_cast<double>(size)) {
        if (!(width_ > 0 && std::isfinite(width_))) {
            throw std::invalid_argument("a frame must run from a lower to a higher number, not " +
                                        dynamics::quote(low) + " to " + dynamics::quote(high));
        }
    }

    /// For any value but NaN.
    Index operator()(double value) const {
        const double place = (value - low_) / width_ * size_;
        // The frame's upper edge belongs to its last pixel.
        return place < 0       ? -1
               : place > size_ ? static_cast<Index>(size_)
                               : static_cast<Index>(std::min(place, size_ - 1));
    }

  private:
    double low_, width_, size_;
};

/// One picture, with y upwards.
struct Canvas {
    std::uint8_t* pixels;
    Index size;

    /// The part inside the picture of the rectangle with these two corners.
    void fill(Index x0, Index y0, Index x1, Index y1, std::uint8_t ink) const {
        const Index left = std::max<Index>(std::min(x0, x1), 0);
        const Index right = std::min(std::max(x0, x1), size - 1);
        const Index bottom = std::max<Index>(std::min(y0, y1), 0);
        const Index top = std::min(std::max(y0, y1), size - 1);
        if (left == right) {
            for (Index y = bottom; y <= top; ++y) {
                *at(left, y) = ink;
            }
        } else if (left < right) {
            for (Index y = bottom; y <= top; ++y) {
                std::fill(at(left, y), at(right, y) + 1, ink);
            }
        }
    }
    std::uint8_t* at(Index x, Index y) const { return pixels + (size - 1 - y) * size + x; }
    bool holds(Index pixel) const { return 0 <= pixel && pixel < size; }
};

/// Whether the graph changes far more across this column than across those beside it.
bool jumps(const double* graph, Index column, Index size) {
    const auto rise = [&](Index i) {
        return 0 <= i && i < size ? std::abs(graph[i + 1] - graph[i]) : 0.0;
    };
    return rise(column) > 4 * std::fmax(rise(column - 1), rise(column + 1));
}

void draw_graph(const Canvas& canvas, const Scale& scale, const double* graph) {
    for (Index x = 0; x < canvas.size; ++x) {
        if (std::isnan(graph[x]) || std::isnan(graph[x + 1])) {
            continue;
        }
        const Index from = scale(graph[x]), to = scale(graph[x + 1]);
        if (jumps(graph, x, canvas.size)) {
            canvas.fill(x, from, x, from, graph_ink);
            canvas.fill(x, to, x, to, graph_ink);
        } else {
            canvas.fill(x, from, x, to, graph_ink);
        }
    }
}

void draw_web(const Canvas& canvas, const Scale& scale, const double* orbit, Index length) {
    for (Index i = 0; i + 1 < length; ++i) {
        if (!std::isnan(orbit[i]) && !std::isnan(orbit[i + 1])) {
            const Index now = scale(orbit[i]), next = scale(orbit[i + 1]);
            canvas.fill(now, now, now, next, orbit_ink);
            canvas.fill(now, next, next, next, orbit_ink);
        }
    }
}

void draw_dots(const Canvas& canvas, const double* frame, const double* orbit, Index length) {
    const Scale across(frame[0], frame[1], canvas.size), up(frame[2], frame[3], canvas.size);
    // Dots grow with the picture, so that a short cycle survives when it is scaled down.
    const Index radius = canvas.size / 128;
    for (Index i = 0; i < 2 * length; i += 2) {
        if (std::isnan(orbit[i]) || std::isnan(orbit[i + 1])) {
            continue;
        }
        const Index x = across(orbit[i]), y = up(orbit[i + 1]);
        if (!canvas.holds(x) || !canvas.holds(y)) {
            continue;
        }
        *canvas.at(x, y) = orbit_ink;
        if (radius > 0) {
            canvas.fill(x - radius, y - radius, x + radius, y + radius, orbit_ink);
        }
    }
}

void require_shape(const std::string& name, const Rows& table, Index rows, Index columns) {
    require_range("the number of " + name, table.rows(), rows, rows);
    require_range("the length of each of the " + name, table.cols(), columns, columns);
}

/// Calls `draw(canvas, row)` on a blank canvas for each row of `orbits`.
template <class Draw>
Pictures draw_all(const Rows& orbits, Index size, const Execution& execution, Draw draw) {
    const Index count = orbits.rows(), area = size * size;
    exec::require_memory(static_cast<double>(count) * area, "the pictures", "use fewer or smaller");
    Pictures pictures(count, area);
    const double nanoseconds = 0.05 * area + 5.0 * orbits.cols();
    const double worthwhile = 1 + count * nanoseconds / 200'000;
    const int threads =
        static_cast<int>(std::min<double>(exec::allowed_threads(execution), worthwhile));
    exec::run_workers(threads, execution.progress, [&](exec::Worker& worker) {
        for (Index row = worker.claim(); row < count; row = worker.claim()) {
            pictures.row(row).setZero();
            draw(Canvas{pictures.row(row).data(), size}, row);
            worker.credit(1.0 / count);
            worker.tick(nanoseconds);
        }
    });
    return pictures;
}

} // namespace

Pictures cobwebs(const Rows& orbits, const Rows& graphs, const Rows& frames, Index size,
                 const Execution& execution) {
    require_range("size", size, 1, max_size);
    require_shape("graphs", graphs, orbits.rows(), size + 1);
    require_shape("frames", frames, orbits.rows(), 2);
    return draw_all(orbits, size, execution, [&](const Canvas& canvas, Index row) {
        const Scale scale(frames(row, 0), frames(row, 1), size);
        for (Index i = 0; i < size; ++i) {
            *canvas.at(i, i) = diagonal_ink;
        }
        draw_graph(canvas, scale, graphs.row(row).data());
        draw_web(canvas, scale, orbits.row(row).data(), orbits.cols());
    });
}

Pictures portraits(const Rows& orbits, const Rows& frames, Index size, const Execution& execution) {
    require_range("size", size, 1, max_size);
    require_shape("frames", frames, orbits.rows(), 4);
    if (orbits.cols() % 2 != 0) {
        throw std::invalid_argument("each orbit must hold pairs (x, y), not " +
                                    std::to_string(orbits.cols()) + " numbers");
    }
    return draw_all(orbits, size, execution, [&](const Canvas& canvas, Index row) {
        draw_dots(canvas, frames.row(row).data(), orbits.row(row).data(), orbits.cols() / 2);
    });
}

} // namespace iterata::raster
