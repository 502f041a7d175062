#include "cli/files/text_dialect.hpp"

#include <algorithm>
#include <array>

namespace ringlet::cli {
namespace {

bool has(std::string_view text, char letter) { return text.find(letter) != std::string_view::npos; }

bool is_digit_at(std::string_view text, std::size_t place) {
  return place < text.size() && text[place] >= '0' && text[place] <= '9';
}

bool is_number(std::string_view cell) { return parse_number(cell, '.') || parse_number(cell, ','); }

// A number, a mistyped one, or what people write for a missing one.
bool resembles_number(std::string_view cell) {
  constexpr std::array<std::string_view, 15> missing{"NA",      "N/A",  "n/a",  "na",   "n.a.",
                                                     "N.A.",    "null", "NULL", "None", "none",
                                                     "missing", "?",    "-",    "--",   "#N/A"};
  if (is_number(cell) || std::ranges::count(missing, cell) > 0) return true;
  const auto numeric = std::ranges::count_if(cell, [](char c) { return has("0123456789.,+-", c); });
  return cell.starts_with('#') || (2 * numeric > std::ssize(cell) && !has(cell, ' ') &&
                                   cell.find_first_of("0123456789") != std::string_view::npos);
}

// Of a line's cells that are not empty.
struct Census {
  std::int64_t cells = 0;
  std::int64_t passed = 0;
  std::optional<std::string_view> first_failed;
};

Census count_cells(std::string_view line, char delimiter, bool (*test)(std::string_view)) {
  Census census;
  for (Cells cells(line, delimiter); const auto cell = cells.next();) {
    if (cell->empty()) continue;
    ++census.cells;
    if (test(*cell)) {
      ++census.passed;
    } else if (!census.first_failed) {
      census.first_failed = cell;
    }
  }
  return census;
}

bool holds_only_numbers(std::string_view line, char delimiter = any_delimiter) {
  return !count_cells(line, delimiter, is_number).first_failed;
}

// Moves `rows` up to the first row of numbers. Gives the line above it.
std::optional<Line> pass_heading(Lines& rows) {
  std::optional<Line> above;
  Line likeliest;
  Census best{.passed = -1};
  for (Lines ahead = rows; const auto line = ahead.next(); rows = ahead) {
    const Census census = count_cells(line->text, any_delimiter, is_number);
    if (!census.first_failed) return above;
    if (census.passed > best.passed) {
      likeliest = *line;
      best = census;
    }
    above = line;
  }
  if (!above) refuse("it holds no numbers, only blank or skipped lines. Give a table of numbers");
  refuse(likeliest.name() + ": " + excerpt(*best.first_failed) +
         " is not a number, and no line holds only numbers. Remove any columns of words or dates, "
         "and put commas, semicolons, tabs or spaces between the numbers");
}

// Whether `above` has something over each of the first row's numbers, and a number over some.
bool continues_columns(std::string_view above, std::string_view first, char delimiter) {
  bool any_number = false;
  Cells upper(above, delimiter);
  for (Cells lower(first, delimiter); const auto cell = lower.next();) {
    const std::string_view over = upper.next().value_or("");
    if (cell->empty()) continue;
    if (over.empty()) return false;
    any_number = any_number || is_number(over);
  }
  return any_number;
}

// A row with a slip or a label in it must not pass for a header. Spaces part the words of a
// title too, so there it takes more numbers.
void check_heading(const Line& above, const Line& first, char delimiter) {
  const Census likeness = count_cells(above.text, delimiter, resembles_number);
  const bool as_wide = likeness.cells == count_cells(first.text, delimiter, is_number).cells;
  if (2 * likeness.passed + (as_wide ? 1 : 0) <= likeness.cells &&
      (delimiter == spaces || !continues_columns(above.text, first.text, delimiter))) {
    return;
  }
  const auto word = count_cells(above.text, delimiter, is_number).first_failed;
  refuse(above.name() + " may be a header or a row: " + excerpt(word.value_or(above.text)) +
         " is not a number. Correct it, or leave the line out with --skip-lines " +
         std::to_string(above.number));
}

// Nothing if there are only commas between digits, or no delimiters at all.
std::optional<char> evident_delimiter(std::string_view row) {
  row = trimmed(row);
  std::string found;
  bool quoted = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    quoted = quoted != (row[i] == '"');
    const bool in_number = row[i] == ',' && is_digit_at(row, i - 1) && is_digit_at(row, i + 1);
    if (!quoted && !in_number && has(";,\t ", row[i]) && !has(found, row[i])) found += row[i];
  }
  if (has(found, ';')) return ';';
  if (has(found, ',')) return ',';
  if (has(found, '\t') && holds_only_numbers(row, '\t')) return '\t';
  return found.empty() ? std::nullopt : std::optional(spaces);
}

// Nobody writes the pairs of whole numbers 1,05 or -0,5.
bool is_no_pair(std::string_view row) {
  const std::size_t zero = row.find(",0");
  const bool padded = row.starts_with('0') && is_digit_at(row, 1);
  return row.starts_with("-0,") ||
         (!padded && zero != std::string_view::npos && is_digit_at(row, zero + 2));
}

// Whether commas between digits part the cells, or belong to one column of numbers.
bool commas_delimit(Lines rows, const std::optional<Line>& above, const TextOptions& options) {
  std::optional<Line> first;
  bool no_pair = false;
  while (const auto line = rows.next()) {
    const std::string_view row = trimmed(line->text);
    if (!has(row, ',') || row.starts_with('"')) continue;
    if (!is_number(row) && holds_only_numbers(row)) return true;
    if (!is_number(row)) continue;
    if (!first) first = Line{line->number, row};
    no_pair = no_pair || is_no_pair(row);
  }
  if (!first) return false;
  if (options.decimal) return options.decimal == '.';
  const std::int64_t cells = std::ranges::count(first->text, ',') + 1;
  const bool all_named = above && count_cells(above->text, ',', is_number).cells == cells;
  if (all_named != no_pair) return all_named;
  if (!no_pair && cells > 2) return true;
  refuse(first->name() + ": " + excerpt(first->text) +
         " may be one number or two. Give --delimiter comma for two, --decimal comma for one with "
         "decimals, or --delimiter space --decimal point for one with thousands");
}

// One column of numbers with thousands also reads as several. That is likelier, unless the header
// has another width, or commas stand between spaces.
void check_thousands(Lines rows, const std::optional<Line>& above, char delimiter) {
  const Line first = *Lines(rows).next();
  const std::int64_t cells = count_cells(first.text, delimiter, is_number).cells;
  if (cells < 2) return;
  bool doubtful = above && count_cells(above->text, delimiter, is_number).cells != cells;
  while (const auto line = rows.next()) {
    if (!is_number(trimmed(line->text))) return;
    doubtful = doubtful || (delimiter == spaces && has(line->text, ','));
  }
  if (!doubtful) return;
  refuse(first.name() + ": " + excerpt(trimmed(first.text)) +
         " may be one number with thousands, or several. Give --delimiter tab for one, or " +
         (delimiter == spaces ? "--delimiter space" : "--delimiter comma") + " for several");
}

char find_decimal(Lines rows, char delimiter) {
  std::optional<Line> doubt;  // Its text is the cell.
  bool unmarked = false;
  while (const auto line = rows.next()) {
    for (Cells cells(line->text, delimiter); const auto cell = cells.next();) {
      if (!has(*cell, '.') && !has(*cell, ',')) {
        unmarked = unmarked || !cell->empty();
        continue;
      }
      const bool point = parse_number(*cell, '.').has_value();
      if (point != parse_number(*cell, ',').has_value()) return point ? '.' : ',';
      if (point && (!doubt || (has(*cell, ',') && !has(doubt->text, ',')))) {
        doubt = Line{line->number, *cell};
      }
    }
  }
  // Where semicolons are the custom, so is 1.234 for a whole number.
  if (doubt && (has(doubt->text, ',') || (delimiter == ';' && unmarked))) {
    refuse_either_mark(*doubt, doubt->text);
  }
  return '.';
}

}  // namespace

Dialect find_dialect(std::string_view text, const TextOptions& options) {
  Dialect dialect{Lines(text, options.skipped_lines.value_or(0))};
  const std::optional<Line> above = pass_heading(dialect.rows);
  const Line first = *Lines(dialect.rows).next();
  const std::optional<char> delimiter =
      options.delimiter ? options.delimiter : evident_delimiter(first.text);
  if (delimiter) {
    dialect.delimiter = *delimiter;
  } else if (has(text, ',') && commas_delimit(dialect.rows, above, options)) {
    dialect.delimiter = ',';
  }
  if (!options.delimiter &&
      (dialect.delimiter == spaces || (dialect.delimiter == ',' && !options.decimal))) {
    check_thousands(dialect.rows, above, dialect.delimiter);
  }
  if (above) check_heading(*above, first, dialect.delimiter);
  dialect.decimal =
      options.decimal ? *options.decimal : find_decimal(dialect.rows, dialect.delimiter);
  return dialect;
}

void refuse_either_mark(const Line& line, std::string_view cell) {
  refuse(
      line.name() + ": the mark in " + excerpt(cell) +
      " may stand before decimals or between thousands. Give --decimal point or --decimal comma");
}

}  // namespace ringlet::cli
