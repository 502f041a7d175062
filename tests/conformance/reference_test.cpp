#include "conformance/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "conformance/random.hpp"
#include "support/relative_error.hpp"

namespace ringlet::conformance {
namespace {

using testing::relative_error;

constexpr long double pi = std::numbers::pi_v<long double>;

Values direct_sum(const Values& input) {
  const std::size_t length = input.size();
  Values output(length);
  for (std::size_t k = 0; k < length; ++k) {
    for (std::size_t j = 0; j < length; ++j) {
      output[k] += input[j] * std::polar(1.0L, -2 * pi * (j * k % length) / length);
    }
  }
  return output;
}

TEST(Reference, IsFarCloserToTheDirectSumThanEitherBound) {
  Random random(1);
  for (const std::int64_t length : {1, 2, 3, 4, 5, 12, 17, 64, 97, 256, 360, 509}) {
    Values input(length);
    for (Value& value : input) value = {random.fraction() - 0.5, random.fraction() - 0.5};
    const Values expected = direct_sum(input);
    const auto error = [&](DType dtype) {
      return relative_error(reference_transform({.input = {dtype, {length}}}, input), expected);
    };
    EXPECT_LT(error(DType::complex64), 2e-15) << length;
    EXPECT_LT(error(DType::complex128), 2e-18) << length;
  }
}

TEST(Reference, StaysPreciseAtALongPrime) {
  constexpr std::int64_t length = 65537;
  constexpr std::int64_t place = 40000;
  Values impulse(length);
  impulse[place] = 1;
  Values expected;
  for (std::int64_t k = 0; k < length; ++k) {
    expected.push_back(std::polar(1.0L, -2 * pi * (k * place % length) / length));
  }
  const Values actual = reference_transform({.input = {DType::complex128, {length}}}, impulse);
  EXPECT_LT(relative_error(actual, expected), 2e-18);
}

// The values in the tests below are those of SciPy 1.17.
TEST(Reference, AgreesWithScipyOnCosineAndSineTransforms) {
  struct Row {
    Transform kind;
    int type;
    std::vector<double> plain;
    std::vector<double> ortho;
    std::vector<double> inverse_orthogonalized;
  };
  const std::vector<Row> rows{
      {Transform::dct,
       1,
       {3, -5, 15},
       {2.37867965644, -3.535533905933, 6.62132034356},
       {1.18933982822, -1.767766952966, 3.31066017178}},
      {Transform::dct,
       2,
       {12, -8.660254037844, 15},
       {3.464101615138, -3.535533905933, 6.123724356958},
       {0.7720457836733, -1.861928812542, 2.504096591242}},
      {Transform::dct,
       3,
       {3.803847577293, -12, 14.19615242271},
       {1.891118228067, -4.560775528115, 6.133758915186},
       {1.414213562373, -1.443375672974, 2.5}},
      {Transform::dct,
       4,
       {3.244529249472, -2.828427124746, 18.80087843558},
       {1.324573519457, -1.154700538379, 7.675426480543},
       {0.540754874912, -0.471404520791, 3.133479739263}},
      {Transform::dst,
       1,
       {6.727922061358, -10, 18.72792206136},
       {2.37867965644, -3.535533905933, 6.62132034356},
       {0.8409902576697, -1.25, 2.34099025767}},
      {Transform::dst,
       2,
       {3, -8.660254037844, 24},
       {1.224744871392, -3.535533905933, 6.928203230276},
       {1.117223752318, -0.9832491561019, 2.849274559886}},
      {Transform::dst,
       3,
       {3.803847577293, -3, 14.19615242271},
       {2.736628121695, -2.408458722472, 6.979268808815},
       {0.5, -1.443375672974, 2.828427124746}},
      {Transform::dst,
       4,
       {10.31559706134, -11.31370849898, 11.72981062371},
       {4.211324865405, -4.618802153517, 4.788675134595},
       {1.71926617689, -1.885618083164, 1.954968437285}},
  };
  for (const Row& row : rows) {
    const auto error = [&](TransformSpec spec, const std::vector<double>& expected) {
      spec.input = {DType::float64, {3}};
      spec.type = row.type;
      return relative_error(reference_transform(spec, {2, -3, 7}),
                            {expected.begin(), expected.end()});
    };
    const Transform inverse = row.kind == Transform::dct ? Transform::idct : Transform::idst;
    SCOPED_TRACE(row.plain[0]);
    EXPECT_LT(error({.kind = row.kind}, row.plain), 1e-12);
    EXPECT_LT(error({.kind = row.kind, .norm = Norm::ortho}, row.ortho), 1e-12);
    EXPECT_LT(error({.kind = inverse, .orthogonalize = true}, row.inverse_orthogonalized), 1e-12);
  }
}

TEST(Reference, CropsPadsAndHalvesTheLastListedAxis) {
  const TransformSpec spec{.kind = Transform::rfft,
                           .input = {DType::float32, {2, 3}},
                           .axes = {-1, 0},
                           .lengths = {2, 3}};
  EXPECT_EQ(geometry_of(spec).read_shape, (Shape{2, 2}));
  const Values expected{11, -3, {-1, -6.928203230275509}, {0, 1.7320508075688767}};
  EXPECT_LT(relative_error(reference_transform(spec, {1, 2, 3, 5}), expected), 1e-14);
}

TEST(Reference, InvertsSpectraThatAreNotHermitianAsScipyDoes) {
  TransformSpec spec{.kind = Transform::irfft, .input = {DType::complex64, {2, 3}}};
  const Values even =
      reference_transform(spec, {{1, 2}, {3, -1}, {2, 5}, {-2, 1}, {0, 4}, {7, -3}});
  EXPECT_LT(relative_error(even, {1.75, -2, 0.25, -0.5, 0.5, 2.25, -1, -0.25}), 1e-14);

  spec.lengths = {2, 3};
  spec.norm = Norm::forward;
  const Values odd = reference_transform(spec, {{1, 2}, {3, -1}, {-2, 1}, {0, 4}});
  const Values expected{5, -9.196152422706632, 1.196152422706632,
                        9, 8.660254037844386,  -8.660254037844386};
  EXPECT_LT(relative_error(odd, expected), 1e-14);
}

TEST(Elements, SixteenBitTypesHaveTheirKnownBitsAndRoundToEven) {
  const auto bits_of = [](DType part, long double value) {
    std::uint16_t bits = 0;
    store_part(part, reinterpret_cast<std::byte*>(&bits), value);
    return bits;
  };
  EXPECT_EQ(bits_of(DType::float16, -2.5), 0xc100);
  EXPECT_EQ(bits_of(DType::float16, 0x1p-24), 0x0001);
  EXPECT_EQ(bits_of(DType::float16, 2049), 0x6800);
  EXPECT_EQ(bits_of(DType::float16, 65520), 0x7c00);
  EXPECT_EQ(bits_of(DType::bfloat16, -2.5), 0xc020);
  for (const DType part : {DType::float16, DType::bfloat16}) {
    for (std::uint16_t bits = 0; bits <= 0x7c00; ++bits) {
      ASSERT_EQ(bits_of(part, load_part(part, reinterpret_cast<std::byte*>(&bits))), bits);
    }
  }
}

}  // namespace
}  // namespace ringlet::conformance
