#include "fitting/problem.hpp"

#include "dynamics/checks.hpp"

#include <algorithm>
#include <cmath>

namespace iterata::fitting {
namespace {

using dynamics::infinity;

bool can_give(Noise noise, double value) {
    switch (noise) {
    case Noise::Log: return value > 0;
    case Noise::Sqrt: return value >= 0;
    case Noise::Poisson: return value >= 0 && value == std::floor(value);
    default: return true;
    }
}

std::string impossible(Noise noise, const Data& data, Cell cell) {
    const double value = data.values(cell.row, cell.variable);
    const std::string scale = noise == Noise::Log ? "log" : "sqrt";
    return (noise == Noise::Poisson ? "Poisson noise" : "noise on the " + scale + " scale") +
           " cannot give " + data.map.variables()[cell.variable] + " = " + dynamics::quote(value) +
           ", in " + data.place(cell.row) + "; use " +
           (value == 0 ? "sqrt or poisson, which suit counts, or " : "") + "additive";
}

double least_positive(const Data& data, int variable) {
    const auto column = data.values.col(variable);
    return (column > 0).select(column, infinity).minCoeff();
}

void describe_observed(Problem& problem, int i) {
    const auto column = problem.scaled.col(i);
    const auto count = static_cast<double>((!column.isNaN()).count());
    const double centre = column.isNaN().select(0.0, column).sum() / count;
    const double deviation =
        std::sqrt(column.isNaN().select(0.0, column - centre).square().sum() / count);
    const double size = centre == 0 ? 1 : std::abs(centre);
    const double spread = deviation > 1e-12 * std::abs(centre) ? deviation : size;
    problem.centre(i) = centre;
    problem.spread(i) = spread;
    if (!problem.scales[i].is_angle()) {
        // Far enough out to leave good estimates alone, while no orbit escapes in a gap.
        problem.low(i) = column.isNaN().select(centre, column).minCoeff() - 4 * spread;
        problem.high(i) = column.isNaN().select(centre, column).maxCoeff() + 4 * spread;
    }
}

/// Whether noise has put a value below zero, where the map is undefined, as a power makes it.
bool needs_positive(const Problem& problem, int variable) {
    const Data& data = *problem.data;
    const auto column = data.values.col(variable);
    // Irrational, since a whole power is defined below zero.
    const Map map = data.map_with(0.618033 * data.bounds.lower + 0.381967 * data.bounds.upper, 0);
    Vector state = problem.centre;
    const bool usually_defined = map(state).allFinite();
    state(variable) = (column < 0).select(column, 0.0).minCoeff();
    return usually_defined && map(state).hasNaN();
}

void keep_positive(Problem& problem, int i) {
    const Scale& scale = problem.scales[i];
    const bool negative = (problem.data->values.col(i) < 0).any();
    if (scale.is_angle() || (negative && !needs_positive(problem, i))) {
        return;
    }
    problem.floor(i) = 0;
    if (problem.counts()) {
        problem.low(i) = -100; // a population can be far too small to be seen
    } else if (scale.noise() != Noise::Log) {
        // Not zero itself, where a root has no slope.
        problem.low(i) =
            std::min(1e-9 * problem.spread(i), scale.of(least_positive(*problem.data, i)));
    }
}

double sum_log_slopes(const Problem& problem) {
    const Data& data = *problem.data;
    const Index count = std::ssize(data.observed);
    double sum = 0;
    for (Index j = 0; j < count; ++j) {
        const int i = data.observed[j];
        // A count of zero stands for the values up to half the least count.
        const double least = std::min(least_positive(data, i) / 2, exec::escape_radius);
        for (Index row = 0; row < data.rows(); ++row) {
            if (data.counted(row * count + j) != 0) {
                sum += std::log(problem.scales[i].slope(std::max(data.values(row, i), least)));
            }
        }
    }
    return sum;
}

} // namespace

std::string objection_to(Noise noise, const Data& data) {
    for (const int i : data.observed) {
        if (data.is_angle(i) && noise == Noise::Poisson) {
            return "Poisson noise cannot give " + data.map.variables()[i] +
                   ", which is an angle; use additive";
        }
        for (Index row = 0; row < data.rows() && !data.is_angle(i); ++row) {
            const double value = data.values(row, i);
            if (!std::isnan(value) && !can_give(noise, value)) {
                return impossible(noise, data, {row, i});
            }
        }
    }
    return "";
}

Problem::Problem(const Data& source, Noise scale, const Execution& how)
    : data(&source), execution(&how), noise(scale), scales(dimension()),
      scaled(source.values.leftCols(dimension())), centre(dimension()), spread(dimension()),
      low(Vector::Constant(dimension(), -infinity)), high(-low), floor(low) {
    for (const int i : source.observed) {
        scales[i] = Scale(model(), i, noise);
        for (double& value : scaled.col(i)) {
            value = scales[i].of(counts() ? value + 0.5 : value); // by Jeffreys' prior
        }
        describe_observed(*this, i);
    }
    for (Index j = source.parameters; j < std::ssize(source.estimated); ++j) {
        centre(source.estimated[j]) = (source.bounds.lower(j) + source.bounds.upper(j)) / 2;
        spread(source.estimated[j]) =
            (source.bounds.upper(j) - source.bounds.lower(j)) / std::sqrt(12);
    }
    for (const int i : source.observed) {
        keep_positive(*this, i);
    }
    log_slope = counts() ? 0 : sum_log_slopes(*this);
}

const exec::Kernel& Problem::kernel(const std::string& job, int width,
                                    const std::function<exec::Loop()>& build) const {
    std::string name = job + " " + std::to_string(static_cast<int>(noise));
    for (const int input : data->estimated) {
        name += " " + std::to_string(input);
    }
    return data->map.engine().kernel(name, width, build);
}

std::vector<double> Problem::call_back(std::span<const double> inputs) const {
    std::vector<double> state(dimension(), dynamics::nan);
    if (std::ranges::all_of(inputs, [](double x) { return std::abs(x) <= exec::escape_radius; })) {
        model().callback.step(inputs.first(dimension()), inputs.subspan(dimension()), state);
    }
    return state;
}

void Problem::load_parameters(exec::Lanes& lanes) const {
    for (int input = dimension(); input < model().inputs(); ++input) {
        lanes.fill(input, 1, data->map.inputs()[input]);
    }
}

} // namespace iterata::fitting
