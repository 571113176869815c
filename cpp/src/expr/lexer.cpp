#include "expr/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace iterata::expr {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// Longer symbols first. The last rows are what equations copied from a paper hold.
constexpr std::array<Spelling, 33> symbols{{
    {"**", "^"}, {"//", "//"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"+", "+"},
    {"-", "-"},  {"*", "*"},   {"/", "/"},   {"%", "%"},   {"^", "^"},   {"<", "<"},   {">", ">"},
    {"=", "="},  {"(", "("},   {")", ")"},   {",", ","},   {"'", "'"},   {"[", "["},   {"]", "]"},
    {"{", "{"},  {"}", "}"},   {"−", "-"},   {"–", "-"},   {"·", "*"},   {"⋅", "*"},   {"×", "*"},
    {"≤", "<="}, {"≥", ">="},  {"≠", "!="},  {"’", "'"},   {"′", "'"},
}};

constexpr std::array<std::string_view, 6> spaces{" ", "\t", "\r", "\u00A0", "\u2009", "\uFEFF"};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

std::string_view first_character(std::string_view text) {
    std::size_t length = 1;
    while (length < text.size() && continues_character(text[length])) {
        ++length;
    }
    return text.substr(0, length);
}

// UTF-8 sorts as its code points do, so blocks of symbols are ranges of strings.
bool is_letter(std::string_view c) {
    if (c.size() == 1) {
        return c == "_" || (c >= "a" && c <= "z") || (c >= "A" && c <= "Z");
    }
    const bool subscript = c >= "\u2080" && c <= "\u209C";
    const bool letterlike = c >= "\u2100" && c <= "\u214F";
    const bool symbol = c < "\u00C0" || c == "×" || c == "÷" || (c >= "\u2000" && c <= "\u303F");
    return subscript || letterlike || c == "\u00B5" || (!symbol && c != "\uFEFF");
}

std::size_t name_length(std::string_view rest) {
    std::size_t length = 0;
    while (length < rest.size()) {
        const auto character = first_character(rest.substr(length));
        if (!is_letter(character) && !is_digit(character[0])) {
            break;
        }
        length += character.size();
    }
    return length;
}

std::size_t number_length(std::string_view rest) {
    const auto at = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
    const auto past_digits = [&](std::size_t i) {
        while (is_digit(at(i))) {
            ++i;
        }
        return i;
    };
    if (!is_digit(at(0)) && (at(0) != '.' || !is_digit(at(1)))) {
        return 0;
    }
    std::size_t length = past_digits(0);
    if (at(length) == '.') {
        length = past_digits(length + 1);
    }
    if (at(length) == 'e' || at(length) == 'E') {
        const std::size_t digits =
            length + (at(length + 1) == '-' || at(length + 1) == '+' ? 2 : 1);
        length = is_digit(at(digits)) ? past_digits(digits) : length;
    }
    return length;
}

class Lexer {
  public:
    explicit Lexer(std::string_view source) : source_(source), rest_(source) {
        numbers_.imbue(std::locale::classic());
    }

    std::vector<Token> run() && {
        while (!rest_.empty()) {
            read_one();
        }
        end_statement(rest_);
        return std::move(tokens_);
    }

