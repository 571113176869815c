#include "iterata/map.hpp"

#include "dynamics/checks.hpp"
#include "dynamics/evaluator.hpp"
#include "dynamics/names.hpp"
#include "exec/memory.hpp"
#include "expr/derivative.hpp"

#include <algorithm>

namespace iterata {
namespace {

using dynamics::names_in;
using dynamics::require_length;
using dynamics::title_of;
using expr::list_names;
using expr::NodeId;

bool names_e(const std::vector<std::string>& names) {
    return std::ranges::find(names, "e") != names.end();
}

/// The values at one state of the nodes that `choice` picks.
Eigen::VectorXd evaluate(const Map& map, const std::string& name, const VectorIn& state,
                         const dynamics::Evaluator::Choice& choice) {
    require_length(map, "the state", state.size());
    dynamics::require_parameters(map);
    const Execution execution;
    return dynamics::Evaluator(map, execution, name, choice)(state);
}

} // namespace

Map::Map(std::shared_ptr<const exec::Engine> engine)
    : engine_(std::move(engine)), inputs_(engine_->model().inputs(), dynamics::nan) {}

Map Map::parse(std::string_view equations, const Values& parameters,
               const std::vector<double>& start) {
    const Map map = declare(equations, {}).with_params(parameters);
    return start.empty() ? map : map.with_start(start);
}

Map Map::declare(std::string_view equations, const std::vector<std::string>& parameters) {
    return Map(std::make_shared<exec::Engine>(expr::parse(equations, parameters)));
}

Map Map::from_callback(Callback callback, std::vector<std::string> variables,
                       std::vector<std::string> parameters) {
    if (!callback.step || variables.empty() || variables.size() > expr::max_callback_variables) {
        throw std::invalid_argument("a callback map needs a step function and from 1 to " +
                                    std::to_string(expr::max_callback_variables) +
                                    " variables, not " + std::to_string(variables.size()));
    }
    for (const std::string& name : parameters) {
        if (std::ranges::count(variables, name) + std::ranges::count(parameters, name) > 1) {
            throw std::invalid_argument("the name '" + name + "' is used twice");
        }
    }
    expr::Model model;
    model.variables = std::move(variables);
    model.parameters = std::move(parameters);
    model.callback = std::move(callback);
    for (int i = 0; i < model.dimension(); ++i) {
        model.next.push_back(model.graph.opaque(i).id);
    }
    model.angles.resize(model.dimension());
    for (const std::string& name : model.callback.border_names) {
        const int output =
            model.dimension() * (model.dimension() + 1) + static_cast<int>(model.borders.size());
        const expr::Expr level = model.graph.opaque(output);
        model.borders.push_back({.text = name, .piece = equal(level < 0, 0).id, .level = level.id});
    }
    return Map(std::make_shared<exec::Engine>(std::move(model)));
}

Map Map::from_callback(Callback callback, std::vector<std::string> variables,
                       const Values& parameters, const std::vector<double>& start) {
    const Map map = from_callback(std::move(callback), std::move(variables), names_in(parameters))
                        .with_params(parameters);
    return start.empty() ? map : map.with_start(start);
}

Map Map::accepting(const std::vector<std::string>& names) const {
    if (!engine_->model().uses_euler || !names_e(names)) {
        return *this;
    }
    std::vector<std::string> declared = parameters();
    declared.emplace_back("e");
    Map map = declare(equations(), declared).with_name(name_);
    std::ranges::copy(inputs_, map.inputs_.begin());
    return map;
}

int Map::input_index(const std::string& name, std::string_view asker) const {
    if (const auto found = std::ranges::find(parameters(), name); found != parameters().end()) {
        return dimension() + static_cast<int>(found - parameters().begin());
    }
    if (const auto found = std::ranges::find(variables(), name); found != variables().end()) {
        return static_cast<int>(found - variables().begin());
    }
    throw std::invalid_argument(std::string(asker) + " names '" + name + "', which " +
                                title_of(*this) + " does not have; " +
                                (parameters().empty()
                                     ? "it has no parameters"
                                     : "its parameters are " + list_names(parameters())) +
                                " and its variables are " + list_names(variables()));
}

Map Map::with_inputs(const Values& values, bool variables) const {
    Map map = *this;
    for (const auto& [name, value] : values) {
        const int index = input_index(name, variables ? "x0" : "params");
        if ((index < dimension()) != variables) {
            throw std::invalid_argument(
                variables
                    ? "x0 names '" + name + "', which is a parameter; its value goes in params"
                    : "params names '" + name + "', which is a variable; its start goes in x0");
        }
        dynamics::require_usable(*this, index, value);
        map.inputs_[index] = value;
    }
    return map;
}

Map Map::with_params(const Values& parameters) const {
    return accepting(names_in(parameters)).with_inputs(parameters, false);
}

Map Map::with_start_of(const Values& variables) const { return with_inputs(variables, true); }

Map Map::with_start(const std::vector<double>& start) const {
    require_length(*this, "x0", std::ssize(start));
    Map map = *this;
    for (int i = 0; i < dimension(); ++i) {
        dynamics::require_usable(*this, i, start[i]);
        map.inputs_[i] = start[i];
    }
    return map;
}

Map Map::with_name(std::string name) const {
    Map map = *this;
    map.name_ = std::move(name);
    return map;
}

const std::string& Map::equations() const { return engine_->model().text; }
const std::vector<std::string>& Map::variables() const { return engine_->model().variables; }
const std::vector<std::string>& Map::parameters() const { return engine_->model().parameters; }
int Map::dimension() const { return engine_->model().dimension(); }

std::vector<std::string> Map::angles() const {
    std::vector<std::string> names;
    for (int i = 0; i < dimension(); ++i) {
        if (engine_->model().angles[i]) {
            names.push_back(variables()[i]);
        }
    }
    return names;
}

std::vector<std::string> Map::borders() const {
    std::vector<std::string> texts(engine_->model().borders.size());
    std::ranges::transform(engine_->model().borders, texts.begin(), &expr::Border::text);
    return texts;
}

RealVector Map::operator()(const VectorIn& state) const {
    return evaluate(*this, "next", state,
                    [](expr::Graph&, const expr::Model& model) { return model.next; });
}

RealMatrix Map::jacobian(const VectorIn& state) const {
    exec::require_memory(8.0 * dimension() * dimension(), "the Jacobian", "use fewer variables");
    const Eigen::VectorXd entries =
        evaluate(*this, "jacobian", state, [](expr::Graph& graph, const expr::Model& model) {
            return expr::values_of(expr::jacobian(graph, model.next, model.dimension()));
        });
    RealMatrix matrix = RealMatrix::Zero(dimension(), dimension());
    Index entry = 0;
    for (const auto& [row, column] : engine_->jacobian_pattern()) {
        matrix(row, column) = entries(entry++);
    }
    return matrix;
}

RealVector Map::region(const VectorIn& state) const {
    return evaluate(*this, "region", state, [](expr::Graph&, const expr::Model& model) {
        std::vector<NodeId> pieces(model.borders.size());
        std::ranges::transform(model.borders, pieces.begin(), &expr::Border::piece);
        return pieces;
    });
}

} // namespace iterata
