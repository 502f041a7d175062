#include "ringlet/convolution.hpp"

#include <cmath>
#include <numbers>

#include "support/convolutions.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/plans.hpp"
#include "support/relative_error.hpp"

namespace ringlet::testing {
namespace {

using conformance::Values;
using Mode = ConvolutionMode;
using Memories = std::span<const std::span<std::byte>>;
using Floats = std::vector<float>;
constexpr DType f32 = DType::float32;
constexpr DType c64 = DType::complex64;

Array<float> noise(const Shape& shape, std::uint64_t seed) {
  conformance::Random random(seed);
  Array<float> array(shape);
  for (float& value : array) value = static_cast<float>(2 * random.fraction() - 1);
  return array;
}

template <class Range>
double error_of(const Range& actual, const Values& expected) {
  return relative_error(values_of(actual), expected);
}

::testing::AssertionResult convolves_on(const Device& device, const ConvolutionSpec& spec) {
  const Plan plan = plan_convolution(spec, device);
  return convolves(spec, [&](Memories memory) {
    plan.run(std::vector<HostSpan>(memory.begin(), memory.end()));
  });
}

using Convolution = DeviceTest;
RINGLET_ON_EVERY_DEVICE(Convolution);

TEST_P(Convolution, RandomCasesAgreeWithDirectSums) {
  // A software driver takes seconds to compile a large kernel. A narrow profile keeps them small.
  const bool narrow = !GetParam().profile.empty();
  const std::uint64_t cases = (GetParam().software ? 8 : 200) / (quick_run() ? 4 : 1);
  const std::int64_t large = GetParam().software && !narrow ? 40 : 12000;
  const std::int64_t small = GetParam().software ? 40 : 300;
  const std::uint64_t first = narrow ? 1000 : 0;
  for (std::uint64_t seed = first; seed < first + cases; ++seed) {
    const ConvolutionSpec spec =
        random_convolution(seed, seed % 3 == 0 ? large : small, device().info().float64);
    SCOPED_TRACE(describe(spec));
    EXPECT_TRUE(convolves_on(device(), spec)) << "seed " << seed;
  }
}

TEST_P(Convolution, EverySizeFuses) {
  for (const Shape& shape : std::vector<Shape>{{32}, {449}, {4096}, {131072}, {17, 19}, {47, 47}}) {
    const Shape kernel = shape[0] > 449 ? Shape{11} : shape;
    EXPECT_TRUE(convolves_on(
        device(), {.input = {f32, shape}, .kernel = Layout{f32, kernel}, .mode = Mode::circular}));
  }
}

TEST_P(Convolution, LongCirclesOfOddAndPrimeLengths) {
  const bool small = GetParam().software;
  for (const std::int64_t n : {small ? 9801 : 177147, small ? 4099 : 100003}) {
    // A spectrum step needs the whole spectrum.
    EXPECT_TRUE(convolves_on(device(), {.input = {f32, {n}},
                                        .kernel = Layout{f32, {7}},
                                        .mode = Mode::circular,
                                        .spectrum = [](const auto& x) { return x; }}));
  }
}

TEST_P(Convolution, ALongCircleWithAShortKernelGoesInFrames) {
  // A frame keeps 1,008 samples. Correlation wraps in the last one, or in the last two.
  for (const std::int64_t n : {3023, 3028}) {
    for (const bool correlate : {false, true}) {
      const Array<float> signal = noise({2, n}, 1);
      const Array<float> kernel = noise({17}, 2);
      const Array<float> gain = noise({n}, 3);
      ConvolutionSpec spec{.input = signal.layout(),
                           .kernel = kernel.layout(),
                           .mode = Mode::circular,
                           .correlate = correlate};
      Values loaded = values_of(signal);
      for (std::size_t i = 0; i < loaded.size(); ++i) loaded[i] *= gain[i % n];
      const Values expected = direct_sums(spec, loaded, values_of(kernel));
      spec.load = [&](const auto& x) { return x * step::array(gain); };
      const Plan plan = plan_convolution(spec, device());
      Array<float> result(signal.shape());
      plan.run({signal, kernel, result});
      EXPECT_LT(error_of(result, expected), 5e-7) << n << ' ' << correlate;
      EXPECT_EQ(plan_kernel(spec, "cpu").arguments()[1].layout.size(), 513);
    }
    if (GetParam().software) break;
  }
}

TEST_P(Convolution, OneValidOutputKeepsThePromise) {
  EXPECT_TRUE(convolves_on(device(), {.input = {f32, {64, 32}},
                                      .kernel = Layout{f32, {64, 32}},
                                      .mode = Mode::valid,
                                      .axes = {1},
                                      .correlate = true}));
}

TEST_P(Convolution, ALongSignalNeedsScratchOnlyForItsShortKernel) {
  const ConvolutionSpec spec{
      .input = {f32, {50001}}, .kernel = Layout{f32, {31}}, .mode = Mode::same};
  EXPECT_TRUE(convolves_on(device(), spec));
  EXPECT_LT(plan_convolution(spec, device()).scratch_bytes(), 20000U);
}

TEST_P(Convolution, MixesFewAndManyChannels) {
  for (const std::int64_t channels : {3, 9}) {
    EXPECT_TRUE(convolves_on(device(), {.input = {f32, {channels, 2500}},
                                        .kernel = Layout{f32, {2, channels, 6}},
                                        .axes = {-1},
                                        .summed_axis = -2}));
  }
}

TEST_P(Convolution, APreparedKernelServesRunsOnBuffers) {
  ConvolutionSpec spec{.input = {f32, {3, 50}},
                       .kernel = Layout{f32, {3, 7}},
                       .axes = {1},
                       .correlate = true,
                       .kernel_form = KernelForm::prepared};
  const Plan prepare = plan_kernel(spec, device());
  const Plan plan = plan_convolution(spec, device());
  EXPECT_EQ(plan.arguments()[1].name, "prepared");
  const auto room = [&](std::size_t bytes) { return device().allocate(bytes); };
  const Buffer kernel = room(prepare.arguments()[0].bytes);
  const Buffer prepared = room(prepare.arguments()[1].bytes);
  const Buffer input = room(plan.arguments()[0].bytes);
  const Buffer output = room(plan.arguments()[2].bytes);
  const BoundPlan once = prepare.bind({kernel, prepared}, room(prepare.scratch_bytes()));
  const BoundPlan each = plan.bind({input, prepared, output}, room(plan.scratch_bytes()));
  const Array<float> taps = noise({3, 7}, 1);
  kernel.upload(taps);
  once.run();
  for (const std::uint64_t seed : {2, 3}) {
    const Array<float> signal = noise({3, 50}, seed);
    Array<float> result({3, 56});
    input.upload(signal);
    each.run();
    output.download(result);
    EXPECT_LT(error_of(result, direct_sums(spec, values_of(signal), values_of(taps))), 5e-7);
  }
}

TEST_P(Convolution, TemporariesLieInScratchAndCountTowardsItsCap) {
  ConvolutionSpec spec{.input = {f32, {3, 50}}, .kernel = Layout{f32, {3, 7}}, .axes = {1}};
  const Plan plan = plan_convolution(spec, device());
  EXPECT_TRUE(convolves(spec, [&](Memories memory) {
    std::vector<Buffer> buffers;
    for (const std::span<std::byte> bytes : memory) {
      buffers.emplace_back(device().allocate(bytes.size())).upload(bytes);
    }
    const Buffer scratch = device().allocate(plan.scratch_bytes() + 16);
    const BoundPlan bound = plan.bind(buffers, scratch.slice(16, plan.scratch_bytes()));
    bound.run();
    buffers[2].download(memory[2]);
  }));
  spec.max_scratch_bytes = plan.scratch_bytes();
  EXPECT_EQ(plan_convolution(spec, device()).scratch_bytes(), plan.scratch_bytes());
  spec.max_scratch_bytes = 100;
  const std::string least = "at least " + std::to_string(plan.scratch_bytes());
  EXPECT_TRUE(throws(ErrorCode::unsupported, {"max_scratch_bytes is 100", least.c_str()},
                     [&] { plan_convolution(spec, device()); }));
}

TEST_P(Convolution, AKernelMayBeASpectrum) {
  // A delay of one sample, as factors for the half spectrum.
  Complexes factors;
  for (int k = 0; k <= 3; ++k)
    factors.push_back(std::polar(1.0F, -std::numbers::pi_v<float> * k / 3));
  ConvolutionSpec spec{
      .input = {f32, {6}}, .mode = Mode::circular, .kernel_form = KernelForm::spectrum};
  Floats result(6);
  plan_convolution(spec, factors, device()).run({Floats{1, 2, 3, 4, 5, 6}, result});
  EXPECT_LT(error_of(result, {6, 1, 2, 3, 4, 5}), 1e-6);
  spec.kernel = {f32, {4}};
  plan_convolution(spec, device()).run({Floats{1, 2, 3, 4, 5, 6}, Floats{0, 1, 1, 1}, result});
  EXPECT_LT(error_of(result, {-2.5, -1.5, -0.5, 0.5, 1.5, 2.5}), 1e-6);
}

TEST_P(Convolution, EveryArrayMayBeSplit) {
  const auto split = [](const Shape& shape) { return Layout{c64, shape, {}, 0, true}; };
  // Whole, and in frames.
  for (const std::int64_t n : {20, 2100}) {
    EXPECT_TRUE(convolves_on(device(), {.input = split({2, n}),
                                        .kernel = split({5}),
                                        .output = split({2, n}),
                                        .mode = Mode::same,
                                        .correlate = true}));
  }
  const Plan delay = plan_convolution({.input = {f32, {4}},
                                       .kernel = split({3}),
                                       .mode = Mode::circular,
                                       .kernel_form = KernelForm::spectrum},
                                      device());
  EXPECT_EQ(delay.arguments()[2].name, "kernel.imag");
  Floats result(4);
  delay.run({Floats{1, 2, 3, 4}, Floats{1, 0, -1}, Floats{0, -1, 0}, result});
  EXPECT_LT(error_of(result, {4, 1, 2, 3}), 1e-6);
}

TEST_P(Convolution, NormalizedCorrelationGivesAnImpulseAndZeroForZero) {
  const Array<float> reference = noise({16}, 4);
  Array<float> moved({2, 16});
  for (int i = 0; i < 16; ++i) moved(0, (i + 5) % 16) = 1e20F * reference(i);
  Values expected(32);
  expected[5] = 1;
  const ConvolutionOptions options{
      .mode = Mode::circular, .axes = {-1}, .normalize = true, .device = device()};
  EXPECT_LT(error_of(correlate(moved, reference, options), expected), 1e-5);
}

TEST_P(Convolution, StepsSeeTheWholeSignalsPositionsInEveryFrame) {
  const Array<float> signal = noise({2, 3001}, 5);
  const Array<float> kernel = noise({9}, 6);
  const Array<float> gain = noise({3001}, 7);
  ConvolutionSpec spec{.input = signal.layout(), .kernel = kernel.layout(), .mode = Mode::same};
  Values loaded = values_of(signal);
  for (std::size_t i = 0; i < loaded.size(); ++i) loaded[i] += i % 3001 < 2000 ? 1 : 0;
  Values expected = direct_sums(spec, loaded, values_of(kernel));
  for (std::size_t i = 0; i < expected.size(); ++i) expected[i] *= gain[i % 3001];
  spec.load = [](const auto& x) { return x + (step::index(-1) < 2000); };
  spec.store = [&](const auto& x) { return x * step::array("gain", gain.layout()); };
  Array<float> result(signal.shape());
  plan_convolution(spec, device()).run({signal, kernel, result, gain});
  EXPECT_LT(error_of(result, expected), 1e-6);
}

TEST_P(Convolution, StepsSeeTheirOwnAxesBesideASummedOne) {
  for (const std::int64_t channels : {2, 9}) {
    const Array<float> signal = noise({channels, 11}, 1);
    const Array<float> kernel = noise({3, channels, 5}, 2);
    ConvolutionSpec spec{.input = signal.layout(),
                         .kernel = kernel.layout(),
                         .mode = Mode::same,
                         .axes = {-1},
                         .summed_axis = 1,
                         .correlate = true};
    Values weighted = values_of(signal);
    for (std::size_t i = 0; i < weighted.size(); ++i) weighted[i] *= 1U << (i / 11);
    Values expected = direct_sums(spec, weighted, values_of(kernel));
    for (int row = 0; row < 3; ++row) {
      for (int i = 0; i < 11; ++i) expected[11 * row + i] *= row + i;
    }
    spec.spectrum = [](const auto& x) { return x * exp(std::numbers::ln2 * step::index(1)); };
    spec.store = [](const auto& x) { return x * (step::index(0) + step::index(1)); };
    Array<float> result({3, 11});
    plan_convolution(spec, device()).run({signal, kernel, result});
    EXPECT_LT(error_of(result, expected), 2e-6);
  }
}

TEST_P(Convolution, ABareFilterAppliesItsSpectrumStep) {
  const Floats weights{0, 2, 2};
  const ConvolutionSpec spec{.input = {DType::uint8, {4}},
                             .mode = Mode::circular,
                             .spectrum = [&](const auto& x) { return x * step::array(weights); }};
  Floats result(4);
  plan_convolution(spec, device()).run({std::vector<std::uint8_t>{1, 2, 3, 6}, result});
  EXPECT_LT(error_of(result, {-4, -2, 0, 6}), 1e-6);
}

TEST_P(Convolution, AStreamGivesTheFullConvolutionForBlocksOfAnySizes) {
  const Array<float> signal = noise({2, 3300}, 8);
  const Array<float> kernel = noise({40}, 9);
  StreamFilter<float> filter(kernel, device());
  for (int round = 0; round < 2; ++round) {
    Array<float> joined({2, 3339});
    std::int64_t done = 0;
    const auto append = [&](const Array<float>& part) {
      for (std::int64_t i = 0; i < part.shape()[1]; ++i, ++done) {
        for (const int row : {0, 1}) joined(row, done) = part(row, i);
      }
    };
    for (const std::int64_t count : {1, 0, 38, 200, 3000, 61}) {
      append(filter.push(View<const float>(signal.data() + done, {2, count}, {3300, 1})));
    }
    EXPECT_TRUE(refuses({"channels", "(3)", "flush"}, [&] { filter.push(noise({3, 5}, 1)); }));
    append(filter.flush());
    const ConvolutionSpec spec{.input = signal.layout(), .kernel = kernel.layout()};
    EXPECT_LT(error_of(joined, direct_sums(spec, values_of(signal), values_of(kernel))), 1e-6);
  }
}

using ConvolutionOnGpu = DeviceTest;
RINGLET_ON_EVERY_GPU(ConvolutionOnGpu);

TEST_P(ConvolutionOnGpu, StreamsThroughLittleMemory) {
  const Device small = open({.memory_limit = 40000});
  EXPECT_TRUE(convolves_on(small, {.input = {f32, {30000}}, .kernel = Layout{f32, {5}}}));
  EXPECT_TRUE(convolves_on(
      small, {.input = {f32, {30001}}, .kernel = Layout{f32, {5}}, .mode = Mode::circular}));
  EXPECT_TRUE(convolves_on(small, {.input = {c64, {60, 1, 2, 20}, {1, 0, 60, 120}},
                                   .kernel = Layout{f32, {60, 2, 2, 9}},
                                   .mode = Mode::same,
                                   .axes = {3},
                                   .summed_axis = 2}));
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, {"one item", "memory_limit is 40000"}, [&] {
    convolve(noise({128, 128}, 1), noise({3, 3}, 2), {.mode = Mode::circular, .device = small});
  }));
}

