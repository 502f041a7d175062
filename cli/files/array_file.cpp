#include "cli/files/array_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <utility>

#include "cli/codecs/codecs.hpp"
#include "cli/files/npy.hpp"
#include "ringlet/error.hpp"

namespace ringlet::cli {
namespace {

// What people hand over by mistake.
struct Stranger {
  std::size_t place;
  std::string_view signature;
  const char* message;
};

constexpr const char* pickle = "it is pickled, and pickles are never loaded. Use numpy.save";
constexpr const char* other_picture = "it is a picture of another kind. Save it as PNG or TIFF";
constexpr const char* compressed = "it is compressed. Unpack it, or pipe it in and give - for it";
constexpr std::array<Stranger, 15> strangers{{
    {0, "PK\x03\x04",
     "it is a ZIP archive, such as .npz or .xlsx. Save one array with numpy.save, or one sheet as "
     "CSV"},
    {0, "\xD0\xCF\x11\xE0", "it is an Office document. Save one sheet as CSV"},
    {0, "\x89HDF", "it is HDF5. Save one of its arrays with numpy.save"},
    {0, "\x80\x02", pickle},
    {0, "\x80\x03", pickle},
    {0, "\x80\x04\x95", pickle},
    {0, "\x80\x05\x95", pickle},
    {0, "\x1F\x8B\x08", compressed},
    {0,
     "\xFD"
     "7zXZ",
     compressed},
    {0, "\x28\xB5\x2F\xFD", compressed},
    {0, "GIF8", other_picture},
    {0, "BM", other_picture},
    {8, "WEBP", other_picture},
    {4, "ftyp", "it is MP4, M4A, HEIC or AVIF. Save sound as WAV or FLAC, and a picture as PNG"},
    {0, "%PDF", "it is PDF. Save its table as CSV, or its picture as PNG"},
}};

bool is_standard_input(const std::string& path) { return path == "-" || path == "/dev/stdin"; }

SharedBytes read_stream(int descriptor, const std::string& name) {
  constexpr std::size_t step = 1 << 16;
  GrowingBytes contents;
  for (ssize_t count = 1; count != 0;) {
    count = read(descriptor, contents.room(step), step);
    require_success(count >= 0 || errno == EINTR, "cannot read", name);
    contents.keep(std::max<ssize_t>(count, 0));
  }
  return contents.contents();
}

// Maps the file, or reads it if it is a pipe.
SharedBytes read_file(const std::string& path, const std::string& name) {
  if (is_standard_input(path) && isatty(STDIN_FILENO) != 0) {
    constexpr std::string_view hint = "ringlet: type the numbers, then Ctrl-D\n";
    [[maybe_unused]] const ssize_t count = write(STDERR_FILENO, hint.data(), hint.size());
  }
  int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  require_success(descriptor >= 0, "cannot read", name);
  const std::unique_ptr<int, void (*)(int*)> closer(&descriptor, [](int* open) { close(*open); });
  struct stat status {};
  const bool whole = fstat(descriptor, &status) == 0 && lseek(descriptor, 0, SEEK_CUR) == 0;
  const auto size = static_cast<std::size_t>(status.st_size);
  void* start = whole ? mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
  if (start == MAP_FAILED) return read_stream(descriptor, name);
  return {std::shared_ptr<void>(start, [size](void* mapped) { munmap(mapped, size); }),
          {static_cast<std::byte*>(start), size}};
}

// Puts the file's name before the cause of any refusal.
template <class Read>
auto naming(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("cannot read")) throw;
    throw Error(error.code(), "cannot read " + name + ": " + error.what());
  }
}

StoredArray parse_binary(const SharedBytes& file) {
  const std::string_view bytes = as_text(file.bytes);
  if (bytes.empty()) refuse_damaged("it is empty");
  if (is_npy(bytes)) return parse_npy(file);
  for (const Stranger& stranger : strangers) {
    if (bytes.substr(std::min(stranger.place, bytes.size())).starts_with(stranger.signature)) {
      refuse(stranger.message);
    }
  }
  if (std::optional<StoredArray> array = open_picture_or_sound(file)) return *array;
  refuse(
      "it is not a .npy array, a table in text, a picture or sound. Save it with numpy.save, or as "
      "CSV, PNG, JPEG, TIFF, WAV, FLAC or Ogg");
}

