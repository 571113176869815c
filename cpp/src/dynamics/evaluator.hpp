#pragma once

#include "dynamics/loops.hpp"
#include "iterata/map.hpp"

namespace iterata::dynamics {

/// That a state of that length suits the map; `what` names it.
void require_length(const Map& map, std::string_view what, Index length);

/// Evaluates chosen nodes of a map's graph at a list of states. It keeps its storage between uses.
class Evaluator {
  public:
    /// Picks the nodes, adding to the graph as it needs. Inputs past the model's are the caller's.
    using Choice = std::function<std::vector<expr::NodeId>(expr::Graph&, const expr::Model&)>;

    /// `name` tells this choice from the map's others. `batch` is the usual number of states.
    Evaluator(const Map& map, const Execution& execution, const std::string& name,
              const Choice& choice, Index batch = 1, int extra_inputs = 0);

    void set_input(int row, double value) { lanes_.fill(row, 1, value); }
    /// A column of `values` for each column of `states`.
    void evaluate(const Eigen::Ref<const Eigen::MatrixXd>& states, Eigen::MatrixXd& values);
    [[nodiscard]] Eigen::VectorXd operator()(const Eigen::Ref<const Eigen::VectorXd>& state);

  private:
    const Execution* execution_;
    Lanes lanes_;
    const Kernel* kernel_;
    Lanes tape_;
};

} // namespace iterata::dynamics
