#include "dynamics/evaluator.hpp"

#include "dynamics/checks.hpp"

#include <algorithm>

namespace iterata::dynamics {
namespace {

int width_for(Index batch) { return batch <= 2 ? 1 : 16; }

} // namespace

void require_length(const Map& map, std::string_view what, Index length) {
    if (length != map.dimension()) {
        throw std::invalid_argument(std::string(what) + " has length " + std::to_string(length) +
                                    ", but " + title_of(map) + " needs " +
                                    std::to_string(map.dimension()) + ", for " +
                                    expr::list_names(map.variables()));
    }
}

Evaluator::Evaluator(const Map& map, const Execution& execution, const std::string& name,
                     const Choice& choice, Index batch, int extra_inputs)
    : execution_(&execution),
      lanes_(map.engine().model().inputs() + extra_inputs, width_for(batch)),
      kernel_(&map.engine().kernel(name, lanes_.width(),
                                   [&] {
                                       Loop loop;
                                       loop.graph = map.engine().model().graph;
                                       loop.record = choice(loop.graph, map.engine().model());
                                       return loop;
                                   })),
      tape_(kernel_->program().recorded, lanes_.width()) {
    for (int row = map.dimension(); row < std::ssize(map.inputs()); ++row) {
        set_input(row, map.inputs()[row]);
    }
}

void Evaluator::evaluate(const Eigen::Ref<const Eigen::MatrixXd>& states, Eigen::MatrixXd& values) {
    values.resize(tape_.rows(), states.cols());
    for (Index first = 0; first < states.cols() && values.size() > 0; first += lanes_.width()) {
        const auto count = static_cast<int>(std::min<Index>(lanes_.width(), states.cols() - first));
        for (int lane = 0; lane < count; ++lane) {
            for (Index i = 0; i < states.rows(); ++i) {
                lanes_[i][lane] = states(i, first + lane);
            }
        }
        kernel_->run(lanes_, {.lanes = count, .record = tape_[0]}, *execution_);
        for (int lane = 0; lane < count; ++lane) {
            for (Index row = 0; row < values.rows(); ++row) {
                values(row, first + lane) = tape_[row][lane];
            }
        }
    }
}

Eigen::VectorXd Evaluator::operator()(const Eigen::Ref<const Eigen::VectorXd>& state) {
    Eigen::MatrixXd values;
    evaluate(state, values);
    return values;
}

} // namespace iterata::dynamics
