// A bounded folder of files that many processes may use at once. Nothing here throws for the file
// system's sake: a file that cannot be read is absent, and one that cannot be written is not kept.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringlet::runtime {

struct CacheSettings {
  std::string path;  // Empty means no folder.
  std::int64_t max_bytes = std::int64_t{256} << 20;

  // From RINGLET_CACHE_DIR and RINGLET_CACHE_MIB, else the user's usual place for caches.
  static CacheSettings from_environment();
};

// The two endings of a file's name. Only such files are ever removed, those of tuning last.
inline constexpr std::string_view compiled_ending = ".compiled";
inline constexpr std::string_view tuning_ending = ".tuning";

class CacheFolder {
 public:
  explicit CacheFolder(const CacheSettings& settings);

  // Marks the file as used.
  [[nodiscard]] std::optional<std::string> read(const std::string& name) const;
  // Others see the old file or the new one, never a part. Says whether it was kept.
  bool write(const std::string& name, std::string_view bytes);
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  void make_room(std::int64_t bytes);

  std::string path_;  // Ends with a slash, or is empty.
  std::int64_t max_bytes_;
  std::mutex mutex_;
  std::int64_t room_ = 0;  // What may be written before the folder is measured again.
};

}  // namespace ringlet::runtime
