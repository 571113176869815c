#include "indicators/tracer.hpp"

#include "dynamics/checks.hpp"

#include <algorithm>

namespace iterata::indicators {
namespace {

constexpr double far = 16;  // sides of the world; a curve that goes further is given up
constexpr int deepest = 36; // halvings; a segment that is still too long spans a jump
constexpr std::size_t most_ancestors = 200;
constexpr double most_bend = 0.02;
constexpr Index probe_spacing = 8;

/// A callback's step takes hundreds of times as long, so a hopeless curve is given up sooner.
double vertex_budget(const Plane& plane, double segments) {
    return plane.opaque() ? 3e4 + 15 * segments : 3e6 + 30 * segments;
}

} // namespace

Tracer::Tracer(Plane& plane, bool backwards, double resolution, double length)
    : plane_(&plane), backwards_(backwards), resolution_(resolution), length_(length),
      most_vertices_(vertex_budget(plane, length / resolution)) {}

bool Tracer::exhausted() const {
    return static_cast<double>(vertices_.size()) > most_vertices_ ||
           static_cast<double>(plane_->evaluations()) > 10 * most_vertices_;
}

int Tracer::add(const Point& point, int parent) {
    vertices_.push_back({point, parent});
    return static_cast<int>(vertices_.size()) - 1;
}

int Tracer::descend(int parent, const Point& guess) {
    return add(backwards_ ? plane_->preimage(at(parent), guess) : plane_->image(at(parent)),
               parent);
}

bool Tracer::usable(int vertex) const { return plane_->beyond_world(at(vertex)) <= far; }

Point Tracer::halfway(int a, int b) const {
    if (!at(a).allFinite() || !at(b).allFinite()) {
        return at(at(a).allFinite() ? a : b);
    }
    return plane_->moved(at(a), plane_->offset(at(a), at(b)) / 2);
}

int Tracer::middle(int a, int b) {
    const double straight = 1e-5 * resolution_ * resolution_; // a squared length
    ancestors_.clear();
    while (vertices_[a].parent >= 0 && vertices_[b].parent >= 0 &&
           ancestors_.size() < most_ancestors &&
           (ancestors_.empty() || !(plane_->offset(at(a), at(b)).squaredNorm() <= straight))) {
        ancestors_.emplace_back(a, b);
        a = vertices_[a].parent;
        b = vertices_[b].parent;
    }
    int vertex = add(halfway(a, b));
    for (; !ancestors_.empty(); ancestors_.pop_back()) {
        const auto [left, right] = ancestors_.back();
        vertex = descend(vertex, backwards_ ? halfway(left, right) : at(vertex));
    }
    return vertex;
}

double Tracer::bend(int a, int m, int b) const {
    const Point chord = plane_->offset(at(a), at(b));
    const Point out = plane_->offset(at(a), at(m));
    const double square = chord.squaredNorm() + 1e-40;
    const double along = std::clamp(out.dot(chord) / square, 0.0, 1.0);
    return std::sqrt((out - along * chord).squaredNorm() / square);
}

/// A corner never straightens, so any bend will do that is too small to see.
bool Tracer::resolved(int a, int m, int b) const {
    const double coarseness = plane_->coarseness(at(a), at(b), resolution_);
    const double unseen = plane_->in_window(at(m)) ? 5e-4 : 0.05;
    return coarseness <= 1 && bend(a, m, b) <= std::max(most_bend, unseen / coarseness);
}

/// Emits what lies after `a`, up to and including `b`. Out of sight, only a few halvings, the
/// `losses`, go to finding where a curve ends.
void Tracer::refine(int a, int b, int depth, int losses) {
    if (finished()) {
        return;
    }
    const bool whole = usable(a) && usable(b);
    const Point& end = at(whole || usable(a) ? a : b);
    const bool hopeless = !whole && (plane_->beyond_world(end) > far / 4 ||
                                     (!plane_->in_window(end) && ++losses > 8));
    if (hopeless || depth == deepest) {
        lift_pen();
        emit(b);
        return;
    }
    const std::size_t before = vertices_.size();
    const int m = middle(a, b);
    if (whole && usable(m) && resolved(a, m, b)) {
        vertices_.resize(before, {});
        emit(b);
        return;
    }
    if (backwards_ && usable(m) && !at(b).allFinite()) { // it may only have had a poor guess
        vertices_[b].point = plane_->preimage(at(vertices_[b].parent), at(m));
    }
    // The halves of a straight segment need only be short enough.
    const bool straight = whole && usable(m) && bend(a, m, b) <= most_bend / 2 &&
                          plane_->coarseness(at(a), at(b), resolution_) <= 4;
    for (const auto& [from, to] : {std::pair(a, m), std::pair(m, b)}) {
        if (straight && plane_->coarseness(at(from), at(to), resolution_) <= 1) {
            emit(to);
        } else {
            refine(from, to, depth + 1, losses);
        }
    }
}

void Tracer::emit(int vertex) {
    if (!usable(vertex)) {
        lift_pen();
        return;
    }
    if (!open_.empty() && (plane_->in_window(at(vertex)) || plane_->in_window(at(open_.back())))) {
        traced_ += plane_->distance(at(open_.back()), at(vertex));
    }
    // Where the curve shrinks, its vertices would crowd without end.
    if (open_.size() >= 2) {
        const int kept = open_[open_.size() - 2];
        if (plane_->coarseness(at(kept), at(vertex), resolution_) < 0.5 &&
            bend(kept, open_.back(), vertex) < most_bend / 20) {
            open_.pop_back();
        }
    }
    open_.push_back(vertex);
}

void Tracer::lift_pen() {
    if (open_.size() >= 2) {
        closed_.push_back(open_);
    }
    open_.clear();
}

Chains Tracer::take() {
    lift_pen();
    return std::exchange(closed_, {});
}

Chains Tracer::carry(const Chain& chain, Point guess) {
    int last = -1;
    for (Index i = 0; i < std::ssize(chain) && !finished(); ++i) {
        const int next = descend(chain[i], guess);
        if (backwards_ && !at(next).allFinite() && i % probe_spacing == 0) {
            const std::vector<Point> roots = plane_->preimages(at(chain[i]));
            vertices_[next].point = roots.empty() ? at(next) : roots.front();
        }
        vertices_[chain[i]].child = next;
        last < 0 ? emit(next) : refine(last, next);
        guess = at(next).allFinite() ? at(next) : guess;
        last = next;
    }
    return take();
}

/// Follows the last vertex of `sheet` along the chain, until it is lost or meets a known preimage.
void Tracer::extend(const Chain& chain, Index from, Index direction,
                    std::vector<std::vector<Point>>& known, Chain& sheet) {
    for (Index i = from + direction; i >= 0 && i < std::ssize(chain) && usable(sheet.back());
         i += direction) {
        const int next = descend(chain[i], at(sheet.back()));
        sheet.push_back(next);
        if (std::ranges::any_of(known[i],
                                [&](const Point& p) { return plane_->same(p, at(next)); })) {
            return;
        }
        known[i].push_back(at(next));
    }
}

Chains Tracer::other_preimages(const Chain& chain) {
    std::vector<std::vector<Point>> known(chain.size());
    for (Index i = 0; i < std::ssize(chain); ++i) {
        if (const int child = vertices_[chain[i]].child; child >= 0) {
            known[i].push_back(at(child));
        }
    }
    for (Index i = 0; i < std::ssize(chain) && !finished(); ++i) {
        if (i % probe_spacing != 0 && i + 1 != std::ssize(chain)) {
            continue;
        }
        for (const Point& root : plane_->preimages(at(chain[i]))) {
            const auto same = [&](const Point& other) { return plane_->same(root, other); };
            if (plane_->beyond_world(root) > 0.5 || std::ranges::any_of(known[i], same)) {
                continue;
            }
            known[i].push_back(root);
            Chain sheet{add(root, chain[i])};
            extend(chain, i, -1, known, sheet);
            std::ranges::reverse(sheet);
            extend(chain, i, 1, known, sheet);
            emit(sheet.front());
            for (std::size_t k = 1; k < sheet.size(); ++k) {
                refine(sheet[k - 1], sheet[k]);
            }
            lift_pen();
        }
    }
    return take();
}

} // namespace iterata::indicators
