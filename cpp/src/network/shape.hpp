#pragma once

#include "iterata/network.hpp"

namespace iterata::models {

/// A network's sizes, and where its parameters lie in one vector: layer after layer, each with its
/// weights by rows, then its biases, then any slopes.
class NetworkShape {
  public:
    struct Part {
        Index inputs;
        Index units;
        Index first; // parameter
        bool hidden;
        bool has_slopes;

        [[nodiscard]] Index weights() const { return inputs * units; }
        [[nodiscard]] Index first_bias() const { return first + weights(); }
        [[nodiscard]] Index first_slope() const { return first_bias() + units; }
        [[nodiscard]] Index slopes() const { return has_slopes ? units : 0; }
        [[nodiscard]] Index end() const { return first_slope() + slopes(); }
    };

    /// Throws if the sizes are beyond the limits, or do not suit the activation.
    NetworkShape(Index inputs, const std::vector<Index>& hidden, Index outputs,
                 Activation activation, bool classifies);
    static NetworkShape of(const Network& network);

    [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
    [[nodiscard]] Index parameters() const { return parts_.back().end(); }
    [[nodiscard]] Index inputs() const { return parts_.front().inputs; }
    [[nodiscard]] Index outputs() const { return parts_.back().units; }
    [[nodiscard]] Activation activation() const { return activation_; }
    [[nodiscard]] bool classifies() const { return classifies_; }

    [[nodiscard]] Eigen::VectorXd flatten(const std::vector<Layer>& layers) const;
    [[nodiscard]] std::vector<Layer> layers(const Eigen::VectorXd& parameters) const;

  private:
    std::vector<Part> parts_;
    Activation activation_;
    bool classifies_;
};

} // namespace iterata::models
