#pragma once

#include "network/pass.hpp"

namespace iterata::models {

/// The penalised mean loss on standardised examples, as a function of the parameters. The rows are
/// summed in shards that depend only on their number, so the threads change no bit.
class LossFunction {
  public:
    /// The shape and the examples, which need their weights, must outlive this.
    LossFunction(const NetworkShape& shape, const Examples& examples, double alpha, int threads,
                 std::function<void(double)> heartbeat);

    /// Also writes the gradient, if there is a place for it.
    double operator()(const double* parameters, Eigen::VectorXd* gradient = nullptr);

  private:
    struct Shard {
        Index first;
        Index end;
        NetworkPass pass;
        PaddedLayers gradient;
        double loss = 0;
    };

    void add_block(Shard& shard, Index first, bool with_gradient) const;
    double penalty(const double* parameters, Eigen::VectorXd* gradient) const;

    const NetworkShape* shape_;
    const Examples* examples_;
    double alpha_;
    double total_weight_;
    int threads_;
    std::function<void(double)> heartbeat_; // during a long evaluation; it may throw
    PaddedLayers layers_;
    std::vector<Shard> shards_;
};

} // namespace iterata::models
