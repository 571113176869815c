#include "bindings.hpp"

#include "iterata/network.hpp"

namespace iterata::bindings {
namespace {

using Eigen::VectorXd;

// A network crosses as tuples of arrays, which Python can pickle.
using LayerFields = std::tuple<Points, VectorXd, VectorXd>;
using FormFields = std::pair<VectorXd, VectorXd>;
using NetworkFields =
    std::tuple<int, FormFields, std::vector<LayerFields>, std::optional<FormFields>>;

Network to_network(const NetworkFields& fields) {
    const auto& [activation, inputs, layers, targets] = fields;
    Network network{static_cast<Activation>(activation), {inputs.first, inputs.second}, {}};
    for (const auto& [weights, biases, slopes] : layers) {
        network.layers.push_back({weights, biases, slopes});
    }
    if (targets) {
        network.targets = {targets->first, targets->second};
    }
    return network;
}

std::vector<LayerFields> to_fields(const std::vector<Layer>& layers) {
    std::vector<LayerFields> fields;
    fields.reserve(layers.size());
    for (const auto& [weights, biases, slopes] : layers) {
        fields.emplace_back(weights, biases, slopes);
    }
    return fields;
}

py::dict to_dict(const TrainedNetwork& trained) {
    const Network& network = trained.network;
    std::optional<FormFields> targets;
    if (network.targets) {
        targets = {network.targets->mean, network.targets->scale};
    }
    Points history(trained.history.size(), 2);
    for (Index i = 0; const auto& [evaluation, value] : trained.history) {
        history.row(i++) << static_cast<double>(evaluation), value;
    }
    return py::dict("inputs"_a = FormFields(network.inputs.mean, network.inputs.scale),
                    "layers"_a = to_fields(network.layers), "targets"_a = targets,
                    "alpha"_a = trained.alpha, "loss"_a = trained.loss,
                    "evaluations"_a = trained.evaluations, "gradients"_a = trained.gradients,
                    "history"_a = give(history));
}

py::dict train(Points inputs, Points targets, const VectorXd& weights, std::optional<Index> classes,
               std::vector<Index> hidden, int activation, Method method,
               std::optional<double> alpha, Index max_evals, double scouting, std::uint64_t seed,
               const Execution& execution) {
    const Examples examples{std::move(inputs), std::move(targets), weights};
    const NetworkOptions options{.hidden_layer_sizes = std::move(hidden),
                                 .activation = static_cast<Activation>(activation),
                                 .method = method,
                                 .alpha = alpha,
                                 .max_evals = max_evals,
                                 .scouting = scouting,
                                 .seed = seed,
                                 .execution = execution};
    return to_dict(unlocked([&] {
        return classes ? train_classifier(examples, *classes, options)
                       : train_regressor(examples, options);
    }));
}

} // namespace

void bind_network(py::module_& module) {
    module.def("train_network", &train);
    module.def("check_network", [](const NetworkFields& fields) { to_network(fields).check(); });
    module.def("run_network", [](const NetworkFields& fields, const Eigen::Ref<const Points>& rows,
                                 const Execution& execution) {
        return unlocked([&] { return to_network(fields).predict(rows, execution); });
    });
    module.def("network_loss", [](const NetworkFields& fields, Points inputs, Points targets,
                                  const VectorXd& weights, double alpha,
                                  const Execution& execution) {
        const Examples examples{std::move(inputs), std::move(targets), weights};
        const NetworkLoss loss =
            unlocked([&] { return network_loss(to_network(fields), examples, alpha, execution); });
        return std::pair(loss.value, to_fields(loss.gradient));
    });
}

} // namespace iterata::bindings
