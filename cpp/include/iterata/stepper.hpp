#pragma once

#include "iterata/execution.hpp"
#include "iterata/map.hpp"

namespace iterata {

struct StepperOptions {
    bool jacobian = false; ///< whether to prepare `Stepper::jacobian`
};

/// Steps a map inside a simulator's own loop. Once it is made, it allocates nothing and takes no
/// lock. For one thread at a time; each thread may have its own.
class Stepper {
  public:
    explicit Stepper(const Map& map, const StepperOptions& options = {});
    Stepper(Stepper&&) noexcept;
    Stepper& operator=(Stepper&&) noexcept;
    ~Stepper();

    /// Replaces the state by the one that many steps later.
    void step(VectorOut state, Index steps = 1);
    /// Writes the Jacobian at the state into a square matrix of the map's dimension.
    void jacobian(const VectorIn& state, Eigen::Ref<RealMatrix> out);

    /// Changes a parameter for the steps to come.
    void set(std::string_view parameter, double value);
    /// The parameters' values, in the map's order, which may be written to.
    [[nodiscard]] std::span<double> parameters();

  private:
    struct Work;
    std::unique_ptr<Work> work_;
};

} // namespace iterata