ConvolutionOptions on_cpu(Mode mode) { return {.mode = mode, .device = "cpu"}; }

// The values are SciPy's.
TEST(OneCallConvolution, KeepsTheEntriesThatSciPyKeeps) {
  const Floats a{1, 2, 3};
  const Floats b{1, 10, 100, 1000};
  EXPECT_LT(error_of(convolve(a, b, on_cpu(Mode::full)), {1, 12, 123, 1230, 2300, 3000}), 1e-6);
  EXPECT_LT(error_of(convolve(a, b, on_cpu(Mode::same)), {12, 123, 1230}), 1e-6);
  EXPECT_LT(error_of(convolve(a, b, on_cpu(Mode::valid)), {123, 1230}), 1e-6);
  EXPECT_LT(error_of(correlate(a, b, on_cpu(Mode::same)), {2100, 3210, 321}), 1e-6);
  EXPECT_LT(error_of(correlate(a, b, on_cpu(Mode::valid)), {3210, 321}), 1e-6);
  EXPECT_LT(error_of(correlate(b, a, on_cpu(Mode::circular)), {321, 3210, 2103, 1032}), 1e-6);
}

TEST(OneCallConvolution, PromotesTypesAndKeepsAnEmptyBatch) {
  const std::vector<std::uint8_t> bytes{1, 255};
  const Array<std::complex<double>> mixed = correlate(bytes, Complexes{{0, 1}}, on_cpu(Mode::full));
  EXPECT_LT(error_of(mixed, {{0, -1}, {0, -255}}), 1e-15);
  const Array<double> whole = convolve(bytes, bytes, on_cpu(Mode::full));
  EXPECT_LT(error_of(whole, {1, 510, 65025}), 1e-15);
  EXPECT_EQ(convolve(Array<float>({0, 5}), Floats{1, 2}, {.axes = {1}, .device = "cpu"}).shape(),
            (Shape{0, 6}));
}

