#include "cli/files/text.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include "cli/files/text_dialect.hpp"

namespace ringlet::cli {
namespace {

struct WideEncoding {
  std::string_view mark;
  bool big_endian;
};

// UTF-32 and UTF-16. The byte-order mark is as long as a unit.
constexpr std::array<WideEncoding, 4> wide_encodings{{{{"\xFF\xFE\0\0", 4}, false},
                                                      {{"\0\0\xFE\xFF", 4}, true},
                                                      {"\xFF\xFE", false},
                                                      {"\xFE\xFF", true}}};

// UTF-8, for all the letters that a number can hold. Nothing if `file` needs no decoding.
std::optional<std::string> narrowed(std::string_view file) {
  for (const WideEncoding& encoding : wide_encodings) {
    if (!file.starts_with(encoding.mark)) continue;
    require_memory(1.5 * static_cast<double>(file.size()), "it");
    const int unit = static_cast<int>(encoding.mark.size());
    std::string text;
    for (std::size_t at = 0; at < file.size(); at += unit) {
      const std::uint64_t code = number_at(file, at, unit, encoding.big_endian);
      if (code < 0x80 || code > 0xFFFF) {
        text += code < 0x80 ? static_cast<char>(code) : '?';
        continue;
      }
      if (code >= 0x800) text += static_cast<char>(0xE0 | code >> 12);
      text += static_cast<char>((code >= 0x800 ? 0x80 : 0xC0) | (code >> 6 & 0x3F));
      text += static_cast<char>(0x80 | (code & 0x3F));
    }
    return text;
  }
  return std::nullopt;
}

// Keeps numbers in the narrowest type that suits all so far.
class Values {
 public:
  void add(const Number& number) {
    negative_ = negative_ || number.real < 0;
    if (number.kind != kind_) widen_for(number.kind);
    if (kind_ == NumberKind::natural && negative_) widen_for(NumberKind::real);
    const bool whole = kind_ == NumberKind::integer || kind_ == NumberKind::natural;
    append(words_, whole ? number.whole : std::bit_cast<std::uint64_t>(number.real));
    if (kind_ == NumberKind::complex)
      append(words_, std::bit_cast<std::uint64_t>(number.imaginary));
  }

  [[nodiscard]] StoredArray array(const Shape& shape) const {
    StoredArray array{{kind_, kind_ == NumberKind::complex ? 16U : 8U}, shape};
    array.hold(words_.contents());
    return array;
  }

 private:
  static void append(GrowingBytes& words, std::uint64_t word) {
    std::memcpy(words.room(sizeof word), &word, sizeof word);
    words.keep(sizeof word);
  }

  void widen_for(NumberKind kind) {
    if (kind == NumberKind::integer || kind_ == NumberKind::complex) return;
    if (kind == NumberKind::natural) {
      if (kind_ != NumberKind::integer) return;
      kind = negative_ ? NumberKind::real : kind;
    }
    GrowingBytes wider;
    const std::span<const std::byte> old = words_.contents().bytes;
    for (std::size_t at = 0; at < old.size(); at += sizeof(double)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &old[at], sizeof word);
      if (kind_ != NumberKind::real && kind != NumberKind::natural) {
        word = std::bit_cast<std::uint64_t>(
            kind_ == NumberKind::natural ? static_cast<double>(word)
                                         : static_cast<double>(static_cast<std::int64_t>(word)));
      }
      append(wider, word);
      if (kind == NumberKind::complex) append(wider, 0);
    }
    words_ = wider;
    kind_ = kind;
  }

  NumberKind kind_ = NumberKind::integer;
  bool negative_ = false;
  GrowingBytes words_;
};

class TableReader {
 public:
  TableReader(std::string_view text, const TextOptions& options)
      : dialect_(find_dialect(text, options)), groups_are_sure_(options.decimal.has_value()) {}

  StoredArray read() {
    std::int64_t rows = 0;
    for (; const auto line = dialect_.rows.next(); ++rows) {
      if (rows == 0) take_pattern(*line);
      check_passed_lines();
      read_row(*line);
    }
    check_passed_lines();
    if (doubt_ && !groups_are_sure_) refuse_either_mark(*doubt_, doubt_->text);
    return values_.array(rows == 1 || columns_ == 1 ? Shape{rows * columns_}
                                                    : Shape{rows, columns_});
  }

 private:
  // A column may be empty, if it is so in every row.
  void take_pattern(const Line& line) {
    first_ = line;
    for (Cells cells(line.text, dialect_.delimiter); const auto cell = cells.next();) {
      filled_.push_back(!cell->empty());
      columns_ += cell->empty() ? 0 : 1;
    }
  }

