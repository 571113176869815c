#include "exec/kernel.hpp"

#include "exec/callback.hpp"
#include "exec/root.hpp"
#include "expr/derivative.hpp"

namespace iterata::exec {
namespace {

// LLVM cannot be interrupted, and takes about a third of a second over this many instructions.
constexpr double most_compiled_instructions = 4000;

Code code_of(const std::vector<Instruction>& section) {
    return {section.data(), section.data() + section.size()};
}

double cost_of(const Instruction& instruction) {
    if (instruction.op == expr::Op::Call) {
        return 20'000;
    }
    return expr::is_math(instruction.op) ? 10 : 0.5;
}

/// What callbacks and solvers work in, so that they allocate nothing: the first rows of scratch.
int workspace_rows(const Program& program, std::span<const std::unique_ptr<RootSolver>> solvers,
                   const expr::Model& model, int width) {
    int rows = 0;
    for (const auto& solver : solvers) {
        rows = std::max(rows, solver->workspace_rows());
    }
    for (const auto* section : {&program.step, &program.block_end}) {
        for (const Instruction& instruction : *section) {
            if (instruction.op == expr::Op::Call) {
                rows = std::max(rows, callback_workspace(model, instruction) / width + 1);
            }
        }
    }
    return rows;
}

} // namespace

Kernel::Kernel(Loop loop, int width, const expr::Model& model) : width_(width), model_(&model) {
    if (model.opaque()) {
        loop.opaque_counts = {model.dimension(), model.dimension() * model.dimension(),
                              static_cast<int>(model.borders.size())};
    }
    program_ = lower(std::move(loop));
    for (const Instruction& instruction : program_.step) {
        cost_ += cost_of(instruction);
    }
    for (const Equation& equation : program_.equations) {
        cost_ +=
            solvers_.emplace_back(std::make_unique<RootSolver>(equation, width, model))->cost();
    }
    program_.scratch += workspace_rows(program_, solvers_, model, width);
    const double instructions =
        static_cast<double>(program_.size()) * vectors_in_flight(program_, width);
    compile_cost_ = instructions > most_compiled_instructions
                        ? std::numeric_limits<double>::infinity()
                        : 1.5e6 + 4e4 * instructions;
}

Kernel::~Kernel() = default;

CompiledKernel Kernel::consider_compiling(double steps, int lanes, bool taken,
                                          const Execution& execution) const {
    // Around a callback or a root there is little to gain. A root's own loops are compiled.
    if (execution.backend == Backend::Interpreter || model_->opaque() || !solvers_.empty()) {
        return nullptr;
    }
    if (const CompiledKernel ready = compiled_.load(std::memory_order_acquire)) {
        return ready;
    }
    std::unique_lock lock(compiling_, std::defer_lock);
    if (execution.backend == Backend::Compiled) {
        if (!execution.compiler) {
            throw std::invalid_argument("the compiled backend needs a compiler in Execution");
        }
        lock.lock();
    } else {
        const double per_instruction = 0.6 + 0.3 * lanes / simd().size;
        const double lost = steps * static_cast<double>(program_.step.size()) * per_instruction;
        const double in_all = time_lost_.fetch_add(taken ? lost : 0) + lost;
        // While one thread compiles, the others go on interpreting.
        if (!execution.compiler ||
            in_all < compile_cost_ + 1e9 * execution.compiler_start_seconds || !lock.try_lock()) {
            return nullptr;
        }
    }
    if (compiled_.load() == nullptr) {
        code_ = execution.compiler(emit_llvm_ir(program_, width_));
        // NOLINTNEXTLINE(performance-no-int-to-ptr): compilers hand back an address
        compiled_.store(reinterpret_cast<CompiledKernel>(code_.address), std::memory_order_release);
    }
    return compiled_.load();
}

void Kernel::expect(double steps, int lanes, const Execution& execution) const {
    if (steps > 0) {
        consider_compiling(steps, lanes, false, execution);
    }
}

void Kernel::run(Lanes& lanes, const Run& run, const Execution& execution) const {
    if (const auto compiled =
            consider_compiling(static_cast<double>(run.steps), run.lanes, true, execution)) {
        compiled(lanes[0], run.lanes, run.steps, run.block, run.record,
                 width_ == 1 ? static_cast<const void*>(simd().single_math)
                             : static_cast<const void*>(simd().lane_math));
        return;
    }
    lanes.reserve_scratch(program_.scratch);
    const auto call = [&](const Instruction& instruction) {
        double* const workspace = lanes[-program_.scratch];
        if (instruction.op == expr::Op::Call) {
            run_callback(*model_, instruction, lanes, run.lanes, workspace);
        } else {
            solvers_[instruction.b]->solve(lanes[instruction.a], lanes[instruction.out], run.lanes,
                                           workspace, execution);
        }
    };
    simd().interpret({
        .setup = code_of(program_.setup),
        .step = code_of(program_.step),
        .block_end = code_of(program_.block_end),
        .constants = program_.constants.data(),
        .recorded = program_.recorded,
        .rows = lanes[0],
        .width = width_,
        .lanes = run.lanes,
        .steps = run.steps,
        .block = run.block,
        .record = run.record,
        .call =
            [](const void* context, const Instruction& instruction) {
                (*static_cast<decltype(call)*>(context))(instruction);
            },
        .context = &call,
    });
}

const Kernel& Engine::kernel(const std::string& name, int width,
                             const std::function<Loop()>& build) const {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<Kernel>& kernel = kernels_[{name, width}];
    if (!kernel) {
        kernel = std::make_unique<Kernel>(build(), width, model_);
    }
    return *kernel;
}

const std::vector<MatrixPlace>& Engine::jacobian_pattern() const {
    const std::scoped_lock lock(mutex_);
    if (!pattern_) {
        expr::Graph graph = model_.graph;
        std::vector<MatrixPlace> places;
        for (const expr::Partial& entry : expr::jacobian(graph, model_.next, model_.dimension())) {
            places.push_back({entry.row, entry.column});
        }
        pattern_ = std::make_unique<std::vector<MatrixPlace>>(std::move(places));
    }
    return *pattern_;
}

} // namespace iterata::exec
