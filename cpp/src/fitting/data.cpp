#include "fitting/data.hpp"

#include "dynamics/checks.hpp"
#include "exec/kernel.hpp"
#include "exec/memory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace iterata::fitting {
namespace {

using dynamics::quote;

// The filter's step holds the product of three dense matrices of this size.
constexpr int most_variables = 64;
constexpr Index most_rows = 10'000'000;

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

bool contains(const std::vector<int>& list, int value) {
    return std::ranges::find(list, value) != list.end();
}

std::vector<std::string> names_in(const FitOptions& options) {
    std::vector<std::string> names = options.drivers;
    for (const Range& range : options.free) {
        names.push_back(range.name);
    }
    return names;
}

void stack(Data& data, const std::vector<Table<double>>& replicates) {
    const Index columns = data.map.dimension() + std::ssize(data.drivers);
    data.edges = {0};
    for (const Table<double>& series : replicates) {
        if (series.cols() != columns || series.rows() == 0) {
            refuse("a series must have rows, and " + std::to_string(columns) +
                   " columns, not the shape (" + std::to_string(series.rows()) + ", " +
                   std::to_string(series.cols()) + ")");
        }
        data.edges.push_back(data.edges.back() + series.rows());
    }
    dynamics::require_range("the number of rows", data.edges.back(), 1, most_rows);
    exec::require_memory(2000.0 * static_cast<double>(data.edges.back() * columns),
                         "the fit's working tables", "fit fewer rows");
    data.values.resize(data.edges.back(), columns);
    for (Index r = 0; r < data.replicates(); ++r) {
        data.values.middleRows(data.edges[r], replicates[r].rows()) = replicates[r];
    }
}

/// Whether no other value of the column is even half as far below zero.
bool stands_alone(const Data& data, Index column, double value) {
    const auto values = data.values.col(column);
    return (values != value).any() && !(values != value && values < value / 2).any();
}

void check_values(const Data& data) {
    const int d = data.map.dimension();
    for (Index column = 0; column < data.values.cols(); ++column) {
        const std::string& name = column < d ? data.map.variables()[column]
                                             : data.map.parameters()[data.drivers[column - d] - d];
        for (Index row = 0; row < data.rows(); ++row) {
            const double value = data.values(row, column);
            if (column >= d && std::isnan(value)) {
                refuse("the parameter " + name + " has no value in " + data.place(row) +
                       "; a parameter that comes from the data needs one in every row");
            }
            if (column >= d && is_missing_code(value) && stands_alone(data, column, value)) {
                refuse("the parameter " + name + " is " + quote(value) + " in " + data.place(row) +
                       ", which looks like a code for a missing value; a parameter that comes "
                       "from the data needs one in every row");
            }
            if (std::abs(value) > exec::escape_radius) {
                refuse(name + " is " + quote(value) + " in " + data.place(row) +
                       "; values must be at most 1e150 in size, or NaN for a gap");
            }
        }
    }
}

void find_observed(Data& data) {
    data.observed.clear();
    data.hidden.clear();
    for (int i = 0; i < data.map.dimension(); ++i) {
        (data.values.col(i).isNaN().all() ? data.hidden : data.observed).push_back(i);
    }
    const Index count = std::ssize(data.observed);
    data.counted.setZero(data.rows() * count);
    for (Index r = 0; r < data.replicates(); ++r) {
        for (Index row = data.edges[r] + 1; row < data.edges[r + 1]; ++row) {
            for (Index j = 0; j < count; ++j) {
                data.counted(row * count + j) =
                    std::isnan(data.values(row, data.observed[j])) ? 0 : 1;
            }
        }
    }
}

/// Bounds that hold any start of the size of the data, or of the map's own.
Range usual_start(const Data& data, int variable) {
    const double given = data.map.inputs()[variable];
    const expr::Model& model = data.map.engine().model();
    if (const expr::Angle angle = model.angles[variable]) {
        const auto value_or = [&](expr::NodeId id, double usual) {
            const bool known = id != expr::no_node && model.graph[id].op == expr::Op::Constant;
            return known ? model.graph[id].value : usual;
        };
        const double start = value_or(angle.start, 0);
        return {"", start, start + std::abs(value_or(angle.period, 2 * std::numbers::pi))};
    }
    const auto states = data.values.leftCols(data.map.dimension());
    const double largest = states.isNaN().select(0.0, states.abs()).maxCoeff();
    const double size = 3 * std::max(std::fmax(largest, std::abs(given)), 1e-100);
    return {"", given < 0 || (states < 0).any() ? -size : 0, size};
}

void check_range(const Data& data, const Range& range, int input) {
    if (!(range.lower < range.upper) || !std::isfinite(range.upper - range.lower)) {
        refuse("free must give " + range.name + " finite bounds, with the lower one first, not (" +
               quote(range.lower) + ", " + quote(range.upper) + ")" +
               (range.lower == range.upper ? "; to fix its value, give it in params" : ""));
    }
    if (contains(data.observed, input)) {
        refuse("free names " + range.name +
               ", a variable that is observed, so its start needs no bounds; leave it out");
    }
    if (contains(data.drivers, input)) {
        refuse("free names " + range.name +
               ", whose values are in the data; keep one or the other");
    }
}

void find_estimated(Data& data) {
    data.estimated.clear();
    std::map<int, Range> ranges;
    for (const Range& range : data.free) {
        const int input = data.map.input_index(range.name, "free");
        check_range(data, range, input);
        if (!ranges.emplace(input, range).second) {
            refuse("free names " + range.name + " twice");
        }
        if (input >= data.map.dimension()) {
            data.estimated.push_back(input);
        }
    }
    data.parameters = std::ssize(data.estimated);
    if (data.parameters == 0) {
        refuse("free must give bounds for at least one parameter; those of " +
               dynamics::title_of(data.map) + " are " +
               (data.map.parameters().empty() ? "none" : expr::list_names(data.map.parameters())));
    }
    for (const int variable : data.hidden) {
        data.estimated.push_back(variable);
        ranges.emplace(variable, usual_start(data, variable));
    }
    data.bounds = {Vector(data.estimated.size()), Vector(data.estimated.size())};
    for (Index i = 0; i < std::ssize(data.estimated); ++i) {
        data.bounds.lower(i) = ranges[data.estimated[i]].lower;
        data.bounds.upper(i) = ranges[data.estimated[i]].upper;
    }
}

void require_fixed_values(const Data& data) {
    const int d = data.map.dimension();
    for (int input = d; input < std::ssize(data.map.inputs()); ++input) {
        if (std::isnan(data.map.inputs()[input]) && !contains(data.estimated, input) &&
            !contains(data.drivers, input)) {
            refuse(dynamics::title_of(data.map) + " has no value for its parameter '" +
                   data.map.parameters()[input - d] + "'; give params a value, or free its bounds");
        }
    }
}

} // namespace

