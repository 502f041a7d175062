// Signals and volumes, limits on the shift, and motion fields.
#include <cstdio>

#include "registration/scenes.hpp"

namespace ringlet::testing {
namespace {

using Ranks = RegistrationTest;
RINGLET_ON_DEVICES(Ranks, devices_at_their_own_limits());

TEST_P(Ranks, SignalsAndVolumesOfAnySize) {
  for (const Shape& shape : cases<Shape>(2, {{301},
                                             {9, 14, 17},
                                             {40001},
                                             {33, 40, 47},
                                             {16, 16, 16},
                                             {4096},
                                             {1, 40, 50},
                                             {40, 1, 50},
                                             {300, 70, 5}})) {
    SCOPED_TRACE(::testing::PrintToString(shape));
    const Scenes whole = texture_pairs(3, shape, 1);
    expect_found(run(whole.reference, whole.moved, false), whole, 0);
    const Scenes halves = texture_pairs(3, shape, 2, 0.5F);
    expect_found(run(halves.reference, halves.moved), halves, 0.1);
  }
}

// The figures of docs/registration.md. Other devices are held to the CPU's results elsewhere.
TEST(Calibration, AccuracyOfSignalsAndVolumes) {
  struct Case {
    Shape shape;
    std::int64_t pairs;
    double most_error;
  };
  for (const Case& test : {Case{{256}, 1000, 0.03}, Case{{1024}, 200, 0.01},
                           Case{{16, 16, 16}, 100, 0.03}, Case{{32, 32, 32}, 20, 0.01}}) {
    const Scenes scenes =
        texture_pairs(test.pairs, test.shape, test.shape.size() == 1 ? 4 : 2, 0.8F);
    const Results results = register_batch(scenes.reference, scenes.moved, {.device = "cpu"});
    double squares = 0;
    double reliable = 0;
    for (std::size_t pair = 0; pair < results.size(); ++pair) {
      squares += std::pow(worst_error(results[pair], scenes.shifts[pair]), 2);
      reliable += results[pair].reliable ? 1 : 0;
    }
    const double rms = std::sqrt(squares / test.pairs);
    std::printf("%s: RMS %.4f, reliable %.1f%%\n", ::testing::PrintToString(test.shape).c_str(),
                rms, 100 * reliable / test.pairs);
    EXPECT_LT(rms, test.most_error);
    EXPECT_GE(reliable, 0.95 * test.pairs);
  }
}

void expect_neighbours_unreliable(const float* stack, std::int64_t pairs, Shape shape) {
  SCOPED_TRACE(::testing::PrintToString(shape));
  const float* later = stack + size_of(shape);
  shape.insert(shape.begin(), pairs);
  for (const bool subpixel : {true, false}) {
    expect_unreliable(register_batch(View(stack, shape), View(later, shape),
                                     {.subpixel = subpixel, .device = "cpu"}));
  }
}

TEST(Calibration, UnrelatedSignalsAndVolumesAreNotReliable) {
  for (const Shape& shape : std::vector<Shape>{
           {16}, {64}, {256}, {4096}, {8, 8, 8}, {16, 16, 16}, {32, 32, 32}, {6, 40, 40}}) {
    const std::int64_t pairs = (quick_run() ? 50000 : 200000) / size_of(shape);
    for (const float memory : {0.0F, 0.97F}) {
      expect_neighbours_unreliable(texture_pairs(pairs + 1, shape, 1, memory).reference.data(),
                                   pairs, shape);
    }
  }
  // Rows of photographs, each against a row of another one.
  for (const std::int64_t length : {32, 64, 128, 256}) {
    const Array<float> rows = cut_pairs({.pairs = 2001, .rows = 1, .columns = length}).reference;
    expect_neighbours_unreliable(rows.data(), 2000, {length});
  }
}

TEST(Calibration, UnrelatedVolumesOfAFewSpecksAreNotReliable) {
  constexpr std::int64_t side = 48;
  Array<float> specks({9, side, side, side});
  std::mt19937 random(1);
  for (int speck = 0; speck < 9 * 40; ++speck) specks[random() % specks.size()] = 1;
  expect_neighbours_unreliable(specks.data(), 8, {side, side, side});
}

TEST(Calibration, AVolumeWithNoDetailAlongOneAxisIsNotReliable) {
  const ImagePairs pairs = noise_pairs({.rows = 48, .columns = 48});
  for (const std::int64_t depth : {12, 48}) {
    const auto extruded = [&](const Array<float>& image) {
      return View(image.data(), {depth, 48, 48}, {0, 48, 1});
    };
    expect_unreliable(
        {register_pair(extruded(pairs.reference), extruded(pairs.moved), {.device = "cpu"})});
  }
}

using Limits = RegistrationTest;
RINGLET_ON_DEVICES(Limits, devices_at_their_own_limits());

TEST_P(Limits, HideAStrongerPeakBeyondThem) {
  for (const std::int64_t side : cases<std::int64_t>(1, {64, 200})) {
    // Two layers, of which the fainter moves less.
    ImagePairs pair = crop_pair(white_noise({256, 256}, 1), side, side, -2, 1);
    const ImagePairs strong = crop_pair(white_noise({256, 256}, 2), side, side, 1, -5);
    for (std::size_t pixel = 0; pixel < pair.moved.size(); ++pixel) {
      pair.reference[pixel] += 1.2F * strong.reference[pixel];
      pair.moved[pixel] += 1.2F * strong.moved[pixel];
    }
    for (const bool subpixel : {true, false}) {
      const auto within = [&](const Shape& limit) {
        return register_batch(pair.reference, pair.moved, {subpixel, limit, device()});
      };
      expect_found(within({3, 4}), pair.shifts, 0.25);
      if (!brief()) expect_found(within({1000}), strong.shifts, 0.25);
    }
  }
}

TEST_P(Limits, HoldTheResultAndAShiftBeyondThemIsNotReliable) {
  const ImagePairs pair = blob_pair(64, 2, {3.8, -1.2});
  for (const bool subpixel : {true, false}) {
    const Results results =
        register_batch(pair.reference, pair.moved, {subpixel, {3, 4}, device()});
    expect_unreliable(results);
    EXPECT_EQ(results[0].shift[0], 3);
    EXPECT_NEAR(results[0].shift[1], -1.2, 0.25);
  }
}

TEST(Limit, OfZeroLetsStripesBeReliable) {
  const Scenes line = texture_pairs(1, {128}, 4, 0.8F);
  const auto stripes = [](const Array<float>& row) { return View(row.data(), {128, 128}, {0, 1}); };
  const auto within = [&](const Shape& limit) {
    return register_pair(stripes(line.reference), stripes(line.moved), {true, limit, "cpu"});
  };
  EXPECT_FALSE(within({}).reliable);
  expect_found({within({0, 20})}, std::vector{TrueShift{0, line.shifts[0][0]}}, 0.05);
}

using Windows = RegistrationTest;
RINGLET_ON_DEVICES(Windows, devices_at_their_own_limits());

TEST_P(Windows, FollowEachPartOfThePicture) {
  // The left half moves down and the right half to the left.
  const Array<float> picture = white_noise({256, 256}, 1);
  ImagePairs pair = crop_pair(picture, 70, 128, 2, 0);
  for (std::int64_t y = 0; y < 70; ++y) {
    for (std::int64_t x = 64; x < 128; ++x) pair.moved(0, y, x) = picture(94 + y, 64 + x + 3);
  }
  const Results field =
      register_windows(View(pair.reference.data(), {70, 128}), View(pair.moved.data(), {70, 128}),
                       {32}, {}, {.device = device()});
  ASSERT_EQ(field.size(), 3 * 7);
  for (std::int64_t index = 0; index < 21; ++index) {
    const std::int64_t x = index % 7 * 16;
    EXPECT_EQ(field[index].origin, (Shape{index / 7 * 16, x}));
    if (x != 48) expect_found({field[index]}, {x < 48 ? TrueShift{2, 0} : TrueShift{0, -3}}, 0.02);
  }
}

TEST_P(Windows, OfABatchAreAsIfCutOut) {
  struct Case {
    Shape shape;
    Shape window;
    Shape step;
    std::int64_t count;
  };
  for (const Case& test : cases<Case>(1, {{{20, 13, 30}, {10, 12, 10}, {5, 2, 19}, 6},
                                          {{1000}, {301}, {100}, 7},
                                          {{230, 260}, {200, 180}, {30, 27}, 6}})) {
    Scenes scenes = texture_pairs(2, test.shape, 2, 0.5F);
    const RegistrationSpec spec{.reference = scenes.reference.layout(),
                                .moved = scenes.moved.layout(),
                                .batch = true,
                                .subpixel = !brief(),
                                .window = test.window,
                                .step = test.step};
    const Plan plan = plan_registration(spec, device());
    std::vector<float> rows(plan.arguments().back().layout.size());
    plan.run({scenes.reference, scenes.moved, rows});
    const Results field = read_registrations(spec, rows);
    ASSERT_EQ(field.size(), 2 * test.count);
    for (std::int64_t index = 0; index < 2 * test.count; ++index) {
      const auto cut = [&](const Array<float>& stack) {
        const float* image = &stack[index / test.count * size_of(test.shape)];
        Array<float> window(test.window);
        for (std::int64_t pixel = 0; pixel < std::ssize(window); ++pixel) {
          window[pixel] = image[place_in(test.shape, test.window, pixel, field[index].origin)];
        }
        return window;
      };
      expect_same(
          {field[index]},
          {register_pair(cut(scenes.reference), cut(scenes.moved), {spec.subpixel, {}, "cpu"})},
          2e-3F);
    }
  }
}

TEST(Refusals, OfWindowsAndLimits) {
  const Array<float> image({8, 9});
  const RegistrationOptions cpu{.device = "cpu"};
  expect_refusal([&] { register_windows(image, image, {9}, {}, cpu); }, "only (8, 9)");
  expect_refusal([&] { register_windows(image, image, {}, {}, cpu); }, "window is empty");
  expect_refusal([&] { register_windows(image, image, {0}, {}, cpu); }, "at least 1");
  expect_refusal([&] { register_windows(image, image, {4}, {1, 0}, cpu); }, "step is (1, 0)");
  expect_refusal([&] { register_windows(image, image, {2, 2, 2}, {}, cpu); }, "one for each axis");
  expect_refusal([&] { register_pair(image, image, {true, {-1}, "cpu"}); }, "max_shift");
  RegistrationSpec spec{image.layout(), image.layout()};
  expect_refusal([&] { read_registrations(spec, std::vector<float>(3)); }, "(1, 4)");
  spec.step = {2};
  expect_refusal([&] { plan_registration(spec, "cpu"); }, "no window");
  const Layout endless{DType::uint8, {(1 << 23) + 1}};
  expect_refusal([&] { plan_registration({endless, endless}, "cpu"); }, "up to 8388608");
}

}  // namespace
}  // namespace ringlet::testing
