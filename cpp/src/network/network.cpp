// What a finished network does.

#include "dynamics/checks.hpp"
#include "exec/memory.hpp"
#include "exec/workers.hpp"
#include "network/examples.hpp"
#include "network/loss.hpp"

#include <algorithm>

namespace iterata {
namespace {

using namespace models;

void require_size(const std::string& what, Index size, Index needed) {
    if (size != needed) {
        throw std::invalid_argument("the number of " + what + " is " + std::to_string(size) +
                                    "; the network needs " + std::to_string(needed));
    }
}

void check_form(const std::string& role, const Standardization& form, Index columns) {
    require_size(role + " means", form.mean.size(), columns);
    require_size(role + " scales", form.scale.size(), columns);
    require_finite(role + " means", form.mean.transpose());
    require_finite(role + " scales", form.scale.transpose());
    if (form.scale.minCoeff() <= 0) {
        throw std::invalid_argument(role + " scales must be positive, not " +
                                    dynamics::quote(form.scale.minCoeff()));
    }
}

} // namespace

void Network::check() const {
    dynamics::require_range("the number of inputs", inputs.mean.size(), 1, max_network_parameters);
    const NetworkShape shape = NetworkShape::of(*this);
    for (std::size_t i = 0; i < layers.size(); ++i) {
        const NetworkShape::Part& part = shape.parts()[i];
        const std::string place = " in layer " + std::to_string(i);
        require_size("rows of weights" + place, layers[i].weights.rows(), part.inputs);
        require_size("columns of weights" + place, layers[i].weights.cols(), part.units);
        require_size("slopes" + place, layers[i].slopes.size(), part.slopes());
    }
    require_finite("weights, biases and slopes", shape.flatten(layers).transpose());
    check_form("input", inputs, shape.inputs());
    if (targets) {
        check_form("target", *targets, shape.outputs());
    }
}

Points Network::predict(const Eigen::Ref<const Points>& rows, const Execution& execution) const {
    check();
    const NetworkShape shape = NetworkShape::of(*this);
    require_size("input columns", rows.cols(), shape.inputs());
    exec::require_memory(8.0 * static_cast<double>(rows.rows() * shape.outputs()),
                         "the predictions", "predict fewer rows at a time");
    PaddedLayers padded(shape);
    padded.set(shape.flatten(layers).data());
    Points result(rows.rows(), shape.outputs());
    const int threads = threads_for(shape, rows.rows(), exec::allowed_threads(execution));
    exec::run_workers(threads, execution.progress, [&](exec::Worker& worker) {
        NetworkPass pass(shape);
        for (Index first = 0; (first = NetworkPass::block_rows * worker.claim()) < rows.rows();) {
            const Index count = std::min(NetworkPass::block_rows, rows.rows() - first);
            require_finite("the inputs", rows.middleRows(first, count));
            auto out = result.middleRows(first, count);
            out = pass.forward(padded, standardize(rows.middleRows(first, count), inputs));
            if (targets) {
                out.array().rowwise() *= targets->scale.transpose().array();
                out.rowwise() += targets->mean.transpose();
            }
            if (out.hasNaN()) {
                throw std::invalid_argument("the network overflows near row " +
                                            std::to_string(first) +
                                            "; its weights or those inputs are too large");
            }
            worker.credit(static_cast<double>(count) / static_cast<double>(rows.rows()));
            worker.tick(block_nanoseconds(shape));
        }
    });
    return result;
}

NetworkLoss network_loss(const Network& network, const Examples& examples, double alpha,
                         const Execution& execution) {
    network.check();
    require_alpha(alpha);
    const NetworkShape shape = NetworkShape::of(network);
    const auto classes = network.targets ? std::nullopt : std::optional(shape.outputs());
    Examples rows{{}, examples.targets, checked_weights(examples, classes)};
    require_size("input columns", examples.inputs.cols(), shape.inputs());
    rows.inputs = standardize(examples.inputs, network.inputs);
    if (network.targets) {
        require_size("target columns", rows.targets.cols(), shape.outputs());
        rows.targets = standardize(rows.targets, *network.targets);
    }
    LossFunction loss(shape, rows, alpha, exec::allowed_threads(execution), execution.progress);
    Eigen::VectorXd gradient;
    const double value = loss(shape.flatten(network.layers).data(), &gradient);
    return {value, shape.layers(gradient)};
}

} // namespace iterata
