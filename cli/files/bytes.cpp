#include "cli/files/bytes.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "ringlet/device.hpp"
#include "ringlet/error.hpp"

namespace ringlet::cli {
namespace {

constexpr double mebibyte = 1 << 20;

double allocated_bytes = 0;

// The start of one of the system's files, or nothing.
std::string system_file(const std::string& path) {
  std::array<char, 4096> text{};
  if (std::FILE* file = std::fopen(path.c_str(), "r")) {
    const std::size_t count = std::fread(text.data(), 1, text.size(), file);
    std::fclose(file);
    return {text.data(), count};
  }
  return {};
}

double number_after(const std::string& text, std::string_view label, double otherwise) {
  const std::size_t place = text.find(label);
  if (place == std::string::npos) return otherwise;
  const char* start = text.c_str() + place + label.size();
  char* end = nullptr;
  const double number = std::strtod(start, &end);
  return end == start ? otherwise : number;
}

double available_memory() {
  if (const char* given = std::getenv("RINGLET_MEMORY_MIB"); given != nullptr && *given != '\0') {
    char* end = nullptr;
    const long long count = std::strtoll(given, &end, 10);
    if (*end == '\0' && count >= 1) return std::min(mebibyte * static_cast<double>(count), 0x1p52);
    refuse("RINGLET_MEMORY_MIB is " + excerpt(given) + ". Use a whole number from 1 up");
  }
  const auto installed = static_cast<double>(Device("cpu").info().memory_bytes);
  const std::string report = system_file("/proc/meminfo");
  double limit = 1024 * (number_after(report, "MemAvailable:", installed / 1024) +
                         number_after(report, "SwapFree:", 0));
  // Less than the system has means a control group's limit, which may allow no swap.
  if (installed < 1024 * number_after(report, "MemTotal:", 0)) limit = std::min(limit, installed);
  limit = std::min(limit, static_cast<double>(PTRDIFF_MAX));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit set{};
    if (getrlimit(resource, &set) == 0) limit = std::min(limit, static_cast<double>(set.rlim_cur));
  }
  return limit;
}

std::string size_text(double bytes) {
  const bool large = bytes >= 1024 * mebibyte;
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), large ? "%.1f GiB" : "%.1f MiB",
                bytes / mebibyte / (large ? 1024 : 1));
  return text.data();
}

}  // namespace

// Memory that counts towards the limit.
class Block {
 public:
  explicit Block(std::size_t size) { resize(size); }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    allocated_bytes -= static_cast<double>(size_);
    std::free(start_);
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return {start_, size_}; }

  // Only the first size is filled with zeros.
  void resize(std::size_t size) {
    const double growth = static_cast<double>(size) - static_cast<double>(size_);
    require_memory(growth, "it");
    void* start = start_ == nullptr ? std::calloc(std::max<std::size_t>(size, 1), 1)
                                    : std::realloc(start_, size);
    if (start == nullptr) throw std::bad_alloc();
    allocated_bytes += growth;
    start_ = static_cast<std::byte*>(start);
    size_ = size;
  }

 private:
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

void require_memory(double bytes, std::string_view what) {
  static const double limit = available_memory();
  if (allocated_bytes + bytes <= limit) return;
  throw Error(ErrorCode::out_of_memory,
              std::string(what) + " needs " + size_text(allocated_bytes + bytes) +
                  " of memory, but " + size_text(limit) +
                  " is available. Work on a part at a time, or set RINGLET_MEMORY_MIB if there "
                  "is more");
}

SharedBytes allocate_bytes(std::size_t count) {
  const auto block = std::make_shared<Block>(count);
  return {block, block->bytes()};
}

GrowingBytes::GrowingBytes() : block_(std::make_shared<Block>(0)) {}

std::byte* GrowingBytes::room(std::size_t count) {
  if (count > block_->bytes().size() - size_) block_->resize(size_ + size_ / 4 + count);
  return block_->bytes().data() + size_;
}

SharedBytes GrowingBytes::contents() const { return {block_, block_->bytes().first(size_)}; }

std::uint64_t number_at(std::string_view bytes, std::uint64_t start, int count, bool big_endian) {
  bytes = bytes.substr(std::min<std::uint64_t>(start, bytes.size()), count);
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number = number << 8 | static_cast<unsigned char>(bytes[big_endian ? i : bytes.size() - 1 - i]);
  }
  return number;
}

void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

void refuse_damaged(const std::string& cause) { refuse(cause + ". Copy or save the file again"); }

void refuse_size(std::uint64_t promised, std::uint64_t held) {
  refuse_damaged(std::string(promised > held ? "it is truncated" : "it is too long") +
                 ": its header promises " + std::to_string(promised) + " bytes of data, and " +
                 std::to_string(held) + " follow");
}

void require_success(bool succeeded, const char* action, const std::string& name) {
  if (succeeded) return;
  const int cause = errno;
  const char* remedy = "";
  if (cause == ENOENT || cause == ENOTDIR || cause == EISDIR) remedy = ". Check the path";
  if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
    remedy = ". Make room, or write elsewhere";
  if (cause == EACCES || cause == EPERM || cause == EROFS) remedy = ". Check its permissions";
  refuse(action + (" " + name) + ": " + std::strerror(cause) + remedy);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace ringlet::cli
