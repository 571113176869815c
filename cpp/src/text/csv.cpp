#include "text/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <stdexcept>

namespace iterata::text {
namespace {

template <class... Number> void append_digits(std::string& line, Number... number) {
    std::array<char, 32> digits{};
    line.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), number...).ptr);
}

void append(std::string& line, const std::string& cell, bool /*plain*/) { line += cell; }
void append(std::string& line, std::int64_t cell, bool /*plain*/) { append_digits(line, cell); }

void append(std::string& line, double cell, bool plain) {
    const double size = std::abs(cell);
    const bool whole = cell == std::floor(cell);
    if (std::isnan(cell)) {
        line += plain ? "" : "nan";
    } else if (plain && whole && size < 0x1p53) {
        append_digits(line, static_cast<std::int64_t>(cell));
    } else if (size == 0 || (size >= 1e-4 && size < 1e16)) {
        append_digits(line, cell, std::chars_format::fixed);
        line += whole ? ".0" : "";
    } else {
        append_digits(line, cell, std::chars_format::scientific);
    }
}

std::size_t length_of(const Cells& cells) {
    return std::visit([](const auto& each) { return each.size(); }, cells);
}

} // namespace

std::string csv_lines(const std::vector<Cells>& columns, bool plain) {
    const std::size_t rows = columns.empty() ? 0 : length_of(columns.front());
    if (std::ranges::any_of(columns, [&](const Cells& each) { return length_of(each) != rows; })) {
        throw std::invalid_argument("the columns of a table must be equally long");
    }
    std::string lines;
    for (std::size_t row = 0; row < rows; ++row) {
        for (const Cells& column : columns) {
            std::visit([&](const auto& cells) { append(lines, cells[row], plain); }, column);
            lines += ',';
        }
        lines.back() = '\n';
    }
    return lines;
}

} // namespace iterata::text
