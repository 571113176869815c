#pragma once

#include "network/activation.hpp"
#include "network/shape.hpp"

namespace iterata::models {

/// Parameters, or a gradient, as the matrix product wants them. A layer is one matrix, padded with
/// zeros to whole vectors: its weights, a row of biases and a row of slopes.
class PaddedLayers {
  public:
    explicit PaddedLayers(const NetworkShape& shape);

    void set(const double* parameters);
    void set_zero();
    void add_to(Eigen::VectorXd& parameters) const;

    [[nodiscard]] const Points& operator[](Index layer) const { return layers_[layer]; }
    [[nodiscard]] Points& operator[](Index layer) { return layers_[layer]; }

  private:
    const NetworkShape* shape_;
    std::vector<Points> layers_;
};

/// Takes a block of standardised rows through a network, and the loss's slopes back. It holds one
/// thread's workspace.
class NetworkPass {
  public:
    using Rows = Eigen::Ref<const Points>;

    /// Few enough for the signals to stay in the cache.
    static constexpr Index block_rows = 48;

    explicit NetworkPass(const NetworkShape& shape);

    /// A classifier's probabilities, or a regressor's standardised targets. Valid until the next
    /// call.
    Rows forward(const PaddedLayers& layers, const Rows& inputs);
    /// After `forward`: the weighted sum of the rows' losses.
    double loss(const Rows& targets, const double* weights);
    /// After `loss`: adds its gradient.
    void backward(const PaddedLayers& layers, const Rows& inputs, PaddedLayers& gradient);

    /// To be called before `backward`, whenever the layers have changed.
    void transpose(const PaddedLayers& layers);

  private:
    void softmax();
    /// What enters a layer.
    [[nodiscard]] Rows below(Index layer, const Rows& inputs) const;

    const NetworkShape* shape_;
    std::vector<Signals> signals_;
    std::vector<Points> transposed_;
    Points log_totals_; // one row: the logarithms of the softmax's denominators
};

/// Threads that repay their start, for passing so many rows through the network.
int threads_for(const NetworkShape& shape, Index rows, int allowed);
/// Roughly what one block takes.
double block_nanoseconds(const NetworkShape& shape);

} // namespace iterata::models
