#include "iterata/stepper.hpp"

#include "dynamics/checks.hpp"
#include "dynamics/evaluator.hpp"
#include "expr/derivative.hpp"

namespace iterata {

using namespace dynamics;

struct Stepper::Work {
    Work(const Map& map, const StepperOptions& options)
        : map(map), lanes(map.engine().model().inputs(), 1) {
        require_parameters(map);
        std::ranges::copy(map.inputs(), lanes[0]);
        const expr::Model& model = map.engine().model();
        step = prepare("state alone", [&](Loop& loop) {
            for (int i = 0; i < model.dimension(); ++i) {
                loop.each_step(i, loop.graph.at(model.next[i]));
            }
        });
        if (options.jacobian) {
            jacobian = prepare("jacobian", [&](Loop& loop) {
                loop.record =
                    expr::values_of(expr::jacobian(loop.graph, model.next, model.dimension()));
            });
            pattern = map.engine().jacobian_pattern();
            entries.resize(pattern.size());
        }
    }

    const Kernel* prepare(const std::string& name, const std::function<void(Loop&)>& fill) {
        const Kernel& kernel = map.engine().kernel(name, 1, [&] {
            Loop loop;
            loop.graph = map.engine().model().graph;
            fill(loop);
            return loop;
        });
        lanes.reserve_scratch(kernel.program().scratch);
        return &kernel;
    }

    void load(const double* state, Index length) {
        require_length(map, "the state", length);
        std::copy_n(state, length, lanes[0]);
    }

    Map map;
    Lanes lanes;
    Execution execution{.backend = Backend::Interpreter};
    const Kernel* step = nullptr;
    const Kernel* jacobian = nullptr;
    std::span<const exec::MatrixPlace> pattern;
    std::vector<double> entries;
};

Stepper::Stepper(const Map& map, const StepperOptions& options)
    : work_(std::make_unique<Work>(map, options)) {}
Stepper::Stepper(Stepper&&) noexcept = default;
Stepper& Stepper::operator=(Stepper&&) noexcept = default;
Stepper::~Stepper() = default;

void Stepper::step(VectorOut state, Index steps) {
    require_range("steps", steps, 0, max_steps);
    work_->load(state.data(), state.size());
    work_->step->run(work_->lanes, {.steps = steps}, work_->execution);
    std::copy_n(work_->lanes[0], state.size(), state.data());
}

void Stepper::jacobian(const VectorIn& state, Eigen::Ref<RealMatrix> out) {
    if (work_->jacobian == nullptr) {
        throw std::invalid_argument("make the Stepper with {.jacobian = true} to get Jacobians");
    }
    require_length(work_->map, "a row of the Jacobian", out.cols());
    require_length(work_->map, "a column of the Jacobian", out.rows());
    work_->load(state.data(), state.size());
    work_->jacobian->run(work_->lanes, {.record = work_->entries.data()}, work_->execution);
    out.setZero();
    const double* entry = work_->entries.data();
    for (const auto& [row, column] : work_->pattern) {
        out(row, column) = *entry++;
    }
}

void Stepper::set(std::string_view parameter, double value) {
    const Map& map = work_->map;
    const auto found = std::ranges::find(map.parameters(), parameter);
    const int input = found == map.parameters().end()
                          ? parameter_index(map, std::string(parameter), "set") // which throws
                          : map.dimension() + static_cast<int>(found - map.parameters().begin());
    require_usable(map, input, value);
    *work_->lanes[input] = value;
}

std::span<double> Stepper::parameters() {
    return {work_->lanes[work_->map.dimension()], work_->map.parameters().size()};
}

} // namespace iterata
