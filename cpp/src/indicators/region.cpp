#include "indicators/region.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::indicators {
namespace {

Expr both(Expr a, Expr b) { return a.constant() == 1 ? b : call(Op::And, a, b); }

[[noreturn]] void refuse_order(const std::string& keyword, const std::string& text,
                               const Interval& range) {
    throw std::invalid_argument(keyword + " must give '" + text + "' its lower edge first, not (" +
                                quote(range.low) + ", " + quote(range.high) + ")");
}

} // namespace

Region::Region(const Job& job, const EscapeOptions& options)
    : rows(job.model()), job_(&job), steps_(options.steps), transient_(options.transient > 0),
      name_(transient_ ? " after a transient" : ""), bounds_(sides_of(options.bounds, "bounds")) {
    for (const Box& hole : options.holes) {
        if (hole.empty()) {
            throw std::invalid_argument("a hole must give the range of some variable");
        }
        holes_.push_back(sides_of(hole, "a hole"));
    }
}

Region::Sides Region::sides_of(const Box& box, const std::string& keyword) {
    const std::vector<std::string>& variables = job_->model().variables;
    Sides sides;
    name_ += "\n" + keyword;
    for (const auto& [text, range] : box) {
        if (!(range.low <= range.high)) {
            refuse_order(keyword, text, range);
        }
        const auto found = std::ranges::find(variables, text);
        const int i = found == variables.end() ? -1 : static_cast<int>(found - variables.begin());
        const bool closed = std::max(-range.low, range.high) <= exec::escape_radius;
        sides.push_back({text, range, rows.take(2), closed ? i : -1,
                         closed && i >= 0 && job_->model().angles[i]});
        name_ += (closed ? " closed " : " open ") + std::to_string(text.size()) + text;
    }
    return sides;
}

void Region::set_edges(Lanes& lanes) const {
    const auto set = [&](const Sides& sides) {
        for (const Side& side : sides) {
            lanes.fill(side.row, 1, side.range.low);
            lanes.fill(side.row + 1, 1, side.range.high);
        }
    };
    set(bounds_);
    std::ranges::for_each(holes_, set);
    lanes.fill(limit_, 1, static_cast<double>(steps_));
}

/// An angle is taken in the turn that is nearest to the middle of its range.
Expr Region::value(Loop& loop, const Side& side) const {
    const Expr plain = side.variable >= 0 ? loop.row(side.variable)
                                          : observed(loop, job_->model(), side.expression);
    if (!side.arc) {
        return plain;
    }
    const Expr period = loop.graph.at(job_->model().angles[side.variable].period);
    const Expr middle = 0.5 * (loop.row(side.row) + loop.row(side.row + 1));
    return plain - period * call(Op::Round, (plain - middle) * (1 / period));
}

Expr Region::within(Loop& loop, const Sides& sides) const {
    Expr all = loop.graph.constant(1);
    for (const Side& side : sides) {
        const Expr x = value(loop, side);
        all = both(all, both(loop.row(side.row) <= x, x <= loop.row(side.row + 1)));
    }
    return all;
}

/// Leaves out the variables that the bounds already hold.
Expr Region::finite(Loop& loop) const {
    Expr all = loop.graph.constant(1);
    for (int i = 0; i < rows.dimension; ++i) {
        if (transient_ || std::ranges::find(bounds_, i, &Side::variable) == bounds_.end()) {
            all = both(all, abs(loop.row(i)) <= exec::escape_radius);
        }
    }
    return all;
}

Expr Region::going(Loop& loop) const {
    Expr inside = within(loop, bounds_);
    for (const Sides& hole : holes_) {
        inside = both(inside, equal(within(loop, hole), 0));
    }
    if (transient_) {
        inside = call(Op::Or, inside, loop.row(taken) < 0);
    }
    return both(finite(loop), both(inside, loop.row(taken) < loop.row(limit_)));
}

/// Later choices overrule earlier ones, so the first side that was crossed is the exit.
Expr Region::exit_of(Loop& loop) const {
    const auto code = [&](Index number) {
        return loop.graph.constant(static_cast<double>(number));
    };
    Expr lost = select(finite(loop), code(EscapeTimes::stayed), code(EscapeTimes::undefined));
    Expr way = select(within(loop, bounds_), lost, code(EscapeTimes::undefined));
    for (int i = 0; i < rows.dimension; ++i) {
        const Expr huge = loop.graph.constant(exec::escape_radius) < abs(loop.row(i));
        lost = select(huge, code(EscapeTimes::infinite), lost);
        way = select(huge, code(EscapeTimes::infinite), way);
    }
    for (Index i = std::ssize(holes_) - 1; i >= 0; --i) {
        way = select(within(loop, holes_[i]), code(2 * std::ssize(bounds_) + i), way);
    }
    for (Index i = std::ssize(bounds_) - 1; i >= 0; --i) {
        const Expr x = value(loop, bounds_[i]);
        way = select(x < loop.row(bounds_[i].row), code(2 * i),
                     select(loop.row(bounds_[i].row + 1) < x, code(2 * i + 1), way));
    }
    return select(loop.row(taken) < 0, lost, way);
}

const Kernel& Region::stepping(bool kicked) const {
    return iterating(*job_, "steps inside" + name_, kicked, [&](Loop& loop) {
        const Expr inside = going(loop);
        for (const auto& [row, next] : std::exchange(loop.step, {})) {
            if (row != rows.tally) {
                loop.each_step(row, select(inside, loop.graph.at(next), loop.row(row)));
            }
        }
        loop.each_step(taken, loop.row(taken) + inside);
    });
}

const Kernel& Region::judging() const {
    return job_->kernel("exits" + name_, [&] {
        Loop loop;
        loop.graph = job_->model().graph;
        loop.each_step(exit, exit_of(loop));
        loop.each_step(done, equal(going(loop), 0));
        return loop;
    });
}

} // namespace iterata::indicators
