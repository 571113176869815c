#include "network/activation.hpp"

#include "exec/simd.hpp"

namespace iterata::models {
namespace {

using expr::Op;

constexpr double leak = 0.01;

/// The rows in use, as one array.
auto flat(Points& block, Index rows) {
    return Eigen::ArrayXd::Map(block.data(), rows * block.cols());
}

auto grid(Points& block, Index rows) { return block.topRows(rows).array(); }

/// The first (0) or the second (1) of each pair of neighbouring units.
auto of_pairs(Points& block, Index rows, Index member) {
    return Eigen::ArrayXd::Map(block.data() + member, rows * block.cols() / 2,
                               Eigen::InnerStride<2>());
}

/// Multiplies by `slope` where a sum is not positive. Compilers turn this form into masks, where a
/// branch would be mispredicted half the time.
template <class Slope> void scale_where_off(Signals& signals, Points& values, Slope slope) {
    const Index width = values.cols();
    for (Index row = 0; row < signals.rows; ++row) {
        const double* const sums = signals.sums.data() + row * width;
        double* const value = values.data() + row * width;
        for (Index unit = 0; unit < width; ++unit) {
            const double off = slope(unit);
            const double factor = sums[unit] > 0 ? 1.0 : off;
            value[unit] *= factor;
        }
    }
}

void rectify(Activation activation, const double* slopes, Signals& signals, Points& values) {
    if (activation == Activation::Prelu) {
        scale_where_off(signals, values, [slopes](Index unit) { return slopes[unit]; });
    } else {
        const double slope = activation == Activation::LeakyRelu ? leak : 0;
        scale_where_off(signals, values, [slope](Index) { return slope; });
    }
}

// The map's two growth rates are left out, since the next layer's weights would absorb them.
void host_parasitoid(Signals& signals) {
    const Index rows = signals.rows;
    map_rows(Op::Atan, signals.sums, signals.gates, rows);
    const auto host = of_pairs(signals.sums, rows, 0);
    const auto gate = of_pairs(signals.gates, rows, 1);
    of_pairs(signals.outputs, rows, 0) = host * gate;
    of_pairs(signals.outputs, rows, 1) = host * (1 - gate);
}

void host_parasitoid_back(Signals& signals) {
    const double* const sums = signals.sums.data();
    const double* const gates = signals.gates.data();
    double* const deltas = signals.deltas.data();
    for (Index a = 0, b = 1; a < signals.rows * signals.sums.cols(); a += 2, b += 2) {
        const double contrast = deltas[a] - deltas[b];
        deltas[a] = deltas[b] + contrast * gates[b];
        deltas[b] = contrast * sums[a] / (1 + sums[b] * sums[b]);
    }
}

} // namespace

void map_rows(Op op, const Points& in, Points& out, Index rows) {
    exec::simd().lane_math[static_cast<int>(op)](in.data(), nullptr, out.data(), nullptr,
                                                 rows * in.cols());
}

void activate(Activation activation, const double* slopes, Signals& signals) {
    const auto sums = flat(signals.sums, signals.rows);
    auto outputs = flat(signals.outputs, signals.rows);
    switch (activation) {
    case Activation::Step: outputs = (sums > 0).cast<double>(); break;
    case Activation::Linear: outputs = sums; break;
    case Activation::Sigmoid:
        outputs = 0.5 * sums;
        map_rows(Op::Tanh, signals.outputs, signals.outputs, signals.rows);
        outputs = 0.5 + 0.5 * outputs;
        break;
    case Activation::Tanh: map_rows(Op::Tanh, signals.sums, signals.outputs, signals.rows); break;
    case Activation::Relu: outputs = sums.max(0.0); break;
    case Activation::LeakyRelu:
    case Activation::Prelu:
        outputs = sums;
        rectify(activation, slopes, signals, signals.outputs);
        break;
    case Activation::Hpm: host_parasitoid(signals); break;
    }
}

void back_propagate(Activation activation, const double* slopes, Signals& signals,
                    double* slope_gradient) {
    const Index rows = signals.rows;
    const auto outputs = flat(signals.outputs, rows);
    auto deltas = flat(signals.deltas, rows);
    switch (activation) {
    case Activation::Step: deltas = 0; break;
    case Activation::Linear: break;
    case Activation::Sigmoid: deltas *= outputs * (1 - outputs); break;
    case Activation::Tanh: deltas *= 1 - outputs.square(); break;
    case Activation::Prelu:
        Eigen::RowVectorXd::Map(slope_gradient, signals.sums.cols()).array() +=
            (grid(signals.deltas, rows) * grid(signals.sums, rows).min(0.0)).colwise().sum();
        [[fallthrough]];
    case Activation::Relu:
    case Activation::LeakyRelu: rectify(activation, slopes, signals, signals.deltas); break;
    case Activation::Hpm: host_parasitoid_back(signals); break;
    }
}

} // namespace iterata::models