  private:
    std::string_view take(std::size_t length) {
        const auto taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    void end_statement(std::string_view place) {
        if (!open_.empty()) {
            fail_at(source_, open_.back(), "this '(' is never closed");
        }
        if (!tokens_.empty() && tokens_.back().kind != Token::Kind::End) {
            tokens_.push_back({.kind = Token::Kind::End, .text = place, .spelling = {}});
        }
    }

    void read_one() {
        const auto character = first_character(rest_);
        if (character == "#") {
            take(rest_.find('\n'));
        } else if (character == ";" || (character == "\n" && open_.empty())) {
            end_statement(take(1));
        } else if (character == "\n" || std::ranges::find(spaces, character) != spaces.end()) {
            take(character.size());
        } else if (const std::size_t length = number_length(rest_)) {
            read_number(take(length));
        } else if (is_letter(character)) {
            const auto name = take(name_length(rest_));
            tokens_.push_back({.kind = Token::Kind::Name, .text = name, .spelling = name});
        } else {
            read_symbol(character);
        }
    }

    void read_number(std::string_view text) {
        Token token{.kind = Token::Kind::Number, .text = text, .spelling = text};
        numbers_.clear();
        numbers_.str(std::string(text));
        if (!(numbers_ >> token.number)) {
            fail_at(source_, text, "this number is outside the range of a double");
        }
        tokens_.push_back(token);
    }

    void read_symbol(std::string_view character) {
        const auto* const found = std::ranges::find_if(
            symbols, [&](const Spelling& symbol) { return rest_.starts_with(symbol.first); });
        if (found == symbols.end()) {
            std::string advice;
            if (character == "²" || character == "³") {
                advice = "; write powers as x^2";
            } else if (character == "|") {
                advice = "; write abs(x) for a size, and 'or' between conditions";
            } else if (character == "&") {
                advice = "; write 'and' between conditions";
            } else if (character == ".") {
                advice = "; write functions with no prefix, as in sin(x)";
            } else if (character == "?" || character == ":") {
                advice = "; write a choice as: A if x < 0 else B";
            }
            fail_at(source_, character, "unexpected '" + std::string(character) + "'" + advice);
        }
        const auto text = take(found->first.size());
        if (text == "(") {
            open_.push_back(text);
        } else if (text == ")") {
            if (open_.empty()) {
                fail_at(source_, text, "this ')' closes nothing");
            }
            open_.pop_back();
        }
        tokens_.push_back({.kind = Token::Kind::Symbol, .text = text, .spelling = found->second});
    }

    std::string_view source_;
    std::string_view rest_;
    std::vector<Token> tokens_;
    std::vector<std::string_view> open_;
    std::istringstream numbers_;
};

std::size_t characters_in(std::string_view text) {
    return text.size() - std::ranges::count_if(text, continues_character);
}

} // namespace

std::vector<Token> tokenize(std::string_view source) {
    if (source.size() > max_text_bytes) {
        throw std::length_error("the equations are " + std::to_string(source.size()) +
                                " bytes long; the limit is " + std::to_string(max_text_bytes));
    }
    return Lexer(source).run();
}

bool is_word(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && name_length(text) == text.size();
}

std::string literal(double value) {
    if (std::isnan(value)) {
        return "(0/0)"; // a map may have its own nan and inf
    }
    std::array<char, 32> digits{};
    char* const end = std::to_chars(digits.begin(), digits.end(), std::abs(value)).ptr;
    const std::string size = std::isinf(value) ? "(1/0)" : std::string(digits.data(), end);
    return value < 0 ? "(-" + size + ")" : size;
}

void fail_at(std::string_view source, std::string_view place, const std::string& message) {
    constexpr std::size_t context = 60;
    const auto offset = static_cast<std::size_t>(place.data() - source.data());
    const auto before = source.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1; // 0 on the first line
    const std::size_t line_end = std::min(source.find_first_of("\r\n", offset), source.size());

    std::size_t from = std::max(line_start, offset - std::min(offset, context));
    std::size_t to = std::min(line_end, offset + context);
    while (from < offset && continues_character(source[from])) {
        ++from;
    }
    while (to < line_end && continues_character(source[to])) {
        ++to;
    }
    std::string shown(source.substr(from, to - from));
    std::ranges::replace(shown, '\t', ' ');
    throw std::invalid_argument(
        "line " + std::to_string(std::ranges::count(before, '\n') + 1) + ", column " +
        std::to_string(characters_in(before.substr(line_start)) + 1) + ": " + message + "\n    " +
        shown + "\n    " + std::string(characters_in(before.substr(from)), ' ') + "^");
}

} // namespace iterata::expr
