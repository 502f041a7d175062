#include "ringlet/registration.hpp"

#include <array>

#include "cpu/harness.hpp"
#include "cpu/thread_memory.hpp"

namespace ringlet::cpu {
namespace {

using Registration = OnEachInstructionSet;
INSTANTIATE_TEST_SUITE_P(Cpu, Registration, ::testing::ValuesIn(Registration::all()),
                         Registration::name);

// Widths that end within a vector, within a tile and with one.
TEST_P(Registration, FindsAShiftWhateverTheThreadsMemoryHolds) {
  for (const std::int64_t width : {30, 45, 128, 600}) {
    const Layout picture{DType::float32, {70, width}};
    const std::vector<float> noise =
        random_input(spec_of(Transform::rfft, DType::float32, {80, width}, {1}));
    const HostSpan reference(&noise[2 * width + 3], picture.bytes());
    const HostSpan moved(noise.data(), picture.bytes());
    const Plan plan = plan_registration({picture, picture}, Device("cpu", {.threads = 1}));
    std::array<float, 4> first{};
    std::array<float, 4> second{};
    plan.run({reference, moved, first});
    fill_thread_memory(std::byte{0xff});
    plan.run({reference, moved, second});
    EXPECT_NEAR(first[0], 2, 0.02) << width;
    EXPECT_NEAR(first[1], 3, 0.02) << width;
    EXPECT_EQ(first, second) << width;
  }
}

}  // namespace
}  // namespace ringlet::cpu
