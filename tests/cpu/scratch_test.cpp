#include <algorithm>

#include "conformance/cases.hpp"
#include "cpu/harness.hpp"
#include "ringlet/error.hpp"
#include "support/environment.hpp"

namespace ringlet::cpu {
namespace {

constexpr std::int64_t mebi = 1 << 20;

std::int64_t scratch_of(const TransformSpec& spec) { return plan_spec(spec)->scratch_bytes(); }

TransformSpec in_place(TransformSpec spec) {
  spec.in_place = true;
  return spec;
}

// With float32 output, but still float64 arithmetic.
TransformSpec narrowed(TransformSpec spec) {
  spec.output = output_layout(spec);
  spec.output->dtype = is_complex(spec.output->dtype) ? DType::complex64 : DType::float32;
  return spec;
}

TEST(Scratch, NoneForOnePassOrWhereTheOutputCanServe) {
  EXPECT_EQ(scratch_of(in_place(spec_for(Transform::fft, false, {5000, 512}, {1}))), 0);
  EXPECT_EQ(scratch_of(spec_for(Transform::rfft, false, {300, 300, 300}, {0, 1, 2})), 0);
  for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft, Transform::dct}) {
    EXPECT_EQ(scratch_of(spec_for(kind, false, {3, 4 * mebi}, {1})), 0);
  }
}

TEST(Scratch, ALongLineInPlaceTakesItsOwnSize) {
  EXPECT_EQ(scratch_of(in_place(spec_for(Transform::fft, false, {mebi}, {0}))), 8 * mebi);
  EXPECT_EQ(scratch_of(in_place(spec_for(Transform::fft, true, {100, mebi}, {1}))), 16 * mebi);
}

// The conformance check holds each to the size of its data, so the lines must work in their ends.
TEST(Scratch, NarrowOutputWithALongAxisStaysWithinTheData) {
  const std::vector<std::int64_t> lengths{69120, 67375, 2 * 33075};
  for (std::size_t i = 0; i < (testing::quick_run() ? 1 : lengths.size()); ++i) {
    const Shape shape{2, lengths[i]};
    for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft}) {
      for (const std::vector<int>& axes : {std::vector{0, 1}, {1, 0}}) {
        TransformSpec spec = narrowed(spec_for(kind, true, shape, axes));
        if (i == 1) spec.input.shape[1] -= 1000;
        expect_conforms(spec);
      }
    }
    for (const int type : {2, 3, 4}) {
      TransformSpec spec =
          narrowed(spec_for(i == 2 ? Transform::dst : Transform::dct, true, shape, {0, 1}, type));
      spec.norm = Norm::ortho;
      expect_conforms(spec);
    }
  }
}

TEST(Scratch, ALongLineOfTypeOneStaysWithinTheData) {
  for (const std::int64_t half : {69120, 67375}) {
    for (const Transform kind : {Transform::dct, Transform::dst}) {
      const std::int64_t n = kind == Transform::dct ? half + 1 : half - 1;
      const TransformSpec lone = spec_for(kind, true, {n}, {0}, 1);
      EXPECT_EQ(scratch_of(lone), 0);
      EXPECT_EQ(scratch_of(in_place(lone)), 8 * n);
      expect_conforms(in_place(lone));
      expect_conforms(
          narrowed(spec_for(kind, true, {kind == Transform::dct ? 2 : 3, n}, {0, 1}, 1)));
    }
    if (testing::quick_run()) break;
  }
}

// Planning alone, with one long axis or two in each place.
TEST(Scratch, SixteenBitOutputStaysWithinTheData) {
  for (const std::int64_t length : {1 << 17, 177147, 500000, 1 << 22}) {
    for (const auto& [kind, type] : every_kind) {
      const std::int64_t n = length + (type != 1 ? 0 : kind == Transform::dct ? 1 : -1);
      for (const Shape& shape : {Shape{n, 3}, {3, n}, {2, n, 5}, {n, n}, {n, 2, n}, {3, n, n}}) {
        if (length > 200000 && std::count(shape.begin(), shape.end(), n) > 1) continue;
        std::vector<int> axes{0, 1, 2};
        axes.resize(shape.size());
        TransformSpec spec = spec_for(kind, false, shape, axes, type);
        spec.output = output_layout(spec);
        const auto data = std::max(spec.input.bytes(), spec.output->bytes());
        spec.output->dtype = is_complex(spec.output->dtype) ? DType::complex32 : DType::float16;
        EXPECT_LE(scratch_of(spec), data) << conformance::describe(spec);
      }
    }
    if (testing::quick_run()) break;
  }
}

TEST(Scratch, ACapIsMetInChunksWithTheSameBits) {
  TransformSpec spec = spec_for(Transform::irfft, false, {5, 300, 500}, {1, 2});
  const std::int64_t item = 300 * 251 * 8;
  ASSERT_EQ(scratch_of(spec), 5 * item);
  const std::vector<float> input = random_input(spec);
  const std::vector<float> uncapped = run_spec(spec, input);
  spec.max_scratch_bytes = 3 * item - 1;
  EXPECT_EQ(scratch_of(spec), 2 * item);
  EXPECT_TRUE(same_bits(run_spec(spec, input, 2), uncapped));
}

TEST(Scratch, ACapTooLowIsRefusedWithTheLeastThatWorks) {
  TransformSpec spec = in_place(spec_for(Transform::fft, false, {3, mebi / 8}, {1}));
  spec.max_scratch_bytes = mebi - 1;
  try {
    plan_spec(spec);
    ADD_FAILURE() << "accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::unsupported);
    EXPECT_NE(std::string(error.what()).find("max_scratch_bytes"), std::string::npos);
    EXPECT_NE(std::string(error.what()).find("at least 1048576"), std::string::npos);
  }
  spec.max_scratch_bytes = mebi;
  EXPECT_EQ(scratch_of(spec), mebi);
  expect_conforms(spec);
}

TEST(Scratch, ALongPrimeMeetsACapOfItsPaddedLength) {
  TransformSpec spec = spec_for(Transform::fft, false, {2, 32771}, {1});
  spec.max_scratch_bytes = 69120 * 8;
  EXPECT_LE(scratch_of(spec), 69120 * 8);
  expect_conforms(spec);
}

TEST(Explain, CountsNoTrafficForPadding) {
  TransformSpec spec = spec_of(Transform::fft, DType::complex64, {32, 10}, {1});
  spec.lengths = {16};
  const std::string text = plan_spec(spec)->explain();
  EXPECT_NE(text.find("reads 2560 bytes, writes 4096"), std::string::npos) << text;
}

}  // namespace
}  // namespace ringlet::cpu
