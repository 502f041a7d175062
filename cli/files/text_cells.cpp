#include "cli/files/text_cells.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace ringlet::cli {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view minus_sign = "\xE2\x88\x92";
// No-break, narrow and thin spaces in UTF-8, and Latin-1's no-break space.
constexpr std::array<std::string_view, 4> wide_spaces{"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89",
                                                      "\xA0"};
constexpr std::string_view curly_apostrophe = "\xE2\x80\x99";
constexpr char group_mark = ' ';

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// The last one ends the files of DOS.
bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v' || letter == '\x1A';
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_wide_space(std::string_view& text) {
  return std::ranges::any_of(wide_spaces, [&](auto space) { return take_prefix(text, space); });
}

// Such as #N/A or #DIV/0!, in any language. They stand in a cell, and so start no comment.
bool is_spreadsheet_error(std::string_view text) {
  // The words for a missing value have no closing mark.
  constexpr std::array<std::string_view, 10> missing{
      "#N/A", "#N/B", "#N/D", "#NV", "#I/T", "#SAKNAS", "#YOK", "#HIÁNYZIK", "#Н/Д", "#Δ/Υ"};
  const std::string_view word = text.substr(0, text.find_first_of(" \t,;\""));
  if (std::ranges::count(missing, word) > 0) return true;
  const auto is_small_letter = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return (word.ends_with('!') || word.ends_with('?')) &&
         ((word[1] >= 'A' && word[1] <= 'Z') || (word[1] & 0x80)) &&
         std::ranges::none_of(word, is_small_letter);
}

std::string_view without_comment(std::string_view line) {
  const std::size_t sign = line.find('#');
  const bool comment = sign != std::string_view::npos && (sign == 0 || is_space(line[sign - 1])) &&
                       !is_spreadsheet_error(line.substr(sign));
  return comment ? line.substr(0, sign) : line;
}

// Takes a real number from the start of `text`. The program stays in the C locale.
bool take_real(std::string_view& text, double& value) {
  if (text.starts_with('+')) text.remove_prefix(1);
#ifdef __cpp_lib_to_chars  // Android's library lacks it for reals.
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc::result_out_of_range) {
    text.remove_prefix(stop - text.data());
    return error == std::errc();
  }
#endif
  const std::string digits(text.substr(0, text.find_first_of("xX ")));
  char* end = nullptr;
  errno = 0;
  value = std::strtod(digits.c_str(), &end);
  text.remove_prefix(end - digits.c_str());
  return end != digits.c_str() && (errno != ERANGE || !std::isinf(value));
}

template <class Integer>
std::optional<Number> parse_whole(std::string_view text, NumberKind kind) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return Number{kind, static_cast<std::uint64_t>(value), static_cast<double>(value)};
}

// As Python writes them, or with an i for its j.
std::optional<Number> parse_plain(std::string_view text) {
  if (text.starts_with('(') && text.ends_with("j)")) text = text.substr(1, text.size() - 2);
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  Number number;
  if (!take_real(text, number.real)) return std::nullopt;
  if (text.empty()) {
    if (number.real != std::floor(number.real)) return number;
    if (const auto whole = parse_whole<std::int64_t>(digits, NumberKind::integer)) return whole;
    return parse_whole<std::uint64_t>(digits, NumberKind::natural).value_or(number);
  }
  number.kind = NumberKind::complex;
  if (text[0] != '+' && text[0] != '-') {
    std::swap(number.real, number.imaginary);
  } else if (!take_real(text, number.imaginary)) {
    return std::nullopt;
  }
  return text == "j" || text == "i" ? std::optional(number) : std::nullopt;
}

// Says whether the marks stood between groups of three digits, and nowhere else.
bool remove_group_marks(std::string& text) {
  std::size_t mark = text.find(group_mark);
  if (mark == std::string::npos) return true;
  const std::size_t start = text[0] == '-' || text[0] == '+' ? 1 : 0;
  const auto digits_from = [&](std::size_t place) {
    return std::find_if_not(text.begin() + place, text.end(), is_digit) - (text.begin() + place);
  };
  const std::size_t leading = digits_from(start);
  if (leading < 1 || leading > 3 || start + leading != mark || text[start] == '0') return false;
  for (; mark < text.size() && text[mark] == group_mark; mark += 4) {
    if (digits_from(mark + 1) != 3) return false;
  }
  if (text.find(group_mark, mark) != std::string::npos) return false;
  std::erase(text, group_mark);
  return true;
}

