#include "check.hpp"

#include <iostream>
#include <vector>

namespace {

std::vector<std::pair<const char*, void (*)()>>& registered() {
    static std::vector<std::pair<const char*, void (*)()>> tests;
    return tests;
}

} // namespace

iterata::tests::Test::Test(const char* name, void (*body)()) noexcept {
    registered().emplace_back(name, body);
}

/// With an argument, runs only the tests whose names hold it.
int main(int count, char** arguments) {
    std::erase_if(registered(), [&](const auto& test) {
        return count > 1 &&
               std::string_view(test.first).find(arguments[1]) == std::string_view::npos;
    });
    std::size_t failed = 0;
    for (const auto& [name, body] : registered()) {
        try {
            body();
        } catch (const std::exception& error) {
            std::cout << "FAILED " << name << ": " << error.what() << '\n';
            ++failed;
        }
    }
    std::cout << registered().size() - failed << " passed, " << failed << " failed\n";
    return failed == 0 ? 0 : 1;
}
