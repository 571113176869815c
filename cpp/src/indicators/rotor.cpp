#include "indicators/rotor.hpp"

#include <algorithm>

namespace iterata::indicators {

int added_angle(const expr::Model& model, int own) {
    const expr::NodeId sum = model.graph[model.angles[own].wrap].args[0];
    std::vector<bool> is_term(model.graph.size());
    is_term[sum] = true;
    for (expr::NodeId id = sum; id >= 0; --id) {
        const expr::Node& node = model.graph[id];
        const auto varies = [&](int i) { return model.graph[node.args[i]].varies; };
        const bool linear = node.op == Op::Add || node.op == Op::Subtract ||
                            node.op == Op::Negate ||
                            (node.op == Op::Multiply && varies(0) != varies(1));
        for (const expr::NodeId operand : node.operands()) {
            is_term[operand] = is_term[operand] || (is_term[id] && linear);
        }
        if (is_term[id] && node.op == Op::Input && node.varies && node.index() != own &&
            model.angles[node.index()]) {
            return node.index();
        }
    }
    const auto found = std::ranges::find_if(
        model.angles, [&](const expr::Angle& angle) { return angle && is_term[angle.wrap]; });
    return found == model.angles.end() ? -1 : static_cast<int>(found - model.angles.begin());
}

Rotor rotor_of(const Map& map, const RotationOptions& options) {
    const expr::Model& model = map.engine().model();
    std::vector<int> chosen;
    for (const std::string& name : options.variables) {
        chosen.push_back(map.input_index(name, "variable"));
        if (chosen.back() >= map.dimension()) {
            throw std::invalid_argument("variable names '" + name + "', which is a parameter");
        }
    }
    if (chosen.empty()) {
        const auto angle = std::ranges::find_if(model.angles, &expr::Angle::operator bool);
        const bool none = angle == model.angles.end();
        chosen = {none ? 0 : static_cast<int>(angle - model.angles.begin())};
        if (map.dimension() > 1 && (options.centre || (none && options.period == 0))) {
            chosen = {0, 1};
        }
    }
    if (chosen.size() > 2 || (chosen.size() == 2 && chosen[0] == chosen[1])) {
        throw std::invalid_argument("variable must be one angle or two different variables, not " +
                                    expr::list_names(options.variables));
    }
    if (chosen.size() == 2 ? options.period != 0 : options.centre.has_value()) {
        throw std::invalid_argument("period goes with one variable, and centre with two");
    }
    if (chosen.size() == 2) {
        return {Kind::Planar, chosen};
    }
    if (options.period == 0 && !model.angles[chosen[0]]) {
        throw std::invalid_argument(model.variables[chosen[0]] + " is not known to be an angle; " +
                                    "give its period, or wrap its equation in mod");
    }
    if (options.period != 0) {
        return {Kind::Periodic, chosen};
    }
    return {added_angle(model, chosen[0]) >= 0 ? Kind::Sheared : Kind::Lifted, chosen};
}

} // namespace iterata::indicators
