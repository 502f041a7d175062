// Makes every plan once in other processes. They fill the kernel cache many at a time, which
// threads cannot where a driver compiles under one lock, and they time the first plans.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "bench/benchmark.hpp"

namespace ringlet::bench {

// Points Ringlet at the cache that the settings name, or else at an empty one that goes with this.
class CacheFolder {
 public:
  explicit CacheFolder(const Settings& settings);
  CacheFolder(const CacheFolder&) = delete;
  CacheFolder& operator=(const CacheFolder&) = delete;
  ~CacheFolder();

 private:
  std::string temporary_;
};

class FirstPlans {
 public:
  // It forks, so this process must not have opened a device yet.
  explicit FirstPlans(const Settings& settings);
  FirstPlans(const FirstPlans&) = delete;
  FirstPlans& operator=(const FirstPlans&) = delete;
  ~FirstPlans();

  // Of the plan numbered `device * cases + case`. Nothing if it failed, or was for the CPU.
  [[nodiscard]] std::optional<double> seconds(std::size_t number) const;

 private:
  struct Shared;
  void work(const Settings& settings);

  Shared* shared_;
};

}  // namespace ringlet::bench
