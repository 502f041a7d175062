#include "wisdom.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "original.hpp"

namespace ringlet::fftw {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view own_heading = "fftw-ringlet ";

// Its text is a list in parentheses: a few words that name its maker, then a list for each entry.
struct Wisdom {
  std::string heading;
  std::set<std::string> entries;

  [[nodiscard]] std::string text() const {
    std::string all = "(" + heading + "\n";
    for (const std::string& entry : entries) all += "  (" + entry + ")\n";
    return all + ")\n";
  }
};

struct Store {
  std::mutex mutex;
  std::map<Precision, Wisdom> wisdom;
};

// Never destroyed, since programs save their wisdom as they end.
Store& store() {
  static auto* const only = new Store;
  return *only;
}

const char* label_of(Precision precision) {
  return precision == Precision::float64 ? "fftw_wisdom" : "fftwf_wisdom";
}

bool is_blank(int character) {
  return blanks.find(static_cast<char>(character)) != std::string_view::npos;
}

// Up to the next parenthesis, which it returns. EOF if there is none.
int read_words(ReadCharacter read, void* source, std::string& words) {
  for (bool after_blank = false;;) {
    const int next = read(source);
    if (next == '(' || next == ')') return next;
    if (is_blank(next)) {
      after_blank = !words.empty();
      continue;
    }
    if (next < '!' || next > '~') return EOF;
    if (std::exchange(after_blank, false)) words += ' ';
    words += static_cast<char>(next);
  }
}

std::optional<Wisdom> parse(Precision precision, ReadCharacter read, void* source) {
  Wisdom wisdom;
  std::string between;
  if (read_words(read, source, between) != '(') return {};
  int next = read_words(read, source, wisdom.heading);
  for (; next == '('; next = read_words(read, source, between)) {
    std::string entry;
    if (read_words(read, source, entry) != ')') return {};
    wisdom.entries.insert(entry);
  }
  if (next != ')' || !between.empty() || !wisdom.heading.starts_with("fftw-") ||
      wisdom.heading.find(label_of(precision)) == std::string::npos) {
    return {};
  }
  return wisdom;
}

int read_text(void* source) {
  const char*& text = *static_cast<const char**>(source);
  return *text == '\0' ? EOF : *text++;
}

int read_file(void* file) { return std::fgetc(static_cast<std::FILE*>(file)); }

std::optional<Wisdom> parse_path(Precision precision, const char* path) {
  std::FILE* file = path == nullptr ? nullptr : std::fopen(path, "r");
  if (file == nullptr) return {};
  std::optional<Wisdom> wisdom = parse(precision, read_file, file);
  std::fclose(file);
  return wisdom;
}

bool keep(Precision precision, std::optional<Wisdom> wisdom) {
  if (!wisdom) return false;
  if (wisdom->heading.starts_with(own_heading)) return true;
  const std::lock_guard lock(store().mutex);
  if (void* import = hidden_function(precision, "import_wisdom_from_string")) {
    return reinterpret_cast<int (*)(const char*)>(import)(wisdom->text().c_str()) != 0;
  }
  Wisdom& kept = store().wisdom[precision];
  // FFTW too refuses the wisdom of another build.
  if (!kept.entries.empty() && kept.heading != wisdom->heading) return false;
  wisdom->entries.merge(kept.entries);
  if (!wisdom->entries.empty()) kept = std::move(*wisdom);
  return true;
}

Wisdom all_wisdom(Precision precision) {
  const std::lock_guard lock(store().mutex);
  std::optional<Wisdom> wisdom = store().wisdom[precision];
  if (void* function = hidden_function(precision, "export_wisdom_to_string")) {
    char* text = reinterpret_cast<char* (*)()>(function)();
    const char* rest = text == nullptr ? "" : text;
    wisdom = parse(precision, read_text, &rest);
    std::free(text);
  }
  if (wisdom && !wisdom->heading.empty()) return *wisdom;
  return {std::string(own_heading) + label_of(precision)};
}

// Reading a pipe or a terminal would wait for ever.
bool holds_wisdom(Precision precision, const char* path) {
  struct stat facts {};
  return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && parse_path(precision, path);
}

}  // namespace

bool import_wisdom(Precision precision, ReadCharacter read, void* source) {
  return keep(precision, parse(precision, read, source));
}

bool import_wisdom_from_text(Precision precision, const char* text) {
  return text != nullptr && import_wisdom(precision, read_text, &text);
}

bool import_wisdom_from_file(Precision precision, std::FILE* file) {
  return file != nullptr && import_wisdom(precision, read_file, file);
}

bool import_wisdom_from_path(Precision precision, const char* path) {
  return keep(precision, parse_path(precision, path));
}

std::string exported_wisdom(Precision precision) { return all_wisdom(precision).text(); }

bool export_wisdom_to_path(Precision precision, const char* path) {
  if (path == nullptr) return false;
  const Wisdom wisdom = all_wisdom(precision);
  if (wisdom.entries.empty() && holds_wisdom(precision, path)) return true;
  std::FILE* file = std::fopen(path, "w");
  if (file == nullptr) return false;
  const bool written = std::fputs(wisdom.text().c_str(), file) >= 0;
  return std::fclose(file) == 0 && written;
}

void forget_wisdom(Precision precision) {
  const std::lock_guard lock(store().mutex);
  store().wisdom.erase(precision);
  tell_hidden(precision, "forget_wisdom");
}

}  // namespace ringlet::fftw
