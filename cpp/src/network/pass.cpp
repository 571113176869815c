#include "network/pass.hpp"

#include "exec/product.hpp"
#include "models/padding.hpp"

#include <algorithm>

namespace iterata::models {
namespace {

using Part = NetworkShape::Part;

Index padded(Index count) { return round_up(count, exec::widest_vector); }

/// In the vector of parameters, the biases and any slopes are further rows of the weights.
Index rows_of(const Part& part) { return part.inputs + (part.has_slopes ? 2 : 1); }

} // namespace

PaddedLayers::PaddedLayers(const NetworkShape& shape) : shape_(&shape) {
    for (const Part& part : shape.parts()) {
        layers_.emplace_back(Points::Zero(part.inputs + 2, padded(part.units)));
    }
}

void PaddedLayers::set(const double* parameters) {
    for (Index i = 0; const Part& part : shape_->parts()) {
        layers_[i++].topLeftCorner(rows_of(part), part.units) =
            Points::Map(parameters + part.first, rows_of(part), part.units);
    }
}

void PaddedLayers::set_zero() {
    for (Points& layer : layers_) {
        layer.setZero();
    }
}

void PaddedLayers::add_to(Eigen::VectorXd& parameters) const {
    for (Index i = 0; const Part& part : shape_->parts()) {
        Points::Map(parameters.data() + part.first, rows_of(part), part.units) +=
            layers_[i++].topLeftCorner(rows_of(part), part.units);
    }
}

NetworkPass::NetworkPass(const NetworkShape& shape)
    : shape_(&shape), transposed_(shape.parts().size()), log_totals_(Points::Ones(1, block_rows)) {
    static_assert(block_rows % exec::widest_vector == 0);
    for (const Part& part : shape.parts()) {
        const Points zeros = Points::Zero(block_rows, padded(part.units));
        const bool gated = part.hidden && shape.activation() == Activation::Hpm;
        signals_.push_back({0, zeros, zeros, gated ? zeros : Points(), zeros});
    }
}

NetworkPass::Rows NetworkPass::below(Index layer, const Rows& inputs) const {
    return layer == 0 ? inputs : Rows(signals_[layer - 1].outputs);
}

NetworkPass::Rows NetworkPass::forward(const PaddedLayers& layers, const Rows& inputs) {
    for (Index i = 0; i < std::ssize(signals_); ++i) {
        const Part& part = shape_->parts()[i];
        const Rows entering = below(i, inputs);
        Signals& signals = signals_[i];
        signals.rows = inputs.rows();
        exec::multiply({.rows = signals.rows,
                        .depth = part.inputs,
                        .width = signals.sums.cols(),
                        .left = entering.data(),
                        .row_step = entering.outerStride(),
                        .depth_step = 1,
                        .right = layers[i].data(),
                        .start = layers[i].row(part.inputs).data(),
                        .start_step = 0,
                        .out = signals.sums.data()});
        if (part.hidden) {
            activate(shape_->activation(), layers[i].row(part.inputs + 1).data(), signals);
        }
    }
    if (shape_->classifies()) {
        softmax();
    }
    const Signals& last = signals_.back();
    return (shape_->classifies() ? last.outputs : last.sums)
        .topLeftCorner(last.rows, shape_->outputs());
}

// Leaves the sums less their largest, from which the loss follows without underflow.
void NetworkPass::softmax() {
    Signals& last = signals_.back();
    const Index classes = shape_->outputs();
    for (Index row = 0; row < last.rows; ++row) {
        auto sums = last.sums.row(row).head(classes).array();
        sums -= sums.maxCoeff();
    }
    map_rows(expr::Op::Exp, last.sums, last.outputs, last.rows);
    log_totals_.setOnes();
    for (Index row = 0; row < last.rows; ++row) {
        auto shares = last.outputs.row(row).head(classes);
        log_totals_(row) = shares.sum();
        shares /= log_totals_(row);
    }
    map_rows(expr::Op::Log, log_totals_, log_totals_, 1);
}

double NetworkPass::loss(const Rows& targets, const double* weights) {
    Signals& last = signals_.back();
    const Index outputs = shape_->outputs();
    double total = 0;
    for (Index row = 0; row < last.rows; ++row) {
        auto deltas = last.deltas.row(row).head(outputs);
        if (shape_->classifies()) {
            const auto label = static_cast<Index>(targets(row, 0));
            total += weights[row] * (log_totals_(row) - last.sums(row, label));
            deltas = weights[row] * last.outputs.row(row).head(outputs);
            deltas(label) -= weights[row];
        } else {
            const auto errors = last.sums.row(row).head(outputs) - targets.row(row);
            total += 0.5 * weights[row] * errors.squaredNorm();
            deltas = weights[row] * errors;
        }
    }
    return total;
}

void NetworkPass::transpose(const PaddedLayers& layers) {
    for (Index i = 1; i < std::ssize(signals_); ++i) {
        const Part& part = shape_->parts()[i];
        transposed_[i].setZero(part.units, padded(part.inputs));
        transposed_[i].leftCols(part.inputs) =
            layers[i].topLeftCorner(part.inputs, part.units).transpose();
    }
}

void NetworkPass::backward(const PaddedLayers& layers, const Rows& inputs, PaddedLayers& gradient) {
    for (Index i = std::ssize(signals_) - 1; i >= 0; --i) {
        const Part& part = shape_->parts()[i];
        Signals& signals = signals_[i];
        const Index width = signals.deltas.cols();
        if (part.hidden) {
            const Points& above = signals_[i + 1].deltas;
            exec::multiply({.rows = signals.rows,
                            .depth = transposed_[i + 1].rows(),
                            .width = width,
                            .left = above.data(),
                            .row_step = above.cols(),
                            .depth_step = 1,
                            .right = transposed_[i + 1].data(),
                            .start = nullptr,
                            .start_step = 0,
                            .out = signals.deltas.data()});
            back_propagate(shape_->activation(), layers[i].row(part.inputs + 1).data(), signals,
                           gradient[i].row(part.inputs + 1).data());
        }
        const auto accumulate = [&](Index first, Index count, const double* entering, Index step) {
            exec::multiply({.rows = count,
                            .depth = signals.rows,
                            .width = width,
                            .left = entering,
                            .row_step = 1,
                            .depth_step = step,
                            .right = signals.deltas.data(),
                            .start = gradient[i].row(first).data(),
                            .start_step = width,
                            .out = gradient[i].row(first).data()});
        };
        const Rows entering = below(i, inputs);
        accumulate(0, part.inputs, entering.data(), entering.outerStride());
        constexpr double one = 1; // a bias is the weight of an input that is always 1
        accumulate(part.inputs, 1, &one, 0);
    }
}

double block_nanoseconds(const NetworkShape& shape) {
    return NetworkPass::block_rows * (20 + 0.05 * static_cast<double>(shape.parameters()));
}

int threads_for(const NetworkShape& shape, Index rows, int allowed) {
    constexpr double worth_a_thread = 2e5;
    const double blocks = static_cast<double>(rows) / NetworkPass::block_rows;
    return static_cast<int>(
        std::clamp<double>(blocks * block_nanoseconds(shape) / worth_a_thread, 1, allowed));
}

} // namespace iterata::models
