// Kinds of fault that users have met in other FFT libraries. Those that take large arrays are in
// large_test.cpp; threads and leaks are in tests/api.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <locale>

#include "conformance/conforming.hpp"
#include "conformance/random.hpp"
#include "ringlet/ringlet.hpp"
#include "support/environment.hpp"
#include "support/relative_error.hpp"
#include "support/temporary_folder.hpp"

namespace ringlet::conformance {
namespace {

using Complex = std::complex<float>;
using testing::relative_error;
using testing::values_of;

using Pitfall = ConformanceTest;
RINGLET_ON_EVERY_DEVICE(Pitfall);

template <class T>
Array<T> noise(const Shape& shape) {
  Random random(3);
  Array<T> array(shape);
  for (float& part :
       std::span(reinterpret_cast<float*>(array.data()), array.size() * sizeof(T) / 4)) {
    part = static_cast<float>(random.fraction() - 0.5);
  }
  return array;
}

// Compares the bits of all but the first `skipped` elements.
template <class T>
bool same_bits(const Array<T>& a, const Array<T>& b, std::size_t skipped = 0) {
  return std::ranges::equal(std::as_bytes(std::span(a).subspan(skipped)),
                            std::as_bytes(std::span(b).subspan(skipped)));
}

template <class Call>
void expect_refusal(const std::string& word, const Call& call) {
  try {
    call();
    ADD_FAILURE() << "no refusal that mentions " << word;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::invalid_argument) << error.what();
    EXPECT_NE(std::string(error.what()).find(word), std::string::npos) << error.what();
  }
}

// Planners change course where a prime outgrows a butterfly, and where a length outgrows the
// registers, shared memory or a cache. Those limits lie at or between powers of two.
TEST_P(Pitfall, PlannerChangesAlgorithm) {
  Shape lengths{13, 17, 19, 23, 29, 37, 61, 67, 131, 257};
  for (std::int64_t power = 32; power <= 1 << 17; power *= 2) {
    lengths.insert(lengths.end(), {power - 1, power, next_fast_length(power + 1)});
  }
  for (std::size_t i = 0; i < lengths.size(); i += testing::quick_run() ? 8 : 1) {
    const std::int64_t rows = 4096 / lengths[i] + 1;
    expect_conforms({{.input = {DType::complex64, {rows, lengths[i]}}, .axes = {1}}, i});
  }
  expect_conforms({{.input = {DType::complex64, {6140}}}});
  expect_conforms({{.kind = Transform::rfft, .input = {DType::float32, {6140}}}});
  expect_conforms({{.input = {DType::complex128, {4096, 2}}, .axes = {0}}});
}

// Just above the midpoint of two float16, but as a float32 on it, where it would round down to
// even.
TEST_P(Pitfall, RoundingTwice) {
  const std::vector<double> input{1 + 0x1p-11 + 0x1p-40, 0};
  std::vector<std::uint16_t> output(2);
  const TransformSpec spec{.input = {DType::complex128, {1}},
                           .output = Layout{DType::complex32, {1}}};
  if (!device().info().float64) {
    EXPECT_THROW(plan_transform(spec, device()), Error);
    return;
  }
  plan_transform(spec, device()).run({input, output});
  EXPECT_EQ(output[0], 0x3c01);
}

// Working memory is reused, and zero times a NaN that an earlier job left there is no zero.
TEST_P(Pitfall, LeftoversOfAnEarlierJob) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Array<Complex> spoilt({16, 64}, std::vector<Complex>(1024, {nan, nan}));
  for (const Transform kind : {Transform::dct, Transform::dst}) {
    for (int type = 1; type <= 4; ++type) {
      fft(spoilt, {.device = device()});
      expect_conforms(
          {{.kind = kind, .input = {DType::float32, {288, 15}}, .axes = {1}, .type = type}});
    }
  }
}

TEST_P(Pitfall, Strides) {
  const std::vector<float> interleaved{2, 7, 3, -21, -1, 11, 4, 1};
  const auto spectra = rfft(View(interleaved.data(), {2, 4}, {1, 2}), {.device = device()});
  EXPECT_LT(relative_error(values_of(spectra), {8, {3, 1}, -6, -2, {-4, 22}, 38}), 1e-7);
}

