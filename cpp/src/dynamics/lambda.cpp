#include "iterata/lambda.hpp"

#include "dynamics/names.hpp"
#include "expr/statements.hpp"
#include "expr/symbol.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace iterata::tracing {
namespace {

/// A symbol for each name. `taken` gains them.
std::vector<Symbol> symbols_for(const std::vector<std::string>& names,
                                std::set<std::string>& taken) {
    std::vector<Symbol> symbols;
    symbols.reserve(names.size());
    for (const std::string& name : names) {
        if (!expr::is_name(name)) {
            throw std::invalid_argument("'" + name +
                                        "' cannot be a name: use letters, digits and _, begin "
                                        "with a letter, and avoid if, else, and, or and not");
        }
        if (!taken.insert(name).second) {
            throw std::invalid_argument("the name '" + name + "' is used twice");
        }
        symbols.push_back(Symbol(name, {}));
    }
    return symbols;
}

std::string unused_prefix(const std::set<std::string>& taken) {
    std::string prefix = "_";
    while (std::ranges::any_of(taken, [&](const auto& name) { return name.starts_with(prefix); })) {
        prefix += '_';
    }
    return prefix;
}

void require_complete(const std::vector<std::string>& variables, const std::vector<Symbol>& next,
                      const Symbol& unwritten) {
    if (next.size() != variables.size()) {
        throw std::invalid_argument("the function returns a state of length " +
                                    std::to_string(next.size()) + ", but there are " +
                                    std::to_string(variables.size()) + " variables");
    }
    for (std::size_t i = 0; i < next.size(); ++i) {
        if (&next[i].term() == &unwritten.term()) {
            throw std::invalid_argument("the function does not write next[" + std::to_string(i) +
                                        "], the next value of " + variables[i]);
        }
    }
}

} // namespace

void require_index(std::size_t index, std::size_t size, const char* what) {
    if (index >= size) {
        throw std::invalid_argument("the function asks for " + std::string(what) + " " +
                                    std::to_string(index) + ", counting from 0, but the map has " +
                                    std::to_string(size));
    }
}

Map trace(const std::function<void(In, In, std::vector<Symbol>&)>& step,
          const std::vector<std::string>& variables, const Values& parameters,
          const std::vector<double>& start) {
    const std::vector<std::string> names = dynamics::names_in(parameters);
    std::set<std::string> taken;
    const std::vector<Symbol> state = symbols_for(variables, taken);
    const std::vector<Symbol> values = symbols_for(names, taken);
    const auto equations = [&] {
        const Symbol unwritten;
        std::vector next(variables.size(), unwritten);
        step({state, "variable"}, {values, "parameter"}, next);
        require_complete(variables, next, unwritten);
        return write_equations(variables, next, unused_prefix(taken));
    };
    const std::string text = equations();
    if (text != equations()) {
        throw std::invalid_argument("the function computes something else when it is called again; "
                                    "a map may not draw random numbers or keep hidden state");
    }
    const Map map = Map::declare(text, names).with_params(parameters);
    return start.empty() ? map : map.with_start(start);
}

} // namespace iterata::tracing
