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

int main() {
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
