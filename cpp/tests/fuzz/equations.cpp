// A libFuzzer target. Any text is either refused with a message, or is a map that can be stepped,
// differentiated and swept, with the same bits alone and in lanes.

#include <iterata/iterata.hpp>

#include <bit>
#include <cmath>
#include <optional>

namespace {

using namespace iterata;

void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

bool same(double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
           (std::isnan(a) && std::isnan(b));
}

void exercise(const Map& parsed, std::string_view expression) {
    Values values;
    for (const std::string& name : parsed.parameters()) {
        values.emplace_back(name, 0.7);
    }
    const int d = parsed.dimension();
    const Map map = parsed.with_params(values).with_start(std::vector(d, 0.3));
    const RealVector start = RealVector::Constant(d, 0.3);
    require(map.region(start).size() == std::ssize(map.borders()));
    require(map.jacobian(start).rows() == d);

    const Sweep sweep{.over = {{map.variables()[0], std::vector(11, 0.3)}}};
    const Execution execution{.threads = 1};
    const Orbit orbits = orbit(map, {.sweep = sweep, .steps = 1, .execution = execution});
    const RealVector next = map(start);
    for (int i = 0; i < d && orbits.escapes.step(10) < 0; ++i) {
        require(same(next(i), orbits.states(10, d + i)));
    }
    try {
        bifurcation(map, {.transient = 0,
                          .steps = 1,
                          .variable = std::string(expression),
                          .execution = execution});
    } catch (const std::invalid_argument& error) {
        require(*error.what() != '\0');
    }
}

} // namespace

/// After an @ comes an expression in the map's names.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
    const std::string_view text(data, size);
    const std::size_t split = text.find('@');
    std::optional<Map> map;
    try {
        map = Map::parse(text.substr(0, split));
    } catch (const std::invalid_argument& error) {
        require(*error.what() != '\0');
        return 0;
    }
    exercise(*map, split < size ? text.substr(split + 1) : "");
    return 0;
} catch (const std::length_error&) {
    return 0;
}
