// A seeded sample of what `ringlet selftest` runs.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <csignal>

#include "conformance/conforming.hpp"
#include "support/environment.hpp"

namespace ringlet::conformance {
namespace {

using Sample = ConformanceTest;
RINGLET_ON_EVERY_DEVICE(Sample);

TEST_P(Sample, KeepsEveryPromise) {
  const bool cpu = GetParam().backend == Backend::cpu;
  const std::int64_t count = (cpu ? 2000 : 80) / (testing::quick_run() ? 8 : 1);
  // The two software devices would otherwise repeat each other.
  const std::uint64_t seed = GetParam().profile.empty() ? 1 : 2;
  const std::int64_t max_points = GetParam().software ? 1 << 15 : default_max_points;
  for (const CaseId id : sample_cases(count, seed)) {
    SCOPED_TRACE(name_of(id));
    expect_conforms(make_case(id, seed, max_points));
  }
}

void misuse_vulkan() {
  void* loader = dlopen("libvulkan.so.1", RTLD_NOW);
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(dlsym(loader, "vkCreateInstance"));
  const VkApplicationInfo mislabelled{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &mislabelled};
  VkInstance instance = nullptr;
  create(&info, nullptr, &instance);
}

TEST(ValidationDeathTest, AnyMessageFromTheLayerStopsTheTests) {
  if (!testing::has_validation_layer() && !testing::under_ci())
    GTEST_SKIP() << "no validation layer";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(misuse_vulkan(), ::testing::KilledBySignal(SIGTRAP), "");
}

}  // namespace
}  // namespace ringlet::conformance