std::string ending_of(const std::string& path) {
  std::string ending = path.substr(std::min(path.find_last_of("./"), path.size()));
  for (char& letter : ending)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

// Other programs would take a file with such a name for something that it is not.
bool misleads(const std::string& ending) {
  constexpr std::array endings{
      ".png",  ".jpg", ".jpeg", ".tif", ".tiff", ".bmp",  ".gif",  ".webp", ".avif", ".heic",
      ".pgm",  ".ppm", ".exr",  ".svg", ".pdf",  ".wav",  ".flac", ".ogg",  ".oga",  ".opus",
      ".mp3",  ".m4a", ".aac",  ".aif", ".aiff", ".caf",  ".au",   ".w64",  ".mp4",  ".xls",
      ".xlsx", ".ods", ".json", ".npz", ".h5",   ".hdf5", ".mat",  ".zip",  ".gz"};
  return std::ranges::count(endings, ending) > 0;
}

FileFormat format_for(const std::string& path, bool draws) {
  const std::string ending = ending_of(path);
  if (ending == ".csv") return FileFormat::csv;
  if (ending == ".tsv" || ending == ".txt") return FileFormat::tsv;
  if (ending == ".png" && draws) return FileFormat::png;
  if (misleads(ending)) {
    throw UsageError("this result cannot be written as " + ending +
                     ". End the name with .npy or .csv, or give --format");
  }
  return FileFormat::npy;
}

}  // namespace

std::vector<StoredArray> read_arrays(const std::vector<std::string>& paths,
                                     const TextOptions& options) {
  if (std::ranges::count_if(paths, is_standard_input) > 1) {
    throw UsageError("only one input can be the standard input. Give a file for the other");
  }
  std::vector<StoredArray> arrays;
  bool any_text = false;
  for (const std::string& path : paths) {
    const std::string name = path == "-" ? "the standard input" : "'" + path + "'";
    StoredArray& array = arrays.emplace_back(naming(name, [&] {
      const SharedBytes file = read_file(path, name);
      const std::string_view bytes = as_text(file.bytes);
      const bool text = is_text(bytes);
      any_text = any_text || text;
      StoredArray parsed = text ? parse_table(bytes, options) : parse_binary(file);
      require_memory(parsed.decoding_bytes, "decoding it");
      return parsed;
    }));
    array.name = name;
    array.decode = [name, decode = std::move(array.decode)] { return naming(name, decode); };
  }
  if (!any_text && (options.delimiter || options.decimal || options.skipped_lines)) {
    throw UsageError(std::string(options.delimiter ? "--delimiter"
                                 : options.decimal ? "--decimal"
                                                   : "--skip-lines") +
                     " applies to tables in text, and no input is one. Leave it out");
  }
  return arrays;
}

void require_png_name(const std::string& path) {
  const std::string ending = ending_of(path);
  if (ending == ".png" || !misleads(ending)) return;
  throw UsageError("a picture cannot be written as " + ending + ". End the name with .png");
}

void require_numbers(const StoredArray& array) {
  if (array.type.kind != NumberKind::other) return;
  const std::string_view type = array.npy_type;
  refuse(array.name + (type.starts_with('[')
                           ? " holds records with named fields. Save one numeric field alone"
                           : " has the type " + excerpt(type.substr(1, type.size() - 2)) +
                                 ", which is not a number here. Convert it with astype"));
}

ArrayOutput::ArrayOutput(std::string path, std::optional<FileFormat> format, bool draws)
    : path_(std::move(path)), format_(format ? *format : format_for(path_, draws)) {
  const bool binary = format_ == FileFormat::npy || format_ == FileFormat::png;
  if (binary && is_standard_output(path_) && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("a terminal cannot show a binary file. Redirect it, or give --format csv");
  }
  check_writable(path_);
}

void ArrayOutput::check(NumberType type, const Shape& shape) const {
  if (format_ != FileFormat::csv && format_ != FileFormat::tsv) return;
  if (type.kind == NumberKind::other) refuse("a table holds only numbers. Write a .npy file");
  if (shape.size() <= 2) return;
  refuse("the result has " + std::to_string(shape.size()) +
         " axes, and a table has two at most. Write a .npy file");
}

void ArrayOutput::write(const StoredArray& array, Draft& draft) const {
  if (format_ == FileFormat::npy) {
    draft.write(npy_header(array));
    draft.write(as_text(array.decode().bytes));
  } else {
    write_table(array, format_ == FileFormat::csv ? ',' : '\t',
                [&](std::string_view text) { draft.write(text); });
  }
}

void ArrayOutput::write(const Layout& layout, const SharedBytes& elements) const {
  StoredArray array{number_type_for(layout.dtype), layout.shape};
  array.hold(elements);
  Draft draft(path_);
  write(array, draft);
  Draft::commit({&draft});
}

}  // namespace ringlet::cli