  [[noreturn]] void refuse_empty_cell(const Line& line, std::size_t column) const {
    refuse(line.name() + " has nothing in column " + std::to_string(column + 1) +
           ". Fill it in, with nan for a missing value" +
           (line.number == first_.number
                ? ", or leave out a header with --skip-lines " + std::to_string(line.number)
                : ""));
  }

  void check_passed_lines() const {
    const std::optional<Line>& empty = dialect_.rows.lone_empty_cell();
    if (empty && columns_ == 1) refuse_empty_cell(*empty, 0);
  }

  void read_row(const Line& line) {
    std::size_t column = 0;
    std::int64_t count = 0;
    for (Cells cells(line.text, dialect_.delimiter); const auto cell = cells.next(); ++column) {
      if (!cell->empty()) {
        values_.add(number_in(line, *cell));
        ++count;
      }
      if (column < filled_.size() && filled_[column] == cell->empty()) {
        refuse_empty_cell(cell->empty() ? line : first_, column);
      }
    }
    if (count == columns_) return;
    refuse(line.name() + " has " + std::to_string(count) + (count == 1 ? " number" : " numbers") +
           ", but " + first_.name() + " has " + std::to_string(columns_) +
           ". Make the rows equally long, with nan for a missing value");
  }

  Number number_in(const Line& line, std::string_view cell) {
    const std::optional<Number> number = parse_number(cell, dialect_.decimal);
    if (number && !number->grouped) return *number;
    const bool other_way = parse_number(cell, other_mark(dialect_.decimal)).has_value();
    if (!number) {
      refuse(line.name() + ": " + excerpt(cell) +
             (other_way ? " has another decimal mark than the table. Use one throughout"
                        : " is not a number. Correct it, write nan for a missing value, or start "
                          "the line with # to leave it out"));
    }
    // Beside 1.5, only a cell such as 1,234.5 shows that 1,234 is no slip of the hand.
    if (other_way && !doubt_) doubt_ = Line{line.number, cell};
    groups_are_sure_ = groups_are_sure_ || !other_way;
    return *number;
  }

  Dialect dialect_;
  Values values_;
  Line first_;
  std::vector<bool> filled_;
  std::int64_t columns_ = 0;
  std::optional<Line> doubt_;  // Its text is the cell.
  bool groups_are_sure_;
};

// The fewest digits that give the same number back. A real keeps its point, and so its type.
template <class Value>
void append_number(std::string& text, const std::byte* place) {
  Value value;
  std::memcpy(&value, place, sizeof value);
  std::array<char, 64> digits{};
  const std::string_view number(
      digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
  text += number == "-nan" ? "nan" : number;
  if (std::is_floating_point_v<Value> && number.find_first_of(".en") == std::string_view::npos) {
    text += ".0";
  }
}

}  // namespace

bool is_text(std::string_view file) {
  for (const char* signature : {"\x93NUMPY", "\x89PNG", "%PDF"}) {
    if (file.starts_with(signature)) return false;
  }
  const std::string_view start = file.substr(0, 4096);
  return !file.empty() &&
         std::ranges::none_of(
             narrowed(start).value_or(std::string(start)), [](unsigned char letter) {
               return letter < ' ' && (letter < '\t' || letter > '\r') && letter != '\x1A';
             });
}

StoredArray parse_table(std::string_view file, const TextOptions& options) {
  const std::optional<std::string> decoded = narrowed(file);
  return TableReader(decoded ? *decoded : file, options).read();
}

void write_table(const StoredArray& array, char delimiter,
                 const std::function<void(std::string_view)>& write) {
  constexpr std::size_t piece_bytes = 1 << 16;
  const bool half = dtype_for(array.type) == DType::float16;
  const SharedBytes elements = half ? load_as(array, DType::float32) : load_native(array);
  const NumberType type = half ? number_type_for(DType::float32) : array.type;
  void (*append)(std::string&, const std::byte*) = nullptr;
  visit_number_type(type.part(), [&]<class Value>(Value) { append = append_number<Value>; });

  const std::size_t columns = array.shape.size() == 2 ? array.shape[1] : 1;
  std::string text;
  for (std::size_t i = 0; i < elements.bytes.size() / type.bytes; ++i) {
    const std::byte* element = &elements.bytes[i * type.bytes];
    append(text, element);
    if (type.kind == NumberKind::complex) {
      const std::size_t sign = text.size();
      append(text, element + type.bytes / 2);
      if (text[sign] != '-') text.insert(sign, 1, '+');
      text += 'j';
    }
    text += (i + 1) % columns == 0 ? '\n' : delimiter;
    if (text.size() < piece_bytes) continue;
    write(text);
    text.clear();
  }
  write(text);
}

}  // namespace ringlet::cli
