#pragma once

#include "exec/kernel.hpp"
#include "fitting/data.hpp"
#include "fitting/scale.hpp"

namespace iterata::fitting {

/// Why noise of this kind cannot have given the data; empty if it can.
std::string objection_to(Noise noise, const Data& data);

/// The data on one scale of noise. Vectors have an entry for each variable.
struct Problem {
    Problem(const Data& source, Noise scale, const Execution& how);

    [[nodiscard]] const expr::Model& model() const { return data->map.engine().model(); }
    [[nodiscard]] int dimension() const { return data->map.dimension(); }
    [[nodiscard]] bool counts() const { return noise == Noise::Poisson; }
    /// The kernel for this job, these observed variables, free parameters and scale.
    [[nodiscard]] const exec::Kernel& kernel(const std::string& job, int width,
                                             const std::function<exec::Loop()>& build) const;
    /// A callback's next state; NaN, without a call, if an input has escaped.
    [[nodiscard]] std::vector<double> call_back(std::span<const double> inputs) const;
    /// Gives every lane the map's own parameter values.
    void load_parameters(exec::Lanes& lanes) const;

    const Data* data;
    const Execution* execution;
    Noise noise;
    std::vector<Scale> scales;
    Table<double> scaled; // the variables' columns of the data
    Vector centre;
    Vector spread;        // the standard deviation; for a hidden variable, that of its bounds
    Vector low;           // an estimated state is kept above this,
    Vector high;          // and below this
    Vector floor;         // on the variable's own scale: 0 if it is never negative, else -infinity
    double log_slope = 0; // turns the likelihood of the scaled values into that of the values
};

} // namespace iterata::fitting
