// Tests with a cache of their own. A newly opened device stands for a new process.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "ringlet/ringlet.hpp"
#include "support/devices.hpp"
#include "support/plans.hpp"
#include "support/temporary_folder.hpp"

namespace ringlet::testing {

inline std::vector<std::filesystem::path> files_in(const std::string& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, absent)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

inline std::string contents_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void overwrite(const std::filesystem::path& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

inline TransformSpec rows_of(std::int64_t rows, std::int64_t length) {
  return {.input = {DType::complex64, {rows, length}}, .axes = {1}};
}

// The plan's result on seeded input, which must agree with the CPU's.
inline Complexes checked_result(const TransformSpec& spec, const Plan& plan) {
  const Complexes input = random_complexes(static_cast<std::size_t>(spec.input.size()), 1);
  Complexes output(input.size());
  plan.run({input, output});
  EXPECT_TRUE(agrees_with_cpu(spec, input, output));
  return output;
}

inline std::vector<TestDevice> unnarrowed_gpus() {
  std::vector<TestDevice> devices = gpu_test_devices();
  std::erase_if(devices, [](const TestDevice& device) { return !device.profile.empty(); });
  return devices;
}

class CacheTest : public DeviceTest {
 protected:
  void TearDown() override { setenv("RINGLET_CACHE_DIR", "off", 1); }

  [[nodiscard]] static Device open_with(const std::string& cache,
                                        const DeviceOptions& options = {}) {
    setenv("RINGLET_CACHE_DIR", cache.c_str(), 1);
    return open(options);
  }
  [[nodiscard]] Device reopened() const { return open_with(folder_.path()); }

  TemporaryFolder folder_;
};

}  // namespace ringlet::testing
