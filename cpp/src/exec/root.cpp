#include "exec/root.hpp"

#include "expr/derivative.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::exec {
namespace {

using expr::Expr;
using expr::Op;

constexpr int intervals = 16;
constexpr int most_refinements = 128;

/// After the equation's arguments, which begin with the two ends.
struct SolverRows {
    int t;
    int near = t + 1; // the bracket's end that is nearer to lo
    int near_value = t + 2;
    int far = t + 3;
    int place = t + 4;     // of t in the scan
    int searching = t + 5; // 0 once the lane has finished the present stage
    int limit = t + 6;     // a value past this, inside the bracket, marks a pole
    int pole = t + 7;
    int count = t + 8;
};

Expr same_sign(Expr a, Expr b) { return call(Op::Equal, a < 0, b < 0); }

/// Leaves t at the first estimate, or at NaN.
Loop scan(const Equation& equation) {
    const SolverRows rows{equation.arguments};
    Loop loop;
    loop.graph = equation.graph;
    const Expr lo = loop.graph.input(0, false);
    const Expr hi = loop.graph.input(1, false);
    const Expr t = loop.row(rows.t);
    const Expr value = loop.graph.at(equation.body);
    const Expr near = loop.row(rows.near);
    const Expr before = loop.row(rows.near_value);
    const Expr searching = loop.row(rows.searching);
    const Expr crossed = call(
        Op::Or, equal(value, 0),
        call(Op::Or, call(Op::And, before < 0, -value < 0), call(Op::And, -before < 0, value < 0)));
    const Expr onward = select(crossed, t.number(0), searching);

    const Expr place = loop.row(rows.place) + 1;
    const Expr following =
        select(place < intervals, lo + (1.0 / intervals) * place * (hi - lo), hi);
    const Expr secant = near + (t - near) * (before / (before - value));
    const Expr estimate =
        select(equal(value, 0), t, select(abs(secant) < 1e300, secant, 0.5 * (near + t)));
    loop.each_step(rows.t, select(onward, following, select(searching, estimate, t)));
    loop.each_step(rows.near, select(onward, t, near));
    loop.each_step(rows.near_value, select(onward, value, before));
    loop.each_step(rows.far, select(searching, t, loop.row(rows.far)));
    loop.each_step(rows.place, select(onward, place, loop.row(rows.place)));
    const Expr limit = select(abs(hi - lo) < 1e300, 1e6 * (abs(before) + abs(value)), t.number(-1));
    loop.each_step(rows.limit, select(searching, limit, loop.row(rows.limit)));
    loop.each_step(rows.searching, onward);
    return loop;
}

Loop refinement(const Equation& equation) {
    const SolverRows rows{equation.arguments};
    Loop loop;
    loop.graph = equation.graph;
    const Expr slope = expr::slope_by(loop.graph.at(equation.body), rows.t);
    const Expr t = loop.row(rows.t);
    const Expr value = loop.graph.at(equation.body);
    const Expr on_near_side = same_sign(value, loop.row(rows.near_value));
    const Expr near = select(on_near_side, t, loop.row(rows.near));
    const Expr far = select(on_near_side, loop.row(rows.far), t);

    const Expr newton = t - value / slope;
    const Expr tolerance = 0x1p-44 * abs(t);
    const Expr converged = abs(newton - t) <= tolerance;
    const Expr inside = call(Op::And, min(near, far) < newton, newton < max(near, far));
    const Expr next = select(call(Op::Or, inside, converged), newton, 0.5 * (near + far));
    const Expr moving = select(equal(value, 0), t.number(0), loop.row(rows.searching));
    loop.each_step(rows.t, select(moving, next, t));
    loop.each_step(rows.near, near);
    loop.each_step(rows.far, far);
    loop.each_step(rows.pole, select(loop.row(rows.searching), loop.row(rows.limit) < abs(value),
                                     loop.row(rows.pole)));
    loop.each_step(rows.searching,
                   select(select(inside, tolerance, 0x1p-8 * tolerance) < abs(next - t),
                          select(converged, t.number(0), moving), t.number(0)));
    return loop;
}

} // namespace

RootSolver::RootSolver(const Equation& equation, int width, const expr::Model& model)
    : arguments_(equation.arguments), rows_(SolverRows{arguments_}.count), width_(width),
      scan_(scan(equation), width, model), refine_(refinement(equation), width, model) {}

void RootSolver::solve(const double* arguments, double* out, int count, double* workspace,
                       const Execution& execution) const {
    const SolverRows rows{arguments_};
    Lanes lanes(workspace, scratch(), rows_, width_);
    std::copy_n(arguments, arguments_ * width_, lanes[0]);
    // A lane that has finished stands still, so it does not matter how long the others take.
    const auto run = [&](const Kernel& kernel, int steps, int stride) {
        LaneMask searching = first_lanes(count);
        for (int done = 0; done < steps && searching != 0; done += stride) {
            kernel.run(lanes, {.lanes = count, .steps = std::min(stride, steps - done)}, execution);
            searching &= simd().outside(lanes[rows.searching], 1, width_, 0);
        }
        return searching;
    };
    std::copy_n(lanes[0], width_, lanes[rows.t]);
    lanes.fill(rows.place, 1, 0);
    lanes.fill(rows.searching, 1, 1);
    const auto give_up = [&](int lane) {
        lanes[rows.t][lane] = std::numeric_limits<double>::quiet_NaN();
    };
    LaneMask open = first_lanes(count);
    for (int round = 0; open != 0 && round < intervals; ++round) {
        const LaneMask rootless = run(scan_, intervals + 1, width_ == 1 ? 2 : 6);
        for_each_lane(rootless, give_up);
        lanes.fill(rows.searching, 1, 0);
        for_each_lane(open & ~rootless, [&](int lane) { lanes[rows.searching][lane] = 1; });
        lanes.fill(rows.pole, 1, 0);
        run(refine_, most_refinements, 2);
        // The sign changes at a pole too, and the scan goes on from past it.
        open &= simd().outside(lanes[rows.pole], 1, width_, 0);
        lanes.fill(rows.searching, 1, 0);
        for_each_lane(open, [&](int lane) {
            const double share = std::min(lanes[rows.place][lane] / intervals, 1.0);
            lanes[rows.t][lane] = std::lerp(lanes[0][lane], lanes[1][lane], share);
            lanes[rows.near_value][lane] = 0;
            lanes[rows.searching][lane] = 1;
        });
    }
    for_each_lane(open, give_up);
    std::copy_n(lanes[rows.t], width_, out);
}

} // namespace iterata::exec
