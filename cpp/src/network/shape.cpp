#include "network/shape.hpp"

#include "dynamics/checks.hpp"

namespace iterata::models {

using dynamics::require_range;

NetworkShape::NetworkShape(Index inputs, const std::vector<Index>& hidden, Index outputs,
                           Activation activation, bool classifies)
    : activation_(activation), classifies_(classifies) {
    require_range("activation", static_cast<Index>(activation), 0,
                  static_cast<Index>(Activation::Hpm));
    require_range("the number of hidden layers", std::ssize(hidden), 0, max_hidden_layers);
    require_range("the number of outputs", outputs, 1, max_layer_units);
    Index first = 0;
    for (const Index units : hidden) {
        require_range("a hidden layer's size", units, 1, max_layer_units);
        if (activation == Activation::Hpm && units % 2 != 0) {
            throw std::invalid_argument("a hidden layer has " + std::to_string(units) +
                                        " units; hpm pairs them, so it needs an even number");
        }
        parts_.push_back({inputs, units, first, true, activation == Activation::Prelu});
        first = parts_.back().end();
        inputs = units;
    }
    parts_.push_back({inputs, outputs, first, false, false});
    if (parameters() > max_network_parameters) {
        throw std::invalid_argument("the network would have " + std::to_string(parameters()) +
                                    " parameters, and may have " +
                                    std::to_string(max_network_parameters) +
                                    "; use smaller hidden layers or fewer columns");
    }
}

NetworkShape NetworkShape::of(const Network& network) {
    if (network.layers.empty()) {
        throw std::invalid_argument("the network has no layers; it needs at least its outputs");
    }
    std::vector<Index> sizes;
    sizes.reserve(network.layers.size());
    for (const Layer& layer : network.layers) {
        sizes.push_back(layer.biases.size());
    }
    return {network.inputs.mean.size(),
            {sizes.begin(), sizes.end() - 1},
            sizes.back(),
            network.activation,
            !network.targets};
}

Eigen::VectorXd NetworkShape::flatten(const std::vector<Layer>& layers) const {
    Eigen::VectorXd flat(parameters());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Part& part = parts_[i];
        Points::Map(flat.data() + part.first, part.inputs, part.units) = layers[i].weights;
        flat.segment(part.first_bias(), part.units) = layers[i].biases;
        flat.segment(part.first_slope(), part.slopes()) = layers[i].slopes;
    }
    return flat;
}

std::vector<Layer> NetworkShape::layers(const Eigen::VectorXd& parameters) const {
    std::vector<Layer> layers;
    layers.reserve(parts_.size());
    for (const Part& part : parts_) {
        layers.push_back({Points::Map(parameters.data() + part.first, part.inputs, part.units),
                          parameters.segment(part.first_bias(), part.units),
                          parameters.segment(part.first_slope(), part.slopes())});
    }
    return layers;
}

} // namespace iterata::models
