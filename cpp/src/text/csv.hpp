#pragma once

// Python takes ten times as long to write a float, which was most of the time of a long table.

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace iterata::text {

/// Text is written as it is, so it must be quoted already.
using Cells =
    std::variant<std::span<const double>, std::span<const std::int64_t>, std::vector<std::string>>;

/// A line for each row of the columns, which are equally long. A float is as Python's repr writes
/// it; but if `plain`, a whole one has no point and NaN is an empty cell.
std::string csv_lines(const std::vector<Cells>& columns, bool plain);

} // namespace iterata::text
