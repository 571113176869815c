#include "dynamics/checks.hpp"

#include "exec/kernel.hpp"

#include <cmath>
#include <sstream>

namespace iterata::dynamics {

std::string title_of(const Map& map) { return map.name().empty() ? "the map" : map.name(); }

std::string quote(double value) {
    std::ostringstream text;
    text.precision(12);
    text << (std::isnan(value) ? nan : value);
    return text.str();
}

void require_range(std::string_view name, Index value, Index least, Index most) {
    if (value < least || value > most) {
        throw std::invalid_argument(std::string(name) + " must be " +
                                    (value < least ? "at least " + std::to_string(least)
                                                   : "at most " + std::to_string(most)) +
                                    ", not " + std::to_string(value));
    }
}

void require_usable(const Map& map, int input, double value) {
    if (input < map.dimension() && !(std::abs(value) <= exec::escape_radius)) {
        throw std::invalid_argument("the start of " + map.variables()[input] +
                                    " must be finite and at most 1e150 in size, not " +
                                    quote(value));
    }
    if (!std::isfinite(value)) {
        throw std::invalid_argument("parameter " + map.parameters()[input - map.dimension()] +
                                    " must be finite, not " + quote(value));
    }
}

void require_value(const Map& map, int input) {
    if (!std::isnan(map.inputs()[input])) {
        return;
    }
    if (input < map.dimension()) {
        throw std::invalid_argument(title_of(map) + " has no start for " + map.variables()[input] +
                                    "; give x0, with a value for each of " +
                                    expr::list_names(map.variables()));
    }
    const std::string& name = map.parameters()[input - map.dimension()];
    std::string message = title_of(map) + " has no value for its parameter '" + name +
                          "'; give one in params, over or at";
    if (name == "n" || name == "t") {
        message += ". There is no step counter: to force the map, add a phase, as in phase' = "
                   "mod(phase + w, 2*pi), and use cos(phase) for cos(w*" +
                   name + ")";
    }
    throw std::invalid_argument(message);
}

void require_parameters(const Map& map) {
    for (int input = map.dimension(); input < std::ssize(map.inputs()); ++input) {
        require_value(map, input);
    }
}

int parameter_index(const Map& map, const std::string& name, std::string_view asker) {
    const int input = map.input_index(name, asker);
    if (input < map.dimension()) {
        throw std::invalid_argument(std::string(asker) + " names '" + name +
                                    "', which is a variable; the parameters are " +
                                    expr::list_names(map.parameters()));
    }
    return input;
}

} // namespace iterata::dynamics
