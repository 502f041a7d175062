// Only a real GPU runs workgroups at once, and has caches that may hold stale lines.
#include <cmath>
#include <random>

#include "ringlet/ringlet.hpp"
#include "support/devices.hpp"

namespace ringlet::testing {
namespace {

using Floats = std::vector<float>;

std::vector<TestDevice> real_gpus() {
  std::vector<TestDevice> devices = gpu_test_devices();
  std::erase_if(devices, [](const TestDevice& device) { return device.software; });
  return devices;
}

Floats random_floats(std::size_t bytes) {
  std::minstd_rand engine(bytes);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Floats values(bytes / sizeof(float));
  for (float& value : values) value = uniform(engine);
  return values;
}

double difference(const Floats& actual, const Floats& expected) {
  double error = 0;
  double signal = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(double{actual[i]} - expected[i], 2);
    signal += std::pow(double{expected[i]}, 2);
  }
  return std::sqrt(error / signal);
}

class JointsOnDevice : public DeviceTest {
 protected:
  // The batch is beyond any cache. `factor` is that of the accuracy promise, which the CPU has too.
  template <class Spec, class Planner>
  void expect_as_on_cpu(const Spec& spec, const Planner& planner, double factor) const {
    SCOPED_TRACE(::testing::PrintToString(spec.input.shape));
    const Plan plan = planner(spec, device());
    std::vector<Floats> arrays;
    std::vector<Buffer> buffers;
    for (const Argument& argument : plan.arguments()) {
      arrays.push_back(random_floats(argument.bytes));
      buffers.push_back(device().allocate(argument.bytes));
    }
    const Buffer scratch = device().allocate(plan.scratch_bytes());
    scratch.upload(std::vector<std::uint8_t>(plan.scratch_bytes(), 0xff));
    const BoundPlan bound = plan.bind(buffers, scratch);
    std::vector<Floats> results(3, Floats(arrays.back().size()));
    for (Floats& result : results) {
      for (std::size_t i = 0; i < arrays.size(); ++i) buffers[i].upload(arrays[i]);
      bound.run();
      buffers.back().download(result);
      EXPECT_TRUE(result == results.front());
    }
    planner(spec, "cpu").run(std::vector<HostSpan>(arrays.begin(), arrays.end()));
    const double points =
        static_cast<double>(spec.input.size()) / static_cast<double>(spec.input.shape.front());
    EXPECT_LE(difference(results.front(), arrays.back()),
              2 * factor * 0x1p-23 * std::sqrt(std::log2(points)));
  }

  void expect_transform(Transform kind, const Shape& shape, bool in_place = false,
                        double factor = 0.6) const {
    const bool real = kind == Transform::rfft || kind == Transform::dct;
    TransformSpec spec{.kind = kind,
                       .input = {real ? DType::float32 : DType::complex64, shape},
                       .in_place = in_place};
    for (int axis = 1; axis < std::ssize(shape); ++axis) spec.axes.push_back(axis);
    expect_as_on_cpu(
        spec, [](const TransformSpec& job, const Device& on) { return plan_transform(job, on); },
        factor);
  }
};
RINGLET_ON_DEVICES(JointsOnDevice, real_gpus());

TEST_P(JointsOnDevice, SmallSlabs) {
  expect_transform(Transform::fft, {129, 256, 256});
  expect_transform(Transform::ifft, {257, 32768}, true);
  expect_transform(Transform::fft, {3, 200, 300});
}

TEST_P(JointsOnDevice, LargeSlabs) {
  expect_transform(Transform::fft, {160, 48000});
  expect_transform(Transform::fft, {33, 1 << 18}, true);
  expect_transform(Transform::fft, {1, 1 << 24});
}

TEST_P(JointsOnDevice, RealsAndPrimes) {
  expect_transform(Transform::rfft, {1, 256, 256, 256});
  expect_transform(Transform::irfft, {60, 512, 257});
  expect_transform(Transform::dct, {16, 1024, 1024}, false, 2.4);
  expect_transform(Transform::fft, {64, 65537}, false, 1.2);
}

TEST_P(JointsOnDevice, Convolution) {
  for (const Shape& shape : {Shape{256, 1, 65536}, Shape{16, 1024, 1024}}) {
    const ConvolutionSpec spec{.input = {DType::float32, shape},
                               .kernel = Layout{DType::float32, {1, shape[1], shape[2]}},
                               .mode = ConvolutionMode::circular,
                               .axes = {1, 2}};
    expect_as_on_cpu(
        spec,
        [](const ConvolutionSpec& job, const Device& on) { return plan_convolution(job, on); },
        2.4);
  }
}

TEST_P(JointsOnDevice, CountersNeedNoScratchFromTheCaller) {
  const TransformSpec spec{.input = {DType::complex64, {32, 512, 512}}, .axes = {1, 2}};
  const Plan plan = plan_transform(spec, device());
  const Floats input = random_floats(spec.input.bytes());
  Floats expected(input.size());
  plan.run({input, expected});
  const std::vector<Buffer> buffers{device().allocate(spec.input.bytes()),
                                    device().allocate(spec.input.bytes())};
  buffers.front().upload(input);
  const BoundPlan bound = plan.bind(buffers);
  bound.run();
  Floats actual(input.size());
  buffers.back().download(actual);
  EXPECT_LE(difference(actual, expected), 0x1p-21);
}

}  // namespace
}  // namespace ringlet::testing
