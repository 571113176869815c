#pragma once

#include "sugeno/premises.hpp"

namespace iterata::sugeno {

/// The most inputs of a grid that nobody asked for.
inline constexpr Index few_inputs = 4;

/// Each settles what the options leave open by the leave-one-out error of the untuned system.
Layout choose_grid(const Sample& sample, const Baseline& baseline, const SugenoOptions& options,
                   exec::Worker& worker);
Layout choose_clusters(const Sample& sample, const Baseline& baseline, const SugenoOptions& options,
                       exec::Worker& worker);

} // namespace iterata::sugeno
