#pragma once

#include <algorithm>
#include <chrono>
#include <functional>

/// The least of the times that `work` takes, in at least two runs and a tenth of a second.
inline double seconds_of(const std::function<void()>& work) {
    using Clock = std::chrono::steady_clock;
    double best = 1e300;
    double total = 0;
    for (int runs = 0; runs < 2 || total < 0.1; ++runs) {
        const Clock::time_point began = Clock::now();
        work();
        const double taken = std::chrono::duration<double>(Clock::now() - began).count();
        best = std::min(best, taken);
        total += taken;
    }
    return best;
}

/// Prints a table of sweeps against textbook loops.
void compare_sweeps();
/// Prints each feature's name, a tab and its seconds, on inputs of three sizes.
void time_features();
