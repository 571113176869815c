// Training by honey-bee mating. The colony first scouts a box of small weights, where a random
// drone is a sensible network. Its best queen then founds a colony in a wide box, whose chief
// worker is L-BFGS on the gradient from back-propagation.

#include "dynamics/checks.hpp"
#include "exec/workers.hpp"
#include "models/distinct_rows.hpp"
#include "network/examples.hpp"
#include "network/loss.hpp"
#include "optimize/random.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace iterata {
namespace {

using namespace models;
using Eigen::VectorXd;

constexpr double largest_weight = 50;
constexpr std::array alphas = {30.0, 6.0, 1.0, 0.2, 0.03, 0.003};
constexpr Index least_rows_to_hold_out = 20;
constexpr double alpha_for_few_rows = 1;
constexpr double guide_penalty = 0.05; // weak, so that the sigmoids grow as steep as steps

void check(const NetworkOptions& options) {
    if (options.method != Method::Hbmo && options.method != Method::Ehbmo) {
        throw std::invalid_argument("method must be Hbmo or Ehbmo, not method " +
                                    std::to_string(static_cast<int>(options.method)));
    }
    require_alpha(options.alpha.value_or(0));
    dynamics::require_range("max_evals", options.max_evals, 1, 1'000'000'000);
    if (!(options.scouting >= 0 && options.scouting <= 1)) {
        throw std::invalid_argument("scouting must be a share from 0 to 1, not " +
                                    dynamics::quote(options.scouting));
    }
}

/// Glorot's range keeps the signals of a random network near unit size.
Bounds scouting_box(const NetworkShape& shape) {
    Bounds box{VectorXd::Zero(shape.parameters()), VectorXd::Constant(shape.parameters(), 0.5)};
    for (const NetworkShape::Part& part : shape.parts()) {
        const double reach = std::sqrt(6.0 / static_cast<double>(part.inputs + part.units));
        box.lower.segment(part.first, part.weights() + part.units).setConstant(-reach);
        box.upper.segment(part.first, part.weights() + part.units).setConstant(reach);
    }
    return box;
}

Bounds wide_box(const NetworkShape& shape) {
    const VectorXd reach = VectorXd::Constant(shape.parameters(), largest_weight);
    return {-reach, reach};
}

/// Two searches of one loss, as if they were one.
Minimum joined(Minimum first, const Minimum& second) {
    for (const auto& [evaluation, value] : second.history) {
        if (value < first.value) {
            first.history.push_back({first.evaluations + evaluation, value});
        }
    }
    if (second.value < first.value) {
        first.x = second.x;
        first.value = second.value;
    }
    first.evaluations += second.evaluations;
    first.gradients += second.gradients;
    return first;
}

Examples subset(const Examples& examples, std::span<const Index> places) {
    const auto rows = Eigen::Map<const Eigen::VectorX<Index>>(places.data(), std::ssize(places));
    const auto all = Eigen::indexing::all;
    return {examples.inputs(rows, all), examples.targets(rows, all), examples.weights(rows)};
}

/// The runs of one training, which report their progress through one worker.
class Trainer {
  public:
    Trainer(const NetworkShape& shape, const NetworkOptions& options, exec::Worker& worker)
        : shape_(&shape), options_(&options), worker_(&worker),
          threads_(exec::allowed_threads(options.execution)) {}

    Minimum run(const Examples& examples, double alpha) {
        const Index budget = options_->max_evals;
        const Index scouts =
            std::max<Index>(1, std::llround(options_->scouting * static_cast<double>(budget)));
        LossFunction loss = loss_on(*shape_, examples, alpha);
        Minimum scouted = search(loss, scouts, {});
        const Index left = budget - scouts;
        if (left == 0) {
            return scouted;
        }
        if (shape_->activation() == Activation::Step && left >= 3) {
            // No gradient passes a step, so the hidden layers are first trained as sigmoids.
            const NetworkShape smooth(shape_->inputs(), options_->hidden_layer_sizes,
                                      shape_->outputs(), Activation::Sigmoid, shape_->classifies());
            LossFunction smooth_loss = loss_on(smooth, examples, guide_penalty * alpha);
            const Minimum guide = search(smooth_loss, left / 2, scouted.x);
            scouted.evaluations += guide.evaluations;
            scouted.gradients += guide.gradients;
            return joined(scouted, search(loss, left - guide.evaluations, guide.x));
        }
        return joined(scouted, search(loss, left, scouted.x));
    }

    /// Weakens the penalty for as long as that lowers the loss on held-out rows.
    double choose_alpha(const Examples& examples) {
        if (examples.inputs.rows() < least_rows_to_hold_out) {
            return alpha_for_few_rows;
        }
        const auto [kept, held_out] = split(examples);
        LossFunction held_out_loss = loss_on(*shape_, held_out, 0);
        double best = dynamics::infinity;
        double chosen = alphas.front();
        int worse = 0; // two in a row, since strong penalties may all give a constant
        for (const double alpha : alphas) {
            if (const double loss = held_out_loss(run(kept, alpha).x.data()); loss < best) {
                best = loss;
                chosen = alpha;
                worse = 0;
            } else if (loss > 1.01 * best && ++worse == 2) {
                break;
            }
        }
        return chosen;
    }

  private:
    /// With a queen, the wide search around her; without one, scouting.
    Minimum search(LossFunction& loss, Index evaluations, const VectorXd& queen) {
        const Objective objective = Objective::pointwise(
            [&](const VectorXd& x) { return counted(loss(x.data())); },
            [&](const VectorXd& x, VectorXd& slopes) { return counted(loss(x.data(), &slopes)); });
        const bool scouting = queen.size() == 0;
        // The colony is small, since every bee costs a pass over the examples.
        ColonyOptions colony{.queens = 2, .drones = 10, .spermatheca = 4, .broods = 8};
        colony.workers = {scouting ? LocalSearch::RandomWalk : LocalSearch::Lbfgs,
                          LocalSearch::RandomFlip};
        return minimize(objective, scouting ? scouting_box(*shape_) : wide_box(*shape_),
                        {.method = options_->method,
                         .max_evals = evaluations,
                         .seed = options_->seed + (scouting ? 0 : 1),
                         .start = queen,
                         .colony = colony});
    }

    LossFunction loss_on(const NetworkShape& shape, const Examples& examples, double alpha) {
        return {shape, examples, alpha, threads_, [this](double) { report(); }};
    }

    [[nodiscard]] std::pair<Examples, Examples> split(const Examples& examples) const {
        optimize::Random random(options_->seed + 2);
        const Index quarter = examples.inputs.rows() / 4;
        const std::vector<Index> order = shuffled_rows(examples.inputs.rows(), quarter, random);
        return {subset(examples, std::span(order).subspan(quarter)),
                subset(examples, std::span(order).first(quarter))};
    }

    double counted(double value) {
        const Index runs = options_->alpha ? 1 : 1 + std::ssize(alphas);
        worker_->credit(1 / static_cast<double>(runs * options_->max_evals));
        report();
        return value;
    }

    void report() { worker_->tick(dynamics::infinity); }

    const NetworkShape* shape_;
    const NetworkOptions* options_;
    exec::Worker* worker_;
    int threads_;
};

Standardization with_positive_scales(const Standardization& form) {
    return {form.mean, (form.scale.array() > 0).select(form.scale, 1)};
}

/// On all the caller's columns: a constant input has weights of 0, and so has a constant target.
Network assemble(const NetworkShape& shape, const VectorXd& parameters, const TrainingSet& set) {
    Network network{shape.activation(), with_positive_scales(set.inputs), shape.layers(parameters)};
    Points& first = network.layers.front().weights;
    const Points searched =
        std::exchange(first, Points::Zero(set.inputs.mean.size(), first.cols()));
    first(set.varying, Eigen::indexing::all) = searched;
    if (!shape.classifies()) {
        network.targets = with_positive_scales(set.targets);
        const VectorXd varies = (set.targets.scale.array() > 0).cast<double>();
        network.layers.back().weights *= varies.asDiagonal();
        network.layers.back().biases.array() *= varies.array();
    }
    return network;
}

TrainedNetwork train(const Examples& given, std::optional<Index> classes,
                     const NetworkOptions& options) {
    check(options);
    const auto shape_for = [&](Index inputs) {
        return NetworkShape(inputs, options.hidden_layer_sizes,
                            classes.value_or(given.targets.cols()), options.activation,
                            classes.has_value());
    };
    shape_for(given.inputs.cols()); // throws before any work, if the network is too large
    TrainedNetwork trained;
    exec::run_workers(1, options.execution.progress, [&](exec::Worker& worker) {
        const TrainingSet set = TrainingSet::of(given, classes, worker);
        const NetworkShape shape = shape_for(std::ssize(set.varying));
        Trainer trainer(shape, options, worker);
        const double alpha = options.alpha ? *options.alpha : trainer.choose_alpha(set.examples);
        const Minimum best = trainer.run(set.examples, alpha);
        trained = {assemble(shape, best.x, set),
                   alpha,
                   best.value,
                   best.evaluations,
                   best.gradients,
                   best.history};
    });
    return trained;
}

} // namespace

TrainedNetwork train_classifier(const Examples& examples, Index classes,
                                const NetworkOptions& options) {
    return train(examples, classes, options);
}

TrainedNetwork train_regressor(const Examples& examples, const NetworkOptions& options) {
    return train(examples, std::nullopt, options);
}

} // namespace iterata
