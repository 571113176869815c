#pragma once

#include "indicators/plane.hpp"

namespace iterata::indicators {

/// A polyline, as the numbers of its vertices.
using Chain = std::vector<int>;
using Chains = std::vector<Chain>;

/// Carries polylines forwards or backwards, and keeps them finely resolved.
///
/// Each vertex knows the one that it came from. A new one is made between two ancestors that are
/// all but equal and then carried along, so it lies on the curve itself and not on a chord.
class Tracer {
  public:
    Tracer(Plane& plane, bool backwards, double resolution, double length);

    /// A vertex with no past.
    int add(const Point& point) { return add(point, -1); }
    [[nodiscard]] const Point& at(int vertex) const { return vertices_[vertex].point; }

    /// The image or one preimage; `guess` is near that of the first vertex, or NaN.
    Chains carry(const Chain& chain, Point guess);
    /// Every preimage that `carry` has not made.
    Chains other_preimages(const Chain& chain);

    /// Stops the work once this much has been traced inside the window, in all.
    void set_length(double length) { length_ = length; }
    [[nodiscard]] double traced() const { return traced_; }
    [[nodiscard]] bool exhausted() const;
    [[nodiscard]] bool finished() const { return traced_ >= length_ || exhausted(); }

  private:
    struct Vertex {
        Point point;
        int parent;
        int child = -1; // the one that `carry` made
    };

    int add(const Point& point, int parent);
    int descend(int parent, const Point& guess);
    [[nodiscard]] bool usable(int vertex) const;
    [[nodiscard]] Point halfway(int a, int b) const;
    int middle(int a, int b);
    /// How far `m` is from the segment, over the segment's length.
    [[nodiscard]] double bend(int a, int m, int b) const;
    [[nodiscard]] bool resolved(int a, int m, int b) const;
    void refine(int a, int b, int depth = 0, int losses = 0);
    void emit(int vertex);
    void lift_pen();
    Chains take();
    void extend(const Chain& chain, Index from, Index direction,
                std::vector<std::vector<Point>>& known, Chain& sheet);

    Plane* plane_;
    bool backwards_;
    double resolution_;
    double length_;
    double most_vertices_;
    double traced_ = 0;
    std::vector<Vertex> vertices_;
    std::vector<std::pair<int, int>> ancestors_;
    Chain open_;
    Chains closed_;
};

} // namespace iterata::indicators
