// Specifications becoming problems, with no device involved.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <set>

#include "api/overlap.hpp"
#include "api/registration_problem.hpp"
#include "api/transform_problem.hpp"
#include "support/plans.hpp"

namespace ringlet {
namespace {

using enum DType;
using enum Transform;
using testing::refuses;

void expect_refused(const TransformSpec& spec, std::initializer_list<const char*> words) {
  EXPECT_TRUE(refuses(words, [&] { detail::check_transform(spec); })) << *words.begin();
}

TransformProblem problem_of(const TransformSpec& spec) {
  const auto problems = detail::check_transform(spec).problems;
  EXPECT_EQ(problems.size(), 1U);
  return problems.at(0);
}

std::vector<Shape> numbers_of(const std::vector<Axis>& axes) {
  std::vector<Shape> numbers;
  numbers.reserve(axes.size());
  for (const Axis& axis : axes) {
    numbers.push_back({axis.length, axis.input_length, axis.input_stride, axis.output_stride});
  }
  return numbers;
}

TEST(Layouts, KnowTheirSizes) {
  EXPECT_EQ((Layout{complex64, {3, 4}}.bytes()), 96U);
  EXPECT_EQ((Layout{complex64, {3, 4}, {}, 0, true}.bytes()), 48U);
  EXPECT_EQ((Layout{float32, {3, 4}, {-10, 2}, 20}.bytes()), 27U * 4);
  EXPECT_EQ((Layout{uint8, {3, 0}}.bytes()), 0U);
  EXPECT_EQ(padded_real_layout(float32, {2, 3, 7}).strides, (Strides{24, 8, 1}));
}

TEST(Layouts, ThatAreMalformedOrOverflowAreRefused) {
  constexpr std::int64_t most = std::numeric_limits<std::int64_t>::max();
  expect_refused({.input = {complex64, {4, -1}}}, {"input", "negative"});
  expect_refused({.input = {complex64, {4, 4}, {1}}}, {"input", "one stride for each axis"});
  expect_refused({.input = {complex64, {4}, {-1}, 2}}, {"input", "at least 3"});
  expect_refused({.input = {float32, {4}, {}, 0, true}}, {"input", "split"});
  expect_refused({.input = {complex64, {1LL << 32, 1LL << 32}}}, {"input", "too large"});
  expect_refused({.input = {complex64, {4}, {most}}}, {"input", "too large"});
  expect_refused({.input = {complex64, {4}, {-most - 1}}}, {"input", "too large"});
  expect_refused({.input = {complex64, {4}, {}, most}}, {"input", "offset"});
  expect_refused({.input = {complex64, {4}}, .lengths = {most}}, {"output", "too large"});
  expect_refused({.input = {static_cast<DType>(77), {4}}}, {"dtype 77"});
}

TEST(Arrays, CheckSizesAndIndices) {
  const Array<float> array({2, 3}, {0, 1, 2, 3, 4, 5});
  EXPECT_EQ(array(1, 2), 5);
  EXPECT_TRUE(refuses({"(2, 0)", "(2, 3)"}, [&] { array(2, 0); }));
  EXPECT_TRUE(refuses({"(1)", "(2, 3)"}, [&] { array(1); }));
  EXPECT_TRUE(refuses({"needs 6"}, [] { return Array<float>({2, 3}, {1, 2}); }));
}

TEST(NextFastLength, IsSevenSmoothAndEvenIfReal) {
  EXPECT_EQ(next_fast_length(1), 1);
  EXPECT_EQ(next_fast_length(1009), 1024);
  EXPECT_EQ(next_fast_length(121), 125);
  EXPECT_EQ(next_fast_length(121, true), 126);
  EXPECT_TRUE(refuses({"got 0"}, [] { next_fast_length(0); }));
}

TEST(TransformSpecs, WithBadAxesOrLengthsAreRefused) {
  const Layout input{complex64, {4, 6}};
  expect_refused({.input = {complex64, {}}}, {"no axes"});
  expect_refused({.input = input, .axes = {2}}, {"axis 2", "-2 to 1"});
  expect_refused({.input = input, .axes = {1, -1}}, {"axis 1 twice"});
  expect_refused({.input = input, .axes = {0}, .lengths = {4, 4}}, {"2 lengths for 1 axes"});
  expect_refused({.input = input, .lengths = {1, 2, 3}}, {"too many"});
  expect_refused({.input = input, .lengths = {0}}, {"at least 1"});
  expect_refused({.input = {complex64, {3, 0}}}, {"length 0 along axis 1"});
  expect_refused({.kind = irfft, .input = {complex64, {1}}}, {"Give the length"});
  expect_refused({.kind = idct, .input = {float32, {1}}, .type = 1}, {"at least 2 points"});
}

TEST(TransformSpecs, WithBadTypesOrOptionsAreRefused) {
  const Layout real{float32, {8}};
  expect_refused({.kind = rfft, .input = {complex64, {8}}}, {"real input", "Use fft"});
  expect_refused({.kind = irfft, .input = real}, {"complex input"});
  expect_refused({.input = {float32, {8}}, .output = Layout{uint8, {8}}}, {"output is uint8"});
  expect_refused({.input = real, .output = real}, {"output is float32", "complex64"});
  expect_refused({.kind = rfft, .input = real, .output = Layout{complex64, {8}}}, {"(8)", "(5)"});
  expect_refused({.input = real, .type = 2}, {"type applies"});
  expect_refused({.input = real, .orthogonalize = false}, {"orthogonalize applies"});
  expect_refused({.kind = dst, .input = real, .type = 5}, {"type is 5"});
  expect_refused({.input = real, .norm = static_cast<Norm>(9)}, {"norm 9"});
}

TEST(TransformSpecs, WhoseOutputsShareAPlaceAreRefused) {
  const Layout input{complex64, {3, 2}};
  expect_refused({.input = input, .output = Layout{complex64, {3, 2}, {1, 0}}}, {"overlap"});
  expect_refused({.input = input, .output = Layout{complex64, {3, 2}, {1, 2}}}, {"overlap"});
  // Interwoven, but all different: 0, 3, 2, 5, 4, 7.
  EXPECT_NO_THROW(problem_of({.input = input, .output = Layout{complex64, {3, 2}, {2, 3}}}));
}

TEST(TransformSpecs, InPlaceNeedMatchingSides) {
  const auto in_place = [](Transform kind, const Layout& input, std::optional<Layout> output = {}) {
    return TransformSpec{
        .kind = kind, .input = input, .output = std::move(output), .in_place = true};
  };
  expect_refused(in_place(fft, {float32, {8}}), {"in_place", "float32", "complex64"});
  expect_refused(in_place(rfft, {float32, {4, 8}}), {"in_place", "padded_real_layout"});
  expect_refused(in_place(rfft, {float32, {4, 7}}), {"in_place", "padded_real_layout"});
  expect_refused(in_place(rfft, {float32, {8}, {2}}), {"stride of 1"});
  expect_refused(in_place(rfft, {float32, {8}, {}, 1}), {"offset 1"});
  expect_refused(in_place(irfft, {complex64, {5}, {}, 0, true}), {"split"});
  expect_refused(in_place(fft, {complex64, {4, 4}}, Layout{complex64, {4, 4}, {1, 4}}),
                 {"strides"});
  expect_refused({.input = {complex64, {4, 4}}, .lengths = {8}, .in_place = true}, {"Leave room"});

  const TransformSpec padded = in_place(rfft, padded_real_layout(float32, {4, 7}));
  EXPECT_EQ(output_layout(padded), (Layout{complex64, {4, 4}, {4, 1}}));
  const auto arguments = detail::check_transform(padded).arguments;
  ASSERT_EQ(arguments.size(), 1U);
  EXPECT_EQ(arguments[0].name, "data");
  EXPECT_EQ(arguments[0].bytes, 4U * 4 * 8);
}

TEST(TransformProblems, CropAndPad) {
  const auto problem = problem_of({.kind = irfft, .input = {complex64, {3, 9}}, .lengths = {5, 7}});
  EXPECT_EQ(numbers_of(problem.axes), (std::vector<Shape>{{5, 3, 9, 7}, {7, 4, 1, 1}}));
  EXPECT_DOUBLE_EQ(problem.scale, 1.0 / 35);
}

TEST(TransformProblems, MergeOrderAndReverseTheBatch) {
  EXPECT_EQ(numbers_of(problem_of({.input = {complex64, {2, 1, 3, 8, 5}}, .axes = {3}}).batch),
            (std::vector<Shape>{{6, 6, 40, 40}, {5, 5, 1, 1}}));
  const auto reversed = problem_of({.input = {complex64, {3, 8}},
                                    .output = Layout{complex64, {3, 8}, {-8, 1}, 16},
                                    .axes = {1}});
  EXPECT_EQ(numbers_of(reversed.batch), (std::vector<Shape>{{3, 3, -8, 8}}));
  EXPECT_EQ(reversed.input.offset, 16);
  EXPECT_EQ(reversed.output.offset, 0);
}

TEST(TransformProblems, TreatComplexCosinesAsRealParts) {
  const auto both = problem_of({.kind = idct, .input = {complex64, {8}}});
  EXPECT_EQ(both.type, 3);
  EXPECT_EQ(numbers_of(both.batch), (std::vector<Shape>{{2, 2, 1, 1}}));

  const auto split = detail::check_transform({.kind = dct, .input = {complex64, {8}, {}, 0, true}});
  ASSERT_EQ(split.problems.size(), 2U);
  EXPECT_EQ(split.arguments.at(split.problems[1].input.argument).name, "input.imag");
  EXPECT_EQ(split.arguments.at(split.problems[1].output.argument).name, "output.imag");
}

TEST(RegistrationSpecs, AreChecked) {
  const auto check = [](const Layout& reference, const Layout& moved, bool batch) {
    return detail::check_registration({reference, moved, batch});
  };
  const Layout image{uint8, {8, 9}};
  const Layout stack{uint8, {3, 8, 9}};
  const Layout stacks{uint8, {2, 3, 8, 9}};
  const Layout line{uint8, {9}};
  EXPECT_TRUE(refuses({"(8, 9)", "(9, 8)"}, [&] { check(image, {uint8, {9, 8}}, false); }));
  EXPECT_TRUE(refuses({"moved", "batch"}, [&] { check(stacks, stacks, false); }));
  EXPECT_TRUE(refuses({"an axis for the pairs"}, [&] { check(line, line, true); }));
  EXPECT_TRUE(refuses({"each pair"}, [&] { check({uint8, {2, 8, 9}}, stack, true); }));
  EXPECT_TRUE(refuses({"reference is complex64"}, [&] {
    check({complex64, {8, 9}}, image, false);
  }));
  EXPECT_TRUE(refuses({"one pixel"}, [&] { check({uint8, {0, 9}}, {uint8, {0, 9}}, false); }));
  EXPECT_EQ(check({uint8, {1, 8, 9}}, stack, true).problems.at(0).reference.batch_strides[0], 0);
  EXPECT_EQ(check(stack, stack, true).problems.at(0).reference.batch_strides[0], 72);
  EXPECT_TRUE(check(image, {uint8, {0, 8, 9}}, true).problems.empty());
}

runtime::Region random_region(std::mt19937& random) {
  runtime::Region region{.element_bytes = 1 << random() % 3};
  for (auto rank = random() % 4; rank > 0; --rank) {
    const auto stride = static_cast<std::int64_t>(random() % 21) - 10;
    region.item.push_back(
        {1 + static_cast<std::int64_t>(random() % 4), stride * region.element_bytes});
  }
  return region;
}

std::multiset<std::int64_t> bytes_in(const runtime::Region& region, std::int64_t start) {
  std::multiset<std::int64_t> places{start};
  auto steps = region.steps();
  steps.push_back({region.element_bytes, 1});
  for (const runtime::Extent& step : steps) {
    for (const std::int64_t place : std::multiset(places)) {
      for (int index = 1; index < step.length; ++index) places.insert(place + index * step.stride);
    }
  }
  return places;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    const runtime::Region a = random_region(random);
    const runtime::Region b = random_region(random);
    const auto distance = static_cast<std::int64_t>(random() % 81) - 40;
    const auto in_a = bytes_in(a, 0);
    bool shared = false;
    for (const std::int64_t place : bytes_in(b, distance)) shared = shared || in_a.contains(place);
    ASSERT_EQ(detail::may_overlap(a, b, distance), shared) << "trial " << trial;
    ASSERT_EQ(detail::may_repeat(a.item), std::set(in_a.begin(), in_a.end()).size() < in_a.size())
        << "trial " << trial;
  }
}

TEST(Overlap, TellsHugeInterleavedArraysApart) {
  const runtime::Region half{.element_bytes = 4, .item = {{1 << 24, 1 << 24}, {1 << 20, 8}}};
  EXPECT_FALSE(detail::may_repeat(half.item));
  EXPECT_FALSE(detail::may_overlap(half, half, 4));
  EXPECT_FALSE(detail::may_overlap(half, half, 1 << 23));
  EXPECT_TRUE(detail::may_overlap(half, half, 8));
}

}  // namespace
}  // namespace ringlet
