#pragma once

#include <span>
#include <string_view>

/// Scalar loops, one orbit after another, as a course would write them. Each writes a number for
/// each value of the parameter.
using TextbookSweep = void (*)(std::span<const double> values, int steps, std::span<double> out);

struct Textbook {
    TextbookSweep iterate;  ///< the first variable at the end
    TextbookSweep spectrum; ///< the sum of the exponents, by Gram-Schmidt at each step
};

/// The loops for the catalogue's map of that name, from its start.
Textbook textbook(std::string_view name);