TEST_P(Pitfall, Alignment) {
  for (const DType dtype : {DType::float16, DType::float32, DType::complex64}) {
    const Transform kind = is_complex(dtype) ? Transform::fft : Transform::rfft;
    expect_conforms_both_ways({.kind = kind, .input = {dtype, {16, 256}, {}, 1}, .axes = {1}});
  }

  // The same bits come out wherever in a buffer the arrays start.
  const Array<float> input = noise<float>({4, 256});
  const Plan plan =
      plan_transform({.kind = Transform::rfft, .input = input.layout(), .axes = {1}}, device());
  const auto spectra_from = [&](std::size_t elements_in) {
    Array<Complex> spectra({4, 129});
    const auto place = [&](std::size_t count, std::size_t size) {
      return device().allocate((count + 1) * size).slice(elements_in * size, count * size);
    };
    const Buffer source = place(input.size(), sizeof(float));
    const Buffer target = place(spectra.size(), sizeof(Complex));
    source.upload(input);
    const BoundPlan bound = plan.bind({source, target}, device().allocate(plan.scratch_bytes()));
    bound.run();
    target.download(spectra);
    return spectra;
  };
  EXPECT_TRUE(same_bits(spectra_from(1), spectra_from(0)));
}

TEST_P(Pitfall, AxesOfLengthOne) {
  const Array<Complex> input = noise<Complex>({3, 1, 2, 2});
  const auto squeezed = fft2(View(input.data(), {3, 2, 2}), {.device = device()});
  EXPECT_TRUE(same_bits(fft2(input, {.device = device()}), squeezed));
  expect_conforms({{.input = {DType::complex64, {30, 1, 2, 2}}, .axes = {1, 2, 3}}});
  expect_conforms({{.kind = Transform::rfft, .input = {DType::float32, {64, 1}}}});
  EXPECT_FLOAT_EQ(dct(std::vector{3.5F}, {.device = device()})[0], 7);
}

TEST_P(Pitfall, NothingToDo) {
  EXPECT_EQ(rfft(Array<float>({0, 2, 16}), {.device = device()}).shape(), (Shape{0, 2, 9}));
  expect_refusal("length 0", [&] { fft(Array<Complex>({2, 0}), {.device = device()}); });
  expect_refusal("at least 1", [&] { fft(Array<Complex>({2, 4}), {.n = 0, .device = device()}); });
  expect_refusal("type 1", [&] { dct(std::vector{1.0F}, {.type = 1, .device = device()}); });
}

TEST_P(Pitfall, InputDestroyed) {
  expect_conforms_both_ways({.kind = Transform::irfft, .input = {DType::complex64, {2, 2}}});
  expect_conforms_both_ways({.kind = Transform::irfft, .input = {DType::complex64, {384, 193}}});
}

TEST_P(Pitfall, NotHermitian) {
  for (const float imaginary : {100.0F, std::numeric_limits<float>::quiet_NaN()}) {
    Array<Complex> spectrum({4097});
    spectrum[0] = {8192, imaginary};
    spectrum[4096] = {0, imaginary};
    EXPECT_LT(relative_error(values_of(irfft(spectrum, {.device = device()})), Values(8192, 1)),
              1e-7);
    const auto odd = irfft(std::vector{Complex(45, imaginary)}, {.n = 45, .device = device()});
    EXPECT_LT(relative_error(values_of(odd), Values(45, 1)), 2e-7);
  }
}

TEST_P(Pitfall, RowsLeak) {
  const auto expect_no_leak = [](auto rows, const auto& transform) {
    const auto clean = transform(rows);
    const std::size_t row = clean.shape()[1];
    for (const float factor : {1e6F, std::numeric_limits<float>::quiet_NaN()}) {
      for (std::int64_t column = 0; column < rows.shape()[1]; ++column) rows(0, column) *= factor;
      EXPECT_FALSE(same_bits(transform(rows), clean));
      EXPECT_TRUE(same_bits(transform(rows), clean, row))
          << "rows of " << row << " with " << factor;
    }
  };
  for (const std::int64_t length : {64, 45, 67}) {
    expect_no_leak(noise<float>({4, length}),
                   [&](const auto& x) { return rfft(x, {.device = device()}); });
    expect_no_leak(noise<float>({4, length}),
                   [&](const auto& x) { return dct(x, {.device = device()}); });
    expect_no_leak(noise<Complex>({4, length / 2 + 1}),
                   [&](const auto& x) { return irfft(x, {.n = length, .device = device()}); });
  }
}

