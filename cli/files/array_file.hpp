// Reads arrays from files of any kind, told apart by content, and writes them.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/files/draft.hpp"
#include "cli/files/stored_array.hpp"
#include "cli/files/text.hpp"

namespace ringlet::cli {

// Words on the command line that do not go together.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A job's inputs. One of them may be "-", the standard input.
std::vector<StoredArray> read_arrays(const std::vector<std::string>& paths,
                                     const TextOptions& options);

// Refuses strings, dates and records.
void require_numbers(const StoredArray& array);

// Refuses a name that promises another kind of file.
void require_png_name(const std::string& path);

enum class FileFormat : std::uint8_t { npy, csv, tsv, png };

// A file to be written, which has passed every check that needs no contents.
class ArrayOutput {
 public:
  // With no `format`, the path's ending chooses. Only a job that `draws` may be asked for a PNG.
  ArrayOutput(std::string path, std::optional<FileFormat> format, bool draws = false);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] FileFormat format() const { return format_; }

  // Refuses an array that the format cannot hold.
  void check(NumberType type, const Shape& shape) const;
  // `array` is in C order.
  void write(const StoredArray& array, Draft& draft) const;
  void write(const Layout& layout, const SharedBytes& elements) const;

 private:
  std::string path_;
  FileFormat format_;
};

}  // namespace ringlet::cli
