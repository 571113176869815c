// Objectives that are expressions, run in lanes by either backend.

#include "dynamics/checks.hpp"
#include "exec/kernel.hpp"
#include "expr/derivative.hpp"
#include "iterata/optimize.hpp"

#include <algorithm>

namespace iterata {
namespace {

using Eigen::VectorXd;

constexpr int batch_width = 32;

/// An expression in a map's names. Its value goes to the row after the inputs, and then come its
/// derivatives.
class Formula {
  public:
    Formula(Map map, std::string_view expression, Execution execution)
        : map_(std::move(map)), execution_(std::move(execution)),
          name_("objective " + std::string(expression)), output_(model().inputs()),
          kept_(output_ + 1, batch_width) {
        loop_.graph = model().graph;
        std::vector<expr::NodeId> state(map_.dimension());
        for (int row = 0; row < map_.dimension(); ++row) {
            state[row] = loop_.row(row).id;
        }
        const expr::NodeId value = expr::parse_expression(model(), expression, loop_.graph, state);
        for (int row = map_.dimension(); row < output_; ++row) {
            dynamics::require_value(map_, row);
        }
        loop_.each_step(output_, loop_.graph.at(value));
        single_ = &map_.engine().kernel(name_, 1, [&] { return loop_; });
        wide_ = &map_.engine().kernel(name_, batch_width, [&] { return loop_; });
    }

    /// Forward mode may copy the graph for each variable, which a large one cannot afford.
    [[nodiscard]] bool differentiable() const {
        return static_cast<double>(loop_.graph.size()) * map_.dimension() < 3e5;
    }

    /// A kernel counts its work in steps, but no row changes here, so nearly all of it is setup.
    void expect(Index evaluations) const {
        const exec::Program& program = wide_->program();
        const double steps_a_run = static_cast<double>(program.size()) /
                                   std::max(1.0, static_cast<double>(program.step.size()));
        wide_->expect(steps_a_run * static_cast<double>(evaluations) / batch_width, batch_width,
                      execution_);
    }

    void values(const Eigen::Ref<const Points>& points, VectorOut values) const {
        const int width = points.rows() == 1 ? 1 : batch_width;
        const exec::Kernel& kernel = width == 1 ? *single_ : *wide_;
        // New lanes would cost more than a cheap objective, so one thread at a time keeps a set.
        const std::unique_lock lock(keeping_, std::try_to_lock);
        std::optional<exec::Lanes> own;
        exec::Lanes& lanes = lock && width > 1 ? kept_ : own.emplace(output_ + 1, width);
        for (Index first = 0; first < points.rows(); first += width) {
            const Index count = std::min<Index>(width, points.rows() - first);
            run(kernel, points.middleRows(first, count), lanes);
            std::copy_n(lanes[output_], count, &values(first));
        }
    }

    double gradient(const VectorIn& x, VectorOut& gradient) const {
        exec::Lanes lanes(output_ + 1 + map_.dimension(), 1);
        lanes.fill(output_ + 1, map_.dimension(), 0);
        run(map_.engine().kernel("gradient of " + name_, 1, [&] { return with_derivatives(); }),
            x.transpose(), lanes);
        std::copy_n(lanes[output_ + 1], map_.dimension(), gradient.data());
        return *lanes[output_];
    }

  private:
    [[nodiscard]] const expr::Model& model() const { return map_.engine().model(); }

    [[nodiscard]] exec::Loop with_derivatives() const {
        exec::Loop loop = loop_;
        const std::array value{loop.step.front().value};
        for (const expr::Partial& entry : expr::jacobian(loop.graph, value, map_.dimension())) {
            loop.each_step(output_ + 1 + entry.column, loop.graph.at(entry.value));
        }
        return loop;
    }

    void run(const exec::Kernel& kernel, const Eigen::Ref<const Points>& points,
             exec::Lanes& lanes) const {
        if (points.cols() != map_.dimension()) {
            throw std::invalid_argument("bounds has length " + std::to_string(points.cols()) +
                                        ", but the objective needs one for each of " +
                                        expr::list_names(map_.variables()));
        }
        for (int row = 0; row < map_.dimension(); ++row) {
            VectorXd::Map(lanes[row], points.rows()) = points.col(row);
        }
        for (int row = map_.dimension(); row < output_; ++row) {
            lanes.fill(row, 1, map_.inputs()[row]);
        }
        kernel.run(lanes, {.lanes = static_cast<int>(points.rows())}, execution_);
    }

    Map map_;
    Execution execution_;
    std::string name_;
    int output_;
    exec::Loop loop_;
    const exec::Kernel* single_ = nullptr;
    const exec::Kernel* wide_ = nullptr;
    mutable exec::Lanes kept_;
    mutable std::mutex keeping_;
};

} // namespace

Objective Objective::of(const Map& map, std::string_view expression, const Execution& execution) {
    if (map.engine().model().opaque()) {
        throw std::invalid_argument(dynamics::title_of(map) +
                                    " is a callback; an objective needs a map with equations");
    }
    const auto formula = std::make_shared<const Formula>(map, expression, execution);
    Objective objective{
        .values = [formula](const auto& points,
                            const auto& values) { formula->values(points, values); },
        .concurrent = true,
        .expect = [formula](Index evaluations) { formula->expect(evaluations); }};
    if (formula->differentiable()) {
        objective.gradient = [formula](const VectorIn& x, VectorOut gradient) {
            return formula->gradient(x, gradient);
        };
    }
    return objective;
}

} // namespace iterata