// Takes one letter, and gives its like in ASCII if it has one.
char take_letter(std::string_view& text) {
  if (text[0] & 0x80) {
    if (take_prefix(text, minus_sign)) return '-';
    if (take_wide_space(text) || take_prefix(text, curly_apostrophe)) return group_mark;
  }
  // East Asian keyboards give the digits and signs in full width.
  const bool full_width = text.size() > 2 && take_prefix(text, "\xEF\xBC");
  const char letter = text[0];
  text.remove_prefix(1);
  return full_width ? static_cast<char>(' ' + (letter & 0x3F)) : letter;
}

// In ASCII, with a decimal point, an e for Fortran's D, and one mark for all groups.
std::string respelled(std::string_view cell, char decimal) {
  std::string text;
  while (!cell.empty()) {
    const char letter = take_letter(cell);
    const bool exponent =
        (letter == 'D' || letter == 'd') && (cell.starts_with('+') || cell.starts_with('-'));
    const bool groups = letter == other_mark(decimal) || letter == '\'';
    text += letter == decimal ? '.' : groups ? group_mark : exponent ? 'e' : letter;
  }
  return text;
}

}  // namespace

Lines::Lines(std::string_view text, std::int64_t skipped_lines) : rest_(text) {
  while (number_ < skipped_lines && !rest_.empty()) take();
}

std::string_view Lines::take() {
  ++number_;
  take_prefix(rest_, byte_order_mark);  // Files that were joined have several.
  std::size_t length = 0;
  while (length < rest_.size() && rest_[length] != '\n' && rest_[length] != '\r') ++length;
  const std::string_view line = rest_.substr(0, length);
  rest_.remove_prefix(length);
  take_prefix(rest_, "\r");
  take_prefix(rest_, "\n");
  return line;
}

std::optional<Line> Lines::next() {
  lone_empty_cell_.reset();
  while (!rest_.empty()) {
    const std::string_view text = without_comment(take());
    const bool plain = !text.empty() && (is_digit(text[0]) || text[0] == '-');
    if (plain || Cells(text, any_delimiter).next()) return Line{number_, text};
    if (!lone_empty_cell_ && text == "\"\"") lone_empty_cell_ = Line{number_, text};
  }
  return std::nullopt;
}

bool Cells::delimits(char letter) const {
  if (delimiter_ == spaces) return is_space(letter);
  if (delimiter_ != any_delimiter) return letter == delimiter_;
  return is_space(letter) || letter == ',' || letter == ';' || letter == '"';
}

std::optional<std::string_view> Cells::next() {
  while (!ended_) {
    std::size_t length = 0;
    for (bool quoted = false; length < rest_.size() && (quoted || !delimits(rest_[length]));) {
      quoted = quoted != (rest_[length++] == '"');
    }
    std::string_view cell = trimmed(rest_.substr(0, length));
    ended_ = length == rest_.size();
    rest_.remove_prefix(ended_ ? length : length + 1);
    if (cell.empty() && (delimiter_ == spaces || delimiter_ == any_delimiter)) continue;
    const bool quoted = cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
    return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
  }
  return std::nullopt;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty()) {
    if (is_space(text[0])) {
      text.remove_prefix(1);
    } else if (!(text[0] & 0x80) || !take_wide_space(text)) {
      break;
    }
  }
  while (!text.empty()) {
    std::size_t width = is_space(text.back()) ? 1 : 0;
    for (std::size_t i = 0; (text.back() & 0x80) && width == 0 && i < wide_spaces.size(); ++i) {
      if (text.ends_with(wide_spaces[i])) width = wide_spaces[i].size();
    }
    if (width == 0) break;
    text.remove_suffix(width);
  }
  return text;
}

std::optional<Number> parse_number(std::string_view cell, char decimal) {
  if (decimal == '.') {
    if (const std::optional<Number> number = parse_plain(cell)) return number;
  }
  std::string text = respelled(cell, decimal);
  std::optional<Number> number = remove_group_marks(text) ? parse_plain(text) : std::nullopt;
  if (number) number->grouped = cell.find(other_mark(decimal)) != std::string_view::npos;
  return number;
}

}  // namespace ringlet::cli
