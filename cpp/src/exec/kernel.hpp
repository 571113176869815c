#pragma once

#include "exec/lanes.hpp"
#include "exec/llvm_ir.hpp"
#include "expr/model.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace iterata::exec {

/// An orbit that passes this size has escaped. Its square is still a double.
inline constexpr double escape_radius = 1e150;

/// Steps to take, in the first `lanes` lanes.
struct Run {
    int lanes = 1;
    Index steps = 1;
    Index block = std::numeric_limits<Index>::max(); // steps between the loop's block ends
    double* record = nullptr;                        // [step][recorded value][lane]
};

class RootSolver;

/// A loop, ready to advance lanes of one width. It is interpreted until the time lost to that would
/// have paid for compiling it. Safe to use from several threads.
class Kernel {
  public:
    Kernel(Loop loop, int width, const expr::Model& model);
    ~Kernel();

    void run(Lanes& lanes, const Run& run, const Execution& execution) const;
    /// Announces work to come, so that a big job is compiled before its first step.
    void expect(double steps, int lanes, const Execution& execution) const;

    [[nodiscard]] const Program& program() const { return program_; }
    /// Rough nanoseconds for a step of one vector of lanes.
    [[nodiscard]] double cost() const { return cost_; }

  private:
    CompiledKernel consider_compiling(double steps, int lanes, bool taken,
                                      const Execution& execution) const;

    Program program_;
    int width_;
    const expr::Model* model_;
    std::vector<std::unique_ptr<RootSolver>> solvers_;
    double cost_ = 0;
    double compile_cost_ = 0;
    mutable std::atomic<double> time_lost_{0};
    mutable std::atomic<CompiledKernel> compiled_{nullptr};
    mutable std::mutex compiling_;
    mutable MachineCode code_;
};

/// A model with the kernels made from it so far, shared by all maps with the same equations.
class Engine {
  public:
    explicit Engine(expr::Model model) : model_(std::move(model)) {}

    [[nodiscard]] const expr::Model& model() const { return model_; }
    /// The kernel of that name and width; `build` is called if it is new.
    const Kernel& kernel(const std::string& name, int width,
                         const std::function<Loop()>& build) const;
    /// The places of the Jacobian's nonzero entries, in the order of expr::jacobian.
    const std::vector<MatrixPlace>& jacobian_pattern() const;

  private:
    expr::Model model_;
    mutable std::mutex mutex_;
    mutable std::map<std::pair<std::string, int>, std::unique_ptr<Kernel>> kernels_;
    mutable std::unique_ptr<std::vector<MatrixPlace>> pattern_;
};

} // namespace iterata::exec
