#include "timing.hpp"

#include <cstdio>
#include <string_view>

int main(int count, char** arguments) {
    const std::string_view wanted = count == 2 ? arguments[1] : "";
    if (wanted == "sweeps") {
        compare_sweeps();
    } else if (wanted == "features") {
        time_features();
    } else {
        std::puts("usage: iterata_benchmark sweeps | features");
        return 2;
    }
    return 0;
}