bool is_missing_code(double value) {
    constexpr std::array codes{-99.0, -99.9, -99.99, -999.0, -999.9, -9999.0, -99999.0, -999999.0};
    return std::ranges::find(codes, value) != codes.end();
}

Data::Data(const Map& fitted, const std::vector<Table<double>>& replicates,
           const FitOptions& options)
    : map(fitted.accepting(names_in(options))), free(options.free) {
    dynamics::require_range("the number of variables in a fit", map.dimension(), 1, most_variables);
    for (const std::string& name : options.drivers) {
        drivers.push_back(dynamics::parameter_index(map, name, "drivers"));
    }
    stack(*this, replicates);
    check_values(*this);
    find_observed(*this);
    find_estimated(*this);
    require_fixed_values(*this);
    if (const std::string lack = shortfall(); !lack.empty()) {
        refuse(lack);
    }
}

std::string Data::shortfall() const {
    const auto count = static_cast<Index>(counted.sum());
    const Index needed = std::ssize(estimated) + std::ssize(observed) + 3;
    if (count < needed) {
        return "the data have too few rows: " + std::to_string(rows()) + ", with " +
               std::to_string(count) + " values to predict, where this fit needs at least " +
               std::to_string(needed);
    }
    const auto by_variable = counted.reshaped(std::ssize(observed), rows());
    for (Index j = 0; j < by_variable.rows(); ++j) {
        if (by_variable.row(j).sum() < 3) {
            return map.variables()[observed[j]] +
                   " has too few values to tell its noise: it needs 3 after the first row, or "
                   "none at all";
        }
    }
    return "";
}

bool Data::is_angle(int variable) const {
    return static_cast<bool>(map.engine().model().angles[variable]);
}

Data Data::without(const std::vector<Cell>& cells) const {
    Data rest = *this;
    for (const auto [row, variable] : cells) {
        rest.values(row, variable) = dynamics::nan;
    }
    find_observed(rest);
    find_estimated(rest);
    return rest;
}

std::string Data::place(Index row) const {
    const Index replicate = std::ranges::upper_bound(edges, row) - edges.begin();
    return "row " + std::to_string(row - edges[replicate - 1] + 1) +
           (replicates() > 1 ? " of replicate " + std::to_string(replicate) : "");
}

Map Data::map_with(const Vector& estimates, Index row) const {
    const int d = map.dimension();
    Values given;
    for (Index i = 0; i < parameters; ++i) {
        given.emplace_back(map.parameters()[estimated[i] - d], estimates(i));
    }
    for (Index i = 0; i < std::ssize(drivers); ++i) {
        given.emplace_back(map.parameters()[drivers[i] - d], values(row, d + i));
    }
    return map.with_params(given);
}

} // namespace iterata::fitting
