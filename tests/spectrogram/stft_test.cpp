#include "ringlet/stft.hpp"

#include <cmath>
#include <numbers>

#include "conformance/random.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/plans.hpp"
#include "support/relative_error.hpp"

namespace ringlet {
namespace {

using conformance::Random;
using conformance::Value;
using conformance::Values;
using testing::relative_error;
using testing::values_of;
using Complex = std::complex<float>;

using Stft = testing::DeviceTest;
RINGLET_ON_EVERY_DEVICE(Stft);

template <class T>
Array<T> random_array(const Shape& shape, Random& random) {
  Array<T> array(shape);
  for (T& value : array) {
    value = 2 * random.fraction() - 1;
    if constexpr (!std::is_arithmetic_v<T>) value.imag(2 * random.fraction() - 1);
  }
  return array;
}

// Every setting is given.
Framing random_framing(Random& random) {
  const std::int64_t length = random.log_between(1, 70);
  Framing framing{.step = random.log_between(1, length),
                  .n = random.chance(0.5) ? length : length + random.between(1, 20),
                  .centered = random.chance(0.5),
                  .scaling = random.pick({Scaling::none, Scaling::spectrum, Scaling::density}),
                  .frames_first = random.chance(0.5)};
  for (std::int64_t i = 0; i < length; ++i) framing.window.push_back(0.5 + random.fraction());
  if (framing.scaling == Scaling::density) framing.sample_rate = 8000;
  return framing;
}

// By direct sums, for a signal of shape (rows, samples).
template <class T>
Values direct_spectra(const Array<T>& signal, const Framing& framing, bool power) {
  const std::int64_t samples = signal.shape()[1];
  const std::int64_t length = std::ssize(framing.window);
  const std::int64_t hop = framing.step.value();
  const std::int64_t n = framing.n.value();
  const std::int64_t lead = framing.centered.value() ? length / 2 : 0;
  const std::int64_t rounding = framing.centered.value() ? hop - 1 : 0;
  const std::int64_t frames = (samples + 2 * lead - length + rounding) / hop + 1;
  const std::int64_t bins = std::is_arithmetic_v<T> ? n / 2 + 1 : n;
  long double divisor = framing.scaling == Scaling::none ? 1 : 0;
  for (const long double weight : framing.window) {
    if (framing.scaling == Scaling::spectrum) divisor += weight;
    if (framing.scaling == Scaling::density)
      divisor += weight * weight * framing.sample_rate.value();
  }
  if (framing.scaling == Scaling::density) divisor = std::sqrt(divisor);

  Values spectra(signal.shape()[0] * frames * bins);
  for (std::int64_t place = 0; place < std::ssize(spectra); ++place) {
    const std::int64_t bin = (framing.frames_first ? place : place / frames) % bins;
    const std::int64_t frame = (framing.frames_first ? place / bins : place) % frames;
    Value sum;
    for (std::int64_t j = 0; j < length; ++j) {
      const std::int64_t at = frame * hop + j - lead;
      if (at < 0 || at >= samples) continue;
      sum += Value(signal(place / (frames * bins), at)) *
             std::polar(framing.window[j] / divisor,
                        -2 * std::numbers::pi_v<long double> * (j * bin % n) / n);
    }
    const bool mirrored =
        std::is_arithmetic_v<T> && framing.scaling != Scaling::none && bin != 0 && 2 * bin != n;
    spectra[place] = power ? std::norm(sum) * (mirrored ? 2 : 1) : sum;
  }
  return spectra;
}

template <class T>
void expect_random_case(std::uint64_t seed, double tolerance, const Device& device) {
  SCOPED_TRACE(seed);
  Random random(seed);
  Framing framing = random_framing(random);
  const std::int64_t samples = std::ssize(framing.window) + random.log_between(1, 200) - 1;
  const Array<T> signal = random_array<T>({random.between(1, 3), samples}, random);
  EXPECT_LT(relative_error(values_of(spectrogram(signal, framing, device)),
                           direct_spectra(signal, framing, true)),
            2 * tolerance);
  const auto spectra = stft(signal, framing, device);
  EXPECT_LT(relative_error(values_of(spectra), direct_spectra(signal, framing, false)), tolerance);

  const std::int64_t spare = (samples - std::ssize(framing.window)) % framing.step.value();
  const std::int64_t kept = framing.centered.value() ? samples : samples - spare;
  if (framing.centered.value()) framing.signal_length = samples;
  Values expected;
  for (std::size_t i = 0; i < signal.size(); ++i) {
    if (static_cast<std::int64_t>(i) % samples < kept) expected.emplace_back(signal[i]);
  }
  const Values back = std::is_arithmetic_v<T> ? values_of(istft(spectra, framing, device))
                                              : values_of(complex_istft(spectra, framing, device));
  EXPECT_LT(relative_error(back, expected), 2 * tolerance);
}

TEST_P(Stft, AgreesWithDirectSumsAndInverts) {
  const bool cpu = device().info().backend == Backend::cpu;
  for (int round = 0; round < (cpu ? 60 : testing::quick_run() ? 1 : 2); ++round) {
    expect_random_case<float>(4 * round, 3e-7, device());
    expect_random_case<Complex>(4 * round + 1, 3e-7, device());
    if (!device().info().float64) continue;
    if (round % 2 == 0) expect_random_case<double>(4 * round + 2, 6e-16, device());
    if (round % 2 == 1) expect_random_case<std::complex<double>>(4 * round + 3, 6e-16, device());
  }
}

// The values are those of SciPy 1.17.
TEST_P(Stft, AgreesWithSciPy) {
  const std::vector<float> x{3, -1, 4, 1, -5, 9, 2};
  // stft(x, nperseg=4, noverlap=1)
  const Array<Complex> spectra = stft(x, {.window_length = 4, .step = 3}, device());
  EXPECT_EQ(spectra.shape(), (Shape{3, 4}));
  EXPECT_LT(relative_error(values_of(spectra), {1.25,
                                                0.25,
                                                3.25,
                                                0,
                                                {-1.5, -0.25},
                                                {-0.5, -2.25},
                                                {-1, -2.25},
                                                0,
                                                1.75,
                                                0.75,
                                                -1.25,
                                                0}),
            3e-7);
  // spectrogram(x, 100, "hann", nperseg=5, noverlap=3, detrend=False)
  const auto power = spectrogram(x, {.window_length = 5, .step = 2, .sample_rate = 100}, device());
  EXPECT_LT(relative_error(values_of(power), {0.0320027102, 0.11554373, 0.28745356, 0.716754371,
                                              0.134191181, 1.49621384}),
            3e-7);
  // istft(z, nperseg=4, noverlap=2, boundary=False), of spectra that no signal has.
  const Array<Complex> z({3, 2}, {1, 2, {0, 1}, {3, -1}, -2, {1, 5}});
  EXPECT_LT(relative_error(values_of(istft(z, {.window_length = 4, .centered = false}, device())),
                           {0, 1, -0.5, 4, -1.5, -1}),
            3e-7);
}

TEST_P(Stft, TakesStridedIntegersAndStepsLongerThanTheWindow) {
  const std::vector<std::uint8_t> stereo{1, 10, 2, 20, 3, 30, 4, 40, 5, 50};
  const Plan plan = plan_stft({.kind = ShortTime::spectrogram,
                               .input = {DType::uint8, {2, 5}, {1, -2}, 8},
                               .framing = {.window = {1, 1}, .step = 3, .scaling = Scaling::none}},
                              device());
  std::vector<float> power(8);
  plan.run({stereo, power});
  EXPECT_EQ(power, (std::vector<float>{81, 9, 1, 1, 8100, 900, 100, 100}));
}

TEST_P(Stft, TakesAndGivesSplitArrays) {
  Random random(3);
  const Array<Complex> signal = random_array<Complex>({41}, random);
  Framing framing{.window_length = 8, .step = 3};
  const Array<Complex> spectra = stft(signal, framing, "cpu");
  const auto expect_gives = [&](ShortTime kind, const Array<Complex>& input, const auto& expected) {
    std::vector<std::vector<float>> parts(4);
    for (const Complex value : input) {
      parts[0].push_back(value.real());
      parts[1].push_back(value.imag());
    }
    parts[2] = parts[3] = std::vector<float>(expected.size());
    StftSpec spec{kind, input.layout(), expected.layout(), framing};
    spec.input.split = true;
    spec.output->split = is_complex(spec.output->dtype);
    const Plan plan = plan_stft(spec, device());
    plan.run({parts.begin(), parts.begin() + std::ssize(plan.arguments())});
    Values actual;
    for (std::size_t i = 0; i < expected.size(); ++i) actual.emplace_back(parts[2][i], parts[3][i]);
    EXPECT_LT(relative_error(actual, values_of(expected)), 5e-7);
  };
  expect_gives(ShortTime::stft, signal, spectra);
  expect_gives(ShortTime::spectrogram, signal, spectrogram(signal, framing, "cpu"));
  framing.signal_length = 41;
  expect_gives(ShortTime::complex_istft, spectra, signal);
}

TEST_P(Stft, KeepsANanWithinItsFramesAndAcceptsAnEmptyBatch) {
  std::vector<float> x(16, 1);
  x[9] = NAN;
  const Framing framing{.window = {1, 1, 1}, .step = 3, .n = 4, .scaling = Scaling::none};
  const Array<float> power = spectrogram(x, framing, device());
  for (int frame = 0; frame < 5; ++frame) EXPECT_EQ(power(0, frame) == 9, frame != 3) << frame;
  EXPECT_EQ(spectrogram(Array<float>({0, 16}), framing, device()).shape(), (Shape{0, 3, 5}));
}

TEST_P(Stft, InvertsFramesTooLongForOnePass) {
  Random random(1);
  const Array<float> signal = random_array<float>({100000}, random);
  Framing framing{.window_length = 1 << 16};
  const Array<Complex> spectra = stft(signal, framing, device());
  EXPECT_LT(relative_error(values_of(spectra), values_of(stft(signal, framing, "cpu"))), 5e-7);
  framing.signal_length = 100000;
  EXPECT_LT(relative_error(values_of(istft(spectra, framing, device())), values_of(signal)), 5e-7);
}

TEST_P(Stft, InvertsWhatDoesNotFitTheDeviceAtOnce) {
  const bool cpu = device().info().backend == Backend::cpu;
  const Device small = cpu ? device() : open({.memory_limit = 200000});
  Random random(2);
  const Array<float> signal = random_array<float>({2, 20000}, random);
  Framing framing{.window_length = 64, .step = 24};
  const Array<Complex> spectra = stft(signal, framing, small);
  framing.signal_length = 20000;
  EXPECT_LT(relative_error(values_of(istft(spectra, framing, small)), values_of(signal)), 3e-7);
}

TEST_P(Stft, InvertsIntoAStridedBufferAndLeavesItsGaps) {
  const std::vector<float> x{3, -1, 4, 1, -5};
  const Framing framing{.window_length = 4, .step = 1};
  const Array<Complex> spectra = stft(x, framing, device());
  const Plan plan =
      plan_stft({ShortTime::istft, spectra.layout(), Layout{DType::float32, {5}, {-2}, 9}, framing},
                device());
  std::vector<float> memory(11, 7);
  const Buffer input = device().allocate(spectra.layout().bytes());
  const Buffer output = device().allocate(memory.size() * sizeof(float));
  input.upload(spectra);
  output.upload(memory);
  const BoundPlan bound = plan.bind({input, output}, device().allocate(plan.scratch_bytes()));
  bound.run();
  output.download(memory);
  EXPECT_LT(relative_error(values_of(memory), {7, -5, 7, 1, 7, 4, 7, -1, 7, 3, 7}), 3e-7);
}

TEST(StftPlans, MakeASpectrogramInOneKernel) {
  const std::string text = explain(StftSpec{.kind = ShortTime::spectrogram,
                                            .input = {DType::float32, {64, 160000}},
                                            .framing = {.window_length = 400, .step = 160}},
                                   "hopper-cuda", {.code = true});
  ASSERT_NE(text.find(".entry"), std::string::npos) << text;
  EXPECT_EQ(text.find(".entry"), text.rfind(".entry"));
}

void expect_refused(const StftSpec& spec, std::initializer_list<const char*> words) {
  EXPECT_TRUE(testing::refuses(words, [&] { plan_stft(spec, "cpu"); })) << *words.begin();
}

TEST(StftPlans, RefuseBadSettings) {
  const Layout signal{DType::float32, {300}};
  const auto refused = [&](const Framing& framing, std::initializer_list<const char*> words) {
    expect_refused({.input = signal, .framing = framing}, words);
  };
  refused({.window = {1, 1}, .window_length = 3}, {"2 values", "window_length is 3"});
  refused({.window = {1, NAN}}, {"finite"});
  refused({.window = {1, -1}}, {"sums to 0"});
  refused({.step = 0}, {"step is 0"});
  refused({.n = 255}, {"n is 255", "256"});
  refused({.window_length = 301, .centered = false}, {"300 samples", "301"});
  refused({.sample_rate = 8000}, {"sample_rate applies"});
  refused({.scaling = Scaling::density, .sample_rate = 0}, {"sample_rate is 0"});
  refused({.signal_length = 5}, {"inverse only"});
  expect_refused({.input = {DType::float32, {}}}, {"axis of samples"});
  expect_refused({.input = signal, .output = Layout{DType::float32, {129, 4}}},
                 {"complex (129, 4)"});
  expect_refused({.input = signal, .output = Layout{DType::complex64, {129, 4}, {1, 1}}},
                 {"overlap"});
}

TEST(StftPlans, RefuseWhatHasNoInverse) {
  const Layout spectra{DType::complex64, {129, 4}};
  expect_refused({ShortTime::istft, spectra, {}, {.step = 256}}, {"NOLA", "smaller step"});
  expect_refused({ShortTime::istft, spectra, {}, {.signal_length = 385}}, {"385", "384"});
  expect_refused({ShortTime::complex_istft, spectra}, {"129 bins", "256"});
  expect_refused({ShortTime::istft, {DType::float32, {129, 4}}}, {"complex spectra"});
}

}  // namespace
}  // namespace ringlet
