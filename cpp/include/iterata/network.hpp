#pragma once

#include "iterata/optimize.hpp"

namespace iterata {

/// Of the hidden layers.
enum class Activation : std::uint8_t {
    Step, ///< 1 above 0, and otherwise 0
    Linear,
    Sigmoid,
    Tanh,
    Relu,
    LeakyRelu, ///< slope 0.01 below 0
    Prelu,     ///< each unit learns its slope below 0
    Hpm,       ///< neighbouring units (a, b) become (a atan b, a (1 - atan b))
};

inline constexpr Index max_hidden_layers = 16;
inline constexpr Index max_layer_units = 4096;
inline constexpr Index max_network_parameters = 250'000;

struct Layer {
    Points weights; ///< a row for each input, and a column for each unit
    RealVector biases;
    RealVector slopes = {}; ///< only in the hidden layers of a Prelu network
};

/// A column's standard form is (value - mean) / scale.
struct Standardization {
    RealVector mean;
    RealVector scale;
};

/// A multilayer perceptron, as plain data that any number of threads may use at once.
struct Network {
    Activation activation = Activation::Relu;
    Standardization inputs;
    std::vector<Layer> layers; ///< the hidden ones, and then the output layer
    /// Undone on the outputs of a regressor. Unset for a classifier, which ends in a softmax.
    std::optional<Standardization> targets = {};

    /// Throws std::invalid_argument unless the sizes agree and the numbers are finite.
    void check() const;
    /// For each row, its targets or the probability of each class.
    [[nodiscard]] Points predict(const Eigen::Ref<const Points>& rows,
                                 const Execution& execution = {}) const;
};

struct Examples {
    Points inputs;
    Points targets;          ///< for a classifier, one column: the class, counting from 0
    RealVector weights = {}; ///< how often each row counts; empty: once
};

struct NetworkOptions {
    std::vector<Index> hidden_layer_sizes = {32};
    Activation activation = Activation::Relu;
    Method method = Method::Hbmo; ///< or Ehbmo
    /// alpha / 2 times the squared weights is added to the loss summed over the rows. Unset: it is
    /// chosen on a held-out quarter of them, which takes up to six more runs.
    std::optional<double> alpha = {};
    Index max_evals = 400; ///< of the loss, in one run
    /// The share of them that the colony spends among small random networks, before
    /// back-propagation joins its workers.
    double scouting = 0.25;
    std::uint64_t seed = 0;
    Execution execution = {};
};

struct TrainedNetwork {
    Network network;
    double alpha = 0;
    double loss = 0; ///< for each row, with the penalty
    Index evaluations = 0;
    Index gradients = 0;
    std::vector<Improvement> history = {};
};

/// Minimises the cross-entropy. The result depends on the seed, but not on the threads, the order
/// of the rows, or whether a row is repeated or weighted. Bad arguments throw
/// std::invalid_argument.
TrainedNetwork train_classifier(const Examples& examples, Index classes,
                                const NetworkOptions& options = {});
/// The same, for half the squared error of the standardised targets.
TrainedNetwork train_regressor(const Examples& examples, const NetworkOptions& options = {});

struct NetworkLoss {
    double value = 0;
    std::vector<Layer> gradient;
};

/// What training minimises, with its gradient by back-propagation.
NetworkLoss network_loss(const Network& network, const Examples& examples, double alpha,
                         const Execution& execution = {});

} // namespace iterata
