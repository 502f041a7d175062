#include <numeric>
#include <random>

#include "cpu/harness.hpp"
#include "cpu/simd/tiny.hpp"
#include "support/environment.hpp"

namespace ringlet::cpu {
namespace {

class Direct : public OnEachInstructionSet {
 protected:
  // Kinds, precisions, norms and placements take turns at random.
  void expect_some_kind(std::span<const Transform> kinds, const Shape& shape,
                        const std::vector<int>& axes) {
    const Transform kind = kinds[generator_() % kinds.size()];
    TransformSpec spec = spec_for(kind, generator_() % 2 == 0, shape, axes);
    if (generator_() % 2 == 0) spec.norm = Norm::ortho;
    spec.in_place = generator_() % 2 == 0;
    if (spec.in_place && kind == Transform::rfft) {
      spec.input = padded_real_layout(spec.input.dtype, shape);
    }
    expect_conforms(spec);
  }

  std::mt19937 generator_{3};
};
INSTANTIATE_TEST_SUITE_P(Cpu, Direct, ::testing::ValuesIn(Direct::all()), Direct::name);

constexpr std::array complex_kinds{Transform::fft, Transform::ifft};
constexpr std::array real_kinds{Transform::rfft, Transform::irfft};

// Every radix, in each place, with every overlap of its last vector.
TEST_P(Direct, FewShortRows) {
  for (std::int64_t n = 2; n <= 660; n += testing::quick_run() || n > 260 ? 1 + n / 30 : 1) {
    expect_some_kind(complex_kinds, {3, n}, {1});
    expect_some_kind(real_kinds, {3, 2 * n}, {1});
  }
}

TEST_P(Direct, ManyTinyRows) {
  for (std::int64_t n = 2; n <= 32; ++n) {
    expect_some_kind(complex_kinds, {8 + n, n}, {1});
    expect_some_kind(real_kinds, {43, 2 * n}, {1});
  }
}

TEST_P(Direct, ShortOddRealRowsAndShortCosinesAndSines) {
  for (std::int64_t n = 2; n <= 49; ++n) {
    for (const std::int64_t rows : {1, 3, 37}) {
      if (n % 2 == 1 || n == 2) expect_some_kind(real_kinds, {rows, n}, {1});
    }
    for (const auto& [kind, type] : every_kind) {
      if (type == 0 || n > 33) continue;
      TransformSpec spec = spec_for(kind, generator_() % 2 == 0, {n < 16 ? 19 : 2, n}, {1}, type);
      if (generator_() % 2 == 0) spec.norm = Norm::ortho;
      spec.in_place = generator_() % 2 == 0;
      expect_conforms(spec);
    }
  }
}

TEST_P(Direct, EveryLineThatStaysInRegisters) {
  for (const Transform kind :
       {Transform::fft, Transform::ifft, Transform::rfft, Transform::irfft}) {
    for (std::int64_t n = 2; n <= longest_tiny_line; ++n) {
      for (const bool float64 : {false, true}) {
        TransformSpec spec = spec_for(kind, float64, {n}, {0});
        for (const Norm norm : {Norm::backward, Norm::forward}) {
          spec.norm = norm;
          expect_conforms(spec);
        }
      }
    }
  }
}

TEST_P(Direct, EveryLineThatFitsInAFewVectors) {
  for (const std::int64_t n : {16, 24, 32, 48, 64, 96, 128, 256}) {
    for (const bool float64 : {false, true}) {
      for (const Transform kind : complex_kinds) {
        TransformSpec spec = spec_for(kind, float64, {3, n}, {1});
        expect_conforms(spec);
        spec.norm = Norm::forward;
        spec.in_place = true;
        expect_conforms(spec);
      }
    }
    expect_some_kind(real_kinds, {3, 2 * n}, {1});
  }
}

TEST_P(Direct, AShortcutDoesWhatItsJobDoes) {
  if (vector_widths(Scalar::f32).empty()) return;
  for (const Transform kind :
       {Transform::fft, Transform::ifft, Transform::rfft, Transform::irfft}) {
    for (const Shape& shape : {Shape{1, 4},
                               {1, 6},
                               {1, 8},
                               {1, 16},
                               {1, 2},
                               {1, 5},
                               {3, 8},
                               {1, 64},
                               {1, 4, 6},
                               {1, 8, 8},
                               {1, 3, 4, 4}}) {
      std::vector<int> axes(shape.size() - 1);
      std::iota(axes.begin(), axes.end(), 1);
      TransformSpec spec = spec_for(kind, false, shape, axes);
      if (shape[1] != 8)
        spec.norm =
            kind == Transform::ifft || kind == Transform::irfft ? Norm::forward : Norm::backward;
      const std::vector<float> input = random_input(spec);
      const std::vector<float> expected = run_spec(spec, input);
      std::vector<float> output(expected.size());
      const auto job = plan_spec(spec);
      ASSERT_NE(job->shortcut(), nullptr);
      job->shortcut()->run(reinterpret_cast<const std::byte*>(input.data()),
                           reinterpret_cast<std::byte*>(output.data()));
      EXPECT_TRUE(same_bits(output, expected));
    }
  }
}

TEST_P(Direct, TinyCosineAndSineBlocks) {
  for (const auto& [kind, type] : every_kind) {
    for (const Shape& shape : {Shape{5, 8, 8}, {3, 16, 31}, {2, 4, 2}, {7, 2, 16}}) {
      if (type == 0) continue;
      TransformSpec spec = spec_for(kind, generator_() % 2 == 0, shape, {1, 2}, type);
      if (generator_() % 2 == 0) spec.norm = Norm::ortho;
      spec.in_place = generator_() % 2 == 0;
      expect_conforms(spec);
    }
  }
}

// Planes, and lines and strips that are fetched ahead.
TEST(DirectLargeArrays, AreRight) {
  for (const Transform kind : {Transform::fft, Transform::irfft, Transform::dct}) {
    expect_conforms(spec_for(kind, true, {45, 40, 42}, {0, 1, 2}));
  }
  if (!testing::quick_run()) expect_conforms(spec_for(Transform::ifft, true, {2701, 100}, {1}));
}

// Rows in groups with some left over, and crowded strips at each size that changes their width.
TEST(DirectLargeArrays, AreRightWhereTheyAreFetchedLate) {
  expect_conforms(spec_for(Transform::fft, false, {9001, 15}, {1}));
  expect_conforms(spec_for(Transform::rfft, false, {67, 64, 64}, {1, 2}));
  expect_conforms(spec_for(Transform::ifft, false, {136, 1024}, {0}));
  if (testing::quick_run()) return;
  expect_conforms(spec_for(Transform::ifft, false, {1088, 512}, {0}));
  expect_conforms(spec_for(Transform::irfft, false, {1 << 19}, {0}));
}

TEST_P(Direct, LoneShortLinesOfEveryKind) {
  for (const std::int64_t n : {2, 3, 4, 5, 6, 8, 15, 22, 67, 134}) {
    for (const auto& [kind, type] : every_kind) {
      TransformSpec spec = spec_for(kind, n % 3 == 0, {3, n}, {1}, type);
      if (n > 8) spec.input.shape[1] -= n % 4;
      expect_conforms(spec);
    }
  }
}

// Many stages, looped radices, and both convolutions.
TEST_P(Direct, RowsWithinTheCache) {
  for (const std::int64_t n : {1024, 2187, 3125, 4913, 61 * 64, 8192, 16000, 1009, 4099, 6140}) {
    expect_some_kind(complex_kinds, {n}, {0});
    expect_some_kind(real_kinds, {2 * n}, {0});
  }
}

TEST_P(Direct, SplitRows) {
  for (const Transform kind : {Transform::ifft, Transform::rfft, Transform::irfft}) {
    const std::int64_t n = generator_() % 2 == 0 ? 65536 : 3 * 3 * 3 * 5 * 7 * 7 * 11;
    expect_some_kind({&kind, 1}, {kind == Transform::ifft ? n : 2 * n}, {0});
  }
}

TEST_P(Direct, ColumnsOfAnyNumber) {
  for (const std::int64_t n : {2, 7, 16, 17, 32, 60, 1024}) {
    for (const std::int64_t columns : {2, 3, 5, 8, 13, 67}) {
      if (n * columns < 20000) expect_some_kind(complex_kinds, {2, n, columns}, {1});
    }
  }
  expect_some_kind(complex_kinds, {512, 101}, {0});
  expect_some_kind(complex_kinds, {8, 1030}, {0});
}

TEST_P(Direct, PlainTransformsLoadNoTiles) {
  const bool has_vectors = !vector_widths(Scalar::f32).empty();
  for (const Transform kind : {Transform::fft, Transform::rfft, Transform::irfft}) {
    const std::string text = plan_spec(spec_for(kind, false, {60, 256}, {0, 1}))->explain();
    EXPECT_EQ(text.find("tiles") == std::string::npos, has_vectors) << text;
  }
}

}  // namespace
}  // namespace ringlet::cpu
