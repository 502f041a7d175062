// Steps on every route that a transform may take, against the same steps done apart from it.
#include <cmath>

#include "conformance/random.hpp"
#include "conformance/reference.hpp"
#include "ringlet/fft.hpp"
#include "support/devices.hpp"
#include "support/plans.hpp"
#include "support/relative_error.hpp"

namespace ringlet {
namespace {

using conformance::Value;
using conformance::Values;
using step::Expr;
using testing::Complexes;
using testing::relative_error;
using testing::values_of;
using enum DType;
using enum Transform;

using Steps = testing::DeviceTest;
RINGLET_ON_EVERY_DEVICE(Steps);

constexpr double tolerance = 5e-7;

std::vector<float> random_floats(std::size_t count, std::uint64_t seed) {
  conformance::Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(2 * random.fraction() - 1);
  return values;
}

Values values_at(const std::vector<float>& memory, const Layout& layout, const Shape& shape) {
  Values values;
  for (const std::int64_t at : conformance::positions(layout, shape)) {
    values.push_back(is_complex(layout.dtype) ? Value(memory[2 * at], memory[2 * at + 1])
                                              : Value(memory[at]));
  }
  return values;
}

// What `weighing` does: a weight for each entry of the last axis, and a ramp along the first.
Values weighed(Values values, const Shape& shape, const std::vector<float>& weights) {
  const std::size_t slab = values.size() / shape.front();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t first_index = i / slab;
    values[i] = values[i] * Value(weights[i % shape.back()]) + Value(first_index / 1024.0L);
  }
  return values;
}

step::Function weighing(const Expr& weights) {
  return [=](const Expr& x) { return x * weights + step::index(0) / 1024; };
}

void expect_fused(TransformSpec spec, const Device& device) {
  const conformance::Geometry geometry = conformance::geometry_of(spec);
  const auto before = random_floats(spec.input.shape.back(), 1);
  const auto after = random_floats(geometry.output_shape.back(), 2);
  spec.load = weighing(step::array(before));
  spec.store = weighing(step::array("after", {float32, {std::ssize(after)}}));
  const Plan plan = plan_transform(spec, device);
  const auto input = random_floats(plan.arguments().front().bytes / sizeof(float), 3);
  const Layout layout = output_layout(spec);
  std::vector<float> output = spec.in_place ? input : std::vector<float>(layout.bytes() / 4);
  if (spec.in_place) {
    plan.run({output, after});
  } else {
    plan.run({input, output, after});
  }

  const Values read = values_at(input, spec.input, geometry.read_shape);
  const Values result =
      conformance::reference_transform(spec, weighed(read, geometry.read_shape, before));
  EXPECT_LT(
      relative_error(values_at(output, layout, layout.shape), weighed(result, layout.shape, after)),
      tolerance)
      << plan.explain();
}

TEST_P(Steps, JoinComplexTransforms) {
  expect_fused({.input = {complex64, {3, 5, 60}}, .axes = {2}}, device());
  expect_fused({.kind = ifft, .input = {complex64, {2, 1 << 16}}, .axes = {1}}, device());
  expect_fused({.input = {float32, {37, 6}}, .axes = {0}, .norm = Norm::ortho}, device());
}

TEST_P(Steps, JoinRealAndCosineTransforms) {
  expect_fused({.kind = rfft, .input = {float32, {12, 3, 20}}, .axes = {2, 0}}, device());
  expect_fused({.kind = irfft, .input = {complex64, {4, 17}}, .axes = {1}}, device());
  expect_fused({.kind = dct, .input = {float32, {8, 15}}}, device());
}

TEST_P(Steps, SkipThePaddingAndWhatIsCropped) {
  expect_fused({.input = {complex64, {10, 12}}, .lengths = {16, 8}}, device());
}

TEST_P(Steps, WorkInPlace) {
  expect_fused({.input = {complex64, {5, 32}}, .axes = {1}, .in_place = true}, device());
  expect_fused({.kind = rfft, .input = padded_real_layout(float32, {6, 16}), .in_place = true},
               device());
}

TEST_P(Steps, CountIndicesAsTheCallerDoesWhenTheBatchRunsBackward) {
  expect_fused({.input = {complex64, {4, 8, 3}},
                .output = Layout{complex64, {4, 8, 3}, {-24, 1, -8}, 88},
                .axes = {1}},
               device());
}

TEST_P(Steps, TurnPixelsIntoMagnitudes) {
  const Array<std::uint8_t> pixels({2, 4}, {200, 1, 255, 7, 0, 9, 9, 0});
  const Array<float> sizes = transform<float>(
      rfft, pixels, {.axes = {1}, .store = [](auto x) { return abs(x); }, .device = device()});
  EXPECT_EQ(sizes.shape(), (Shape{2, 3}));
  EXPECT_LT(relative_error(values_of(sizes),
                           {463, std::hypot(55.0, 6.0), 447, 18, std::hypot(9.0, 9.0), 0}),
            tolerance);
}

TEST_P(Steps, ChangeWhetherEitherSideIsComplex) {
  const Complexes input{{3, 4}, {0, 1}};
  const auto turned =
      transform<std::complex<float>>(dct, input,
                                     {.type = 1,
                                      .load = [](auto x) { return abs(x); },
                                      .store = [](auto x) { return x * std::complex(0.0, 2.0); },
                                      .device = device()});
  EXPECT_LT(relative_error(values_of(turned), {{0, 12}, {0, 8}}), tolerance);
}

TEST_P(Steps, OfOneCallFollowTheirNumbersAndArrays) {
  const std::vector<float> ones{1, 1};
  const auto sum = [&](const std::vector<double>& weights, double offset) {
    const auto load = [&](auto x) { return x * step::array(weights) + offset; };
    return transform<std::complex<float>>(rfft, ones, {.load = load, .device = device()})[0].real();
  };
  EXPECT_EQ(sum({1, 2}, 2), 7);
  EXPECT_EQ(sum({5, 2}, 2), 11);
  EXPECT_EQ(sum({5, 2}, 3), 13);
  EXPECT_EQ(sum({5}, 3), 16);
}

TEST_P(Steps, ReadNamedArraysFromBuffersInTheOrderOfTheirNames) {
  const Expr gain = step::array("gain", {uint16, {2, 1}, {-1, 1}, 1});
  const Expr bias = step::array("bias", {complex64, {}});
  const Plan plan = plan_transform({.input = {uint8, {2, 2}},
                                    .axes = {1},
                                    .load = [&](auto x) { return x * gain; },
                                    .store = [&](auto x) { return x + bias + gain; }},
                                   device());
  std::vector<std::string> names;
  std::vector<Buffer> buffers;
  for (const Argument& argument : plan.arguments()) {
    names.push_back(argument.name);
    buffers.push_back(device().allocate(argument.bytes));
  }
  ASSERT_EQ(names, (std::vector<std::string>{"input", "output", "bias", "gain"}));
  buffers[0].upload(std::vector<std::uint8_t>{1, 2, 5, 3});
  buffers[2].upload(Complexes{{0, 1}});
  buffers[3].upload(std::vector<std::uint16_t>{1000, 10});
  const BoundPlan bound = plan.bind(buffers, device().allocate(plan.scratch_bytes()));
  bound.run();
  Complexes output(4);
  buffers[1].download(output);
  EXPECT_EQ(output, (Complexes{{40, 1}, {0, 1}, {9000, 1}, {3000, 1}}));
}

TEST_P(Steps, AcceptAnEmptyBatch) {
  const Array<float> none({0, 4});
  const auto load = [&](auto x) { return x * step::array(none); };
  EXPECT_EQ(transform<float>(dct, none, {.axes = {1}, .load = load, .device = device()}).shape(),
            none.shape());
}

}  // namespace
}  // namespace ringlet
