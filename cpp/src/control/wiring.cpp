#include "control/wiring.hpp"

#include "control/callback_loop.hpp"
#include "dynamics/checks.hpp"
#include "dynamics/names.hpp"
#include "expr/statements.hpp"
#include "skeleton/shooting.hpp"

#include <algorithm>

namespace iterata::control {

Wiring::Wiring(const Map& map, const std::vector<std::string>& control)
    : map_(map), control_(control.empty() ? map.variables() : control) {
    taken_.insert(map.variables().begin(), map.variables().end());
    taken_.insert(map.parameters().begin(), map.parameters().end());
    for (const expr::Token& token : expr::tokenize(map.equations())) {
        taken_.emplace(token.text);
    }
    for (const std::string& name : control_) {
        inputs_.push_back(map.input_index(name, "control"));
        if (std::ranges::count(control_, name) > 1) {
            throw std::invalid_argument("control names '" + name + "' twice");
        }
        // A callback's parameters may have names that equations cannot hold.
        const std::string stem = map.equations().empty() ? std::to_string(inputs_.size()) : name;
        pushes_.push_back(fresh("push_" + stem));
        unpushed_.push_back(fresh((inputs_.back() < map.dimension() ? "free_" : "pushed_") + stem));
    }
}

std::string Wiring::fresh(std::string wanted) {
    while (!taken_.insert(wanted).second) {
        wanted += '_';
    }
    return wanted;
}

/// The map's text, in which controlled parameters are pushed, and controlled variables' equations
/// have become helpers to which the push is added.
std::string Wiring::pushed_equations() const {
    const std::string& source = map_.equations();
    const expr::Statements statements(source);
    const Execution execution;
    const skeleton::Shooting angles(map_, execution, 1);
    std::string text;

    const char* copied = source.data();
    for (const expr::Token& token : statements.tokens()) {
        const auto j = std::ranges::find(control_, token.spelling) - control_.begin();
        if (j == std::ssize(control_) || (&token)[1].is("(")) {
            continue;
        }
        const expr::Statement* const statement = statements.find(token.text);
        if (statement == nullptr) {
            text.append(copied, token.text.data() - copied).append(unpushed_[j]);
            copied = token.text.data() + token.text.size();
        } else if (statement->name == &token) { // the declaration keeps its place, and so the order
            std::string next = unpushed_[j] + " + " + pushes_[j];
            if (const double period = angles.period_of(inputs_[j]); period != 0) {
                const auto [low, high] = angles.range_of(inputs_[j]);
                const std::string start = literal(period > 0 ? low : high);
                next = "mod(" + next.append(" - ")
                                    .append(start)
                                    .append(", ")
                                    .append(literal(period))
                                    .append(") + ")
                                    .append(start);
            }
            const std::string_view prime = (&token)[1].text;
            text.append(copied, prime.data() + prime.size())
                .append(" = ")
                .append(next)
                .append("\n")
                .append(unpushed_[j]);
            copied = prime.data() + prime.size();
        }
    }
    text.append(copied, source.data() + source.size());
    for (std::size_t j = 0; j < control_.size(); ++j) {
        if (inputs_[j] >= map_.dimension()) {
            text += "\n" + unpushed_[j] + " = " + control_[j] + " + " + pushes_[j];
        }
    }
    return text;
}

Map Wiring::alone(const Law& law) const {
    std::string text;
    for (const std::string& name : map_.variables()) {
        text.append(name).append("' = ").append(name).append("\n");
    }
    text += law.equations;
    for (std::size_t j = 0; j < control_.size(); ++j) {
        text += "\n" + unpushed_[j] + "' = " + pushes_[j];
    }
    return Map::declare(text, dynamics::names_in(law.parameters)).with_params(law.parameters);
}

Map Wiring::join(const Law& law) const {
    std::vector<std::string> parameters = map_.parameters();
    Values values = law.parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        values.emplace_back(parameters[i], map_.inputs()[map_.dimension() + i]);
    }
    std::ranges::copy(dynamics::names_in(law.parameters), std::back_inserter(parameters));
    if (!map_.equations().empty()) {
        return Map::declare(pushed_equations() + "\n" + law.equations, parameters)
            .with_params(values);
    }
    const Map feedback = alone(law);
    std::vector<std::string> variables = feedback.variables();
    variables.resize(variables.size() - control_.size());
    return Map::from_callback({callback_loop(map_, feedback, inputs_)}, variables, parameters)
        .with_params(values);
}

Map Wiring::open() const {
    Values zeros;
    for (const std::string& push : pushes_) {
        zeros.emplace_back(push, 0);
    }
    return join({"", zeros});
}

Map Wiring::close(const Law& law, const std::vector<double>& start) const {
    std::vector<double> whole = start;
    whole.insert(whole.end(), law.memory.begin(), law.memory.end());
    return join(law).with_start(whole).with_name(dynamics::title_of(map_) + " under control");
}

} // namespace iterata::control