TEST_P(Pitfall, DeviceSine) { expect_conforms({{.input = {DType::complex64, {128, 128}}}}); }

// 65,537 − 1 is smooth, which invites Rader's method. 65,543 − 1 has the prime factor 32,771.
TEST_P(Pitfall, ChirpAngle) {
  for (const std::int64_t prime : {65537, 65543}) {
    expect_conforms({{.input = {DType::complex64, {prime}}}});
    if (!testing::quick_run()) expect_conforms({{.input = {DType::complex128, {prime}}}});
  }
}

TEST_P(Pitfall, SmallBuffer) {
  const Array<Complex> input = noise<Complex>({64});
  const std::size_t bytes = input.layout().bytes();
  Array<Complex> output = input;
  const Plan plan = plan_transform({.input = input.layout()}, device());
  const Buffer source = device().allocate(bytes);
  const Buffer target = device().allocate(bytes);
  for (const std::size_t few : {std::size_t{0}, bytes / 2, bytes - 1}) {
    expect_refusal("output", [&] { plan.run({input, HostSpan(output.data(), few)}); });
    expect_refusal("input", [&] { plan.run({HostSpan(input.data(), few), output}); });
    expect_refusal("output", [&] { plan.bind({source, target.slice(0, few)}).run(); });
    expect_refusal("input", [&] { plan.bind({source.slice(0, few), target}).run(); });
  }
  const Plan in_place = plan_transform({.input = input.layout(), .in_place = true}, device());
  expect_refusal("data", [&] { in_place.run({output, output}); });
  expect_refusal("data", [&] { in_place.bind({source, target}).run(); });
  expect_refusal("output", [&] { plan.run({output, output}); });
  EXPECT_TRUE(same_bits(output, input));
}

TEST_P(Pitfall, SharedStateBetweenDevices) {
  const Case test{{.input = {DType::complex64, {64, 64}}, .axes = {1}}};
  const Plan first = plan_transform(test.spec, device());
  EXPECT_EQ(check(test, open()).failure, "");
  // The second device has made the same kernel and tables, and is closed by now.
  const Runner runner{[&](const Arguments& arguments) { first.run({arguments[0], arguments[1]}); }};
  EXPECT_EQ(check(test, [&](const TransformSpec&) { return Runner(runner); }).failure, "");
}

// Switches C and C++ to German numbers, such as 1.234,5, while it lives.
class GermanLocale {
 public:
  GermanLocale() {
    const std::string make = "localedef -i de_DE -f ISO-8859-1 '" + folder_ / "de_DE'";
    if (std::system(make.c_str()) != 0) return;
    setenv("LOCPATH", folder_.path().c_str(), 1);
    std::locale::global(std::locale("de_DE"));
    unsetenv("LOCPATH");
  }
  ~GermanLocale() { std::locale::global(std::locale::classic()); }

 private:
  testing::TemporaryFolder folder_;
};

TEST_P(Pitfall, Locale) {
  const TransformSpec spec{
      .input = {DType::complex64, {3, 3000}}, .axes = {1}, .norm = Norm::ortho};
  const bool generated = GetParam().backend != Backend::cpu;
  const auto explanation = [&] {
    return plan_transform(spec, open()).explain({.ir = generated, .code = generated}) +
           explain(spec, "hopper-cuda", {.code = true});
  };
  const std::string classic = explanation();
  const GermanLocale german;
  const bool switched = std::to_string(0.5).starts_with("0,5");
  if (!switched && !testing::under_ci()) GTEST_SKIP() << "install the package locales";
  ASSERT_TRUE(switched);
  EXPECT_TRUE(explanation() == classic);
  expect_conforms({spec});
}

}  // namespace
}  // namespace ringlet::conformance
