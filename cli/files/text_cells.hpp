// The pieces of a table in text: lines, cells and numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/files/stored_array.hpp"

namespace ringlet::cli {

struct Line {
  std::int64_t number = 0;  // From 1.
  std::string_view text;    // Without any comment.

  [[nodiscard]] std::string name() const { return "line " + std::to_string(number); }
};

// Passes over blank rows and comments. Copy it to look ahead.
class Lines {
 public:
  Lines(std::string_view text, std::int64_t skipped_lines);

  std::optional<Line> next();
  // A line of only "" that the last `next` passed over: a missing value, if there is one column.
  [[nodiscard]] const std::optional<Line>& lone_empty_cell() const { return lone_empty_cell_; }

 private:
  std::string_view take();

  std::string_view rest_;
  std::int64_t number_ = 0;
  std::optional<Line> lone_empty_cell_;
};

// As a delimiter, this stands for a run of spaces and tabs.
inline constexpr char spaces = ' ';
// And this for a run of any delimiters and quotes.
inline constexpr char any_delimiter = '\0';

// Each comes without its padding and quotes, and may be empty unless runs delimit them.
class Cells {
 public:
  Cells(std::string_view line, char delimiter) : rest_(line), delimiter_(delimiter) {}

  std::optional<std::string_view> next();

 private:
  [[nodiscard]] bool delimits(char letter) const;

  std::string_view rest_;
  char delimiter_;
  bool ended_ = false;
};

// Without the spaces, of any width, at either end.
std::string_view trimmed(std::string_view text);

struct Number {
  NumberKind kind = NumberKind::real;  // `natural` only where `integer` is too narrow.
  std::uint64_t whole = 0;             // The bits of either.
  double real = 0;
  double imaginary = 0;
  bool grouped = false;  // The other mark parts its thousands.
};

// `decimal` is '.' or ','.
std::optional<Number> parse_number(std::string_view cell, char decimal);
inline char other_mark(char decimal) { return decimal == '.' ? ',' : '.'; }

}  // namespace ringlet::cli
