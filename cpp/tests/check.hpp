#pragma once

#include <cmath>
#include <stdexcept>
#include <string>
#include <string_view>

namespace iterata::tests {

/// Registers a test for main.cpp to run.
struct Test {
    Test(const char* name, void (*body)()) noexcept;
};

inline void check(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    if (!holds) {
        throw std::logic_error(file + (":" + std::to_string(line)));
    }
}

inline bool near(double value, double expected, double tolerance) {
    return std::abs(value - expected) <= tolerance;
}

/// Whether `work` throws an Error whose message holds the words.
template <class Error, class Work> bool throws(std::string_view words, Work work) {
    try {
        work();
    } catch (const Error& error) {
        return std::string_view(error.what()).find(words) != std::string_view::npos;
    }
    return false;
}

} // namespace iterata::tests
