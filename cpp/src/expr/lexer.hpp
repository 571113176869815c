#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace iterata::expr {

inline constexpr std::size_t max_text_bytes = 16'000'000;

struct Token {
    enum class Kind : std::uint8_t { Number, Name, Symbol, End };
    Kind kind = Kind::End;
    std::string_view text;     // a view of the source
    std::string_view spelling; // the same, but one spelling for each symbol: ^ for **, - for a dash
    double number = 0;

    [[nodiscard]] bool is(std::string_view word) const { return spelling == word; }
};

inline std::string quoted(const Token& token) { return "'" + std::string(token.text) + "'"; }

/// Splits equation text into tokens. Each statement closes with an End token.
std::vector<Token> tokenize(std::string_view source);

/// Whether the whole text would be read as one name, or as a keyword.
bool is_word(std::string_view text);

/// The shortest text that reads back as this very number, in parentheses if negative.
std::string literal(double value);

/// Throws std::invalid_argument with the line and column of `place`, a view of `source`.
[[noreturn]] void fail_at(std::string_view source, std::string_view place,
                          const std::string& message);

} // namespace iterata::expr
