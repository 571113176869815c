#include "network/loss.hpp"

#include "exec/workers.hpp"

#include <algorithm>

namespace iterata::models {
namespace {

constexpr Index least_shard_rows = 20 * NetworkPass::block_rows;
constexpr Index most_shards = 32;

/// The matrix product reads several rows at once, which the CPU does not see as one stream.
void prefetch(const Points& table, Index first, Index end) {
    constexpr Index cache_line = 64 / sizeof(double);
    for (Index place = first * table.cols(); place < end * table.cols(); place += cache_line) {
        __builtin_prefetch(table.data() + place, 0, 2);
    }
}

} // namespace

LossFunction::LossFunction(const NetworkShape& shape, const Examples& examples, double alpha,
                           int threads, std::function<void(double)> heartbeat)
    : shape_(&shape), examples_(&examples), alpha_(alpha), total_weight_(examples.weights.sum()),
      heartbeat_(std::move(heartbeat)), layers_(shape) {
    const Index rows = examples.inputs.rows();
    const Index count = std::clamp<Index>(rows / least_shard_rows, 1, most_shards);
    for (Index i = 0; i < count; ++i) {
        shards_.push_back({rows * i / count, rows * (i + 1) / count, NetworkPass(shape), layers_});
    }
    threads_ = threads_for(shape, rows, std::min(threads, static_cast<int>(count)));
}

double LossFunction::operator()(const double* parameters, Eigen::VectorXd* gradient) {
    layers_.set(parameters);
    exec::run_workers(threads_, heartbeat_, [&](exec::Worker& worker) {
        for (Index i = 0; (i = worker.claim()) < std::ssize(shards_);) {
            Shard& shard = shards_[i];
            shard.loss = 0;
            if (gradient != nullptr) {
                shard.gradient.set_zero();
                shard.pass.transpose(layers_);
            }
            for (Index first = shard.first; first < shard.end; first += NetworkPass::block_rows) {
                add_block(shard, first, gradient != nullptr);
                worker.tick(block_nanoseconds(*shape_));
            }
        }
    });
    double total = penalty(parameters, gradient);
    for (const Shard& shard : shards_) {
        total += shard.loss;
        if (gradient != nullptr) {
            shard.gradient.add_to(*gradient);
        }
    }
    if (gradient != nullptr) {
        *gradient /= total_weight_;
    }
    return total / total_weight_;
}

void LossFunction::add_block(Shard& shard, Index first, bool with_gradient) const {
    const Index count = std::min(NetworkPass::block_rows, shard.end - first);
    const auto inputs = examples_->inputs.middleRows(first, count);
    shard.pass.forward(layers_, inputs);
    prefetch(examples_->inputs, first + count, std::min(first + 2 * count, shard.end));
    shard.loss += shard.pass.loss(examples_->targets.middleRows(first, count),
                                  examples_->weights.data() + first);
    if (with_gradient) {
        shard.pass.backward(layers_, inputs, shard.gradient);
    }
}

double LossFunction::penalty(const double* parameters, Eigen::VectorXd* gradient) const {
    if (gradient != nullptr) {
        gradient->setZero(shape_->parameters());
    }
    double squares = 0;
    const auto penalize = [&](Index first, Index count) {
        const auto values = Eigen::VectorXd::Map(parameters + first, count);
        squares += values.squaredNorm();
        if (gradient != nullptr) {
            gradient->segment(first, count) = alpha_ * values;
        }
    };
    for (const NetworkShape::Part& part : shape_->parts()) {
        // A step ignores the size of its weights, so nothing would oppose their shrinking.
        if (!part.hidden || shape_->activation() != Activation::Step) {
            penalize(part.first, part.weights());
        }
        // A free slope would let a unit's weights shrink while its negative side stayed steep.
        penalize(part.first_slope(), part.slopes());
    }
    return 0.5 * alpha_ * squares;
}

} // namespace iterata::models