TEST(OneCallConvolution, ANanStaysInItsOwnItem) {
  Array<float> signals = noise({5, 40}, 1);
  const ConvolutionOptions options{.axes = {1}, .device = "cpu"};
  const Array<float> before = convolve(signals, Floats{1, 2, 3}, options);
  signals(4, 7) = std::nanf("");
  const Array<float> after = convolve(signals, Floats{1, 2, 3}, options);
  EXPECT_TRUE(std::equal(before.begin(), &before(4, 0), after.begin()));
  EXPECT_TRUE(std::isnan(after(4, 7)));
}

TEST(ConvolutionErrors, NameTheCauseAndTheRemedy) {
  const Layout image{f32, {6, 8}};
  const Layout small{f32, {3, 3}};
  const Layout tall{f32, {7, 3}};
  const std::vector<std::pair<const char*, ConvolutionSpec>> cases{
      {"no axes", {.input = {f32}, .kernel = Layout{f32}}},
      {"length 0", {.input = {f32, {0}}, .kernel = small}},
      {"axis 2 is out of range", {.input = image, .kernel = small, .axes = {2}}},
      {"twice", {.input = image, .kernel = small, .axes = {1, -1}}},
      {"do not broadcast along axis 0", {.input = image, .kernel = small, .axes = {1}}},
      {"mode valid", {.input = image, .kernel = tall, .mode = Mode::valid}},
      {"no longer than the input", {.input = image, .kernel = tall, .mode = Mode::circular}},
      {"also convolved", {.input = image, .kernel = small, .summed_axis = 0}},
      {"neither a kernel nor", {.input = image}},
      {"correlate needs a kernel", {.input = image, .correlate = true}},
      {"mode to circular", {.input = image, .kernel = image, .kernel_form = KernelForm::spectrum}},
      {"has 5 entries",
       {.input = image,
        .kernel = image,
        .mode = Mode::circular,
        .kernel_form = KernelForm::spectrum}},
      {"float32 (8, 10)", {.input = image, .kernel = small, .output = image}},
      {"would overlap", {.input = image, .kernel = small, .output = Layout{f32, {8, 10}, {5, 1}}}},
  };
  for (const auto& entry : cases) {
    EXPECT_TRUE(refuses({entry.first}, [&] { plan_convolution(entry.second, "cpu"); }));
  }
  EXPECT_TRUE(refuses({"complex"}, [] { StreamFilter<float>(Complexes{1}, "cpu"); }));
}

TEST(ConvolutionErrors, AnOutputMayTouchButNotOverlapWhatIsRead) {
  const Plan plan = plan_convolution(
      {.input = {f32, {5000}}, .kernel = Layout{f32, {3}}, .mode = Mode::same}, "cpu");
  Floats memory(10003, 1);
  const std::span<float> all(memory);
  plan.run({all.first(5000), all.last(3), all.subspan(5000, 5000)});
  EXPECT_NEAR(memory[7000], 3, 1e-5);
  EXPECT_TRUE(refuses({"output overlaps input"}, [&] {
    plan.run({all.first(5000), all.last(3), all.subspan(4999, 5000)});
  }));
  EXPECT_TRUE(refuses({"output overlaps kernel"}, [&] {
    plan.run({all.first(5000), all.last(3), all.subspan(5001, 5000)});
  }));
}

}  // namespace
}  // namespace ringlet::testing
