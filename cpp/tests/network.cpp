#include "check.hpp"

#include <iterata/iterata.hpp>

namespace iterata::tests {
namespace {

Examples exclusive_or() {
    return {Points{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, Points{{0}, {1}, {1}, {0}}};
}

const Test classifies("a network learns exclusive or", [] {
    const Examples examples = exclusive_or();
    for (const Activation activation : {Activation::Step, Activation::Prelu, Activation::Hpm}) {
        const NetworkOptions options{
            .hidden_layer_sizes = {18}, .activation = activation, .alpha = 0.01};
        const Points shares =
            train_classifier(examples, 2, options).network.predict(examples.inputs);
        check((shares.col(1) - examples.targets).cwiseAbs().maxCoeff() < 0.2);
    }
});

const Test regresses("a network without hidden layers finds a line", [] {
    const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(2001, -1, 3);
    const Examples examples{x, 2 * x.array() + 5};
    const TrainedNetwork trained = train_regressor(examples, {.hidden_layer_sizes = {}});
    check(near(trained.network.predict(Points::Constant(1, 1, 10))(0), 25, 1e-3));
});

const Test refuses("a network refuses what does not fit it", [] {
    check(
        throws<std::invalid_argument>("a label is 1", [] { train_classifier(exclusive_or(), 1); }));
    check(throws<std::invalid_argument>(
        "Hbmo or Ehbmo", [] { train_regressor(exclusive_or(), {.method = Method::BlackHole}); }));
    check(throws<std::invalid_argument>("the number of inputs", [] { Network().check(); }));
});

} // namespace
} // namespace iterata::tests
