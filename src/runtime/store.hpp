// What one device remembers from process to process: values by key, each in a sealed file.
// docs/tuning.md gives the formats.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/cache_folder.hpp"

namespace ringlet::runtime {

// Of the sources that decide what a GPU runs. cmake/source_hash.cmake defines it.
const char* source_hash();

// Finds accidents, not forgeries.
std::uint64_t checksum(std::string_view bytes);

enum class Shelf : std::uint8_t {
  compiled,  // For one build of Ringlet, one device and one driver.
  tuning,    // For one kind of device. It outlives builds and drivers.
};

// A value, and the memory that it lies in. With no memory, there is no value.
struct Stored {
  std::shared_ptr<const std::string> memory;
  std::string_view value;
};

// Safe on many threads at once.
class Store {
 public:
  // `device` names its kind, and `compiler` all else that compiled code depends on, but Ringlet.
  Store(const CacheSettings& settings, std::string_view device, std::string_view compiler);

  [[nodiscard]] Stored find(Shelf shelf, std::string_view key) const;
  // Says whether it reached the disk. If not, it stays in memory while there is room.
  bool put(Shelf shelf, std::string_view key, std::string_view value);

  // This device's entries.
  [[nodiscard]] std::string exported() const;
  // Gives the number that were for this device. Refuses damaged bytes, and then takes none.
  std::size_t import(std::string_view bytes);

 private:
  [[nodiscard]] std::string name_of(Shelf shelf, std::string_view key) const;
  [[nodiscard]] std::shared_ptr<const std::string> file_named(const std::string& name) const;
  bool keep(const std::string& name, std::string file, bool at_any_cost);

  CacheFolder folder_;
  std::array<std::string, 2> scopes_;  // What each shelf's entries belong to.
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const std::string>> unwritten_;
  std::size_t unwritten_bytes_ = 0;
};

}  // namespace ringlet::runtime
