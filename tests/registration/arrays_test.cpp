// Sizes, pixel types, layouts and plans.
#include <string>

#include "registration/fixture.hpp"
#include "ringlet/error.hpp"

namespace ringlet::testing {
namespace {

using Arrays = RegistrationTest;
RINGLET_ON_EVERY_DEVICE(Arrays);

using Size = std::array<std::int64_t, 2>;

TEST_P(Arrays, AnySize) {
  for (const Size& size : cases<Size>(4, {{17, 19},
                                          {257, 515},
                                          {1, 300},
                                          {5003, 7},
                                          {47, 47},
                                          {33, 100},
                                          {130, 22},
                                          {301, 1},
                                          {2, 200},
                                          {5, 9001}})) {
    SCOPED_TRACE(::testing::PrintToString(size));
    const ImagePairs pairs = noise_pairs({.pairs = 3, .rows = size[0], .columns = size[1]});
    // Under a phone's limits, the interpreter takes the sub-pixel kernels in far less time.
    if (GetParam().profile.empty()) expect_found(run(pairs), pairs.shifts, 0.01);
    expect_found(run(pairs, false), pairs.shifts, 0);
  }
}

TEST_P(Arrays, TinyImagesStayInBoundsAndAreNotReliable) {
  for (const Size& size :
       cases<Size>(3, {{1, 1}, {2, 1}, {4, 5}, {1, 2}, {2, 2}, {3, 3}, {1, 7}, {6, 3}})) {
    SCOPED_TRACE(::testing::PrintToString(size));
    const Shape shape{50, size[0], size[1]};
    for (const bool subpixel : {true, false}) {
      const Results results = run(white_noise(shape, 1), white_noise(shape, 2), subpixel);
      expect_unreliable(results);
      for (const Registration& result : results) {
        EXPECT_LE(std::abs(result.shift[0]), size[0] / 2);
        EXPECT_LE(std::abs(result.shift[1]), size[1] / 2);
      }
    }
  }
}

TEST_P(Arrays, ALargeImage) {
  const std::int64_t side = brief() ? 1000 : 4000;
  const ImagePairs pairs = noise_pairs({.rows = side, .columns = side + 21, .reach = 0.1});
  const Results results = run(converted<std::uint16_t>(pairs.reference, 1, 60000),
                              converted<std::uint8_t>(pairs.moved));
  expect_found(results, pairs.shifts, 0.001);
  EXPECT_NEAR(results[0].confidence, 1, 1e-3);
}

TEST_P(Arrays, MorePairsThanAGridAxisHolds) {
  constexpr std::int64_t pairs = 66000;
  const ImagePairs one = noise_pairs({.rows = 8, .columns = 8});
  const Shape shape{pairs, 8, 8};
  const Results results = run(one.reference, View(one.moved.data(), shape, {0, 8, 1}), false);
  ASSERT_EQ(results.size(), pairs);
  EXPECT_EQ(error_of(results.front(), one.shifts[0]), 0);
  expect_same(results, Results(pairs, results.front()));
}

TEST_P(Arrays, EveryPixelType) {
  // Odd sizes put rows and pairs of narrow pixels at every alignment.
  for (const Size& size : cases<Size>(2, {{17, 19}, {201, 183}, {45, 47}})) {
    const ImagePairs pairs = noise_pairs({.pairs = 5, .rows = size[0], .columns = size[1]});
    const auto& [reference, moved, shifts] = pairs;
    const Results expected = read(reference, moved);
    expect_found(expected, shifts, 0.01);
    expect_same(read(converted<std::uint8_t>(reference), converted<std::uint16_t>(moved, 257)),
                expected, 1e-4F);
    expect_same(read(converted<std::uint16_t>(reference, 257), converted<std::uint8_t>(moved)),
                expected, 1e-4F);
    if (device().info().float64) {
      expect_same(read(converted<double>(reference), converted<double>(moved)), expected, 1e-4F);
    }
  }
}

TEST_P(Arrays, AllAgainstOne) {
  const Array<float> picture = white_noise({512, 512}, 1);
  const float* corner = &picture(100, 100);
  std::vector<TrueShift> shifts(5);
  for (int pair = 0; pair < 5; ++pair) shifts[pair] = {2.0 - pair, pair - 2.0};
  for (const std::int64_t side : cases<std::int64_t>(2, {20, 200, 64})) {
    const View moved(corner - 2 * 512 + 2, {5, side, side}, {512 - 1, 512, 1});
    expect_found(read(View(corner, {side, side}, {512, 1}), moved), shifts, 0.01);
    expect_found(read(View(corner, {1, side, side}, {7, 512, 1}), moved), shifts, 0.01);
  }
}

TEST_P(Arrays, StridedViews) {
  for (const Size& size : cases<Size>(2, {{16, 20}, {180, 200}, {48, 64}})) {
    const std::int64_t rows = size[0];
    const std::int64_t columns = size[1];
    const ImagePairs pairs =
        noise_pairs({.pairs = 5, .rows = rows, .columns = columns, .noise = 10});
    const Array<std::uint8_t> reference = converted<std::uint8_t>(pairs.reference, 0.5, 64);
    const Array<std::uint8_t> moved = converted<std::uint8_t>(pairs.moved, 0.5, 64);
    const Results plain = read(reference, moved);

    Results transposed = plain;
    for (Registration& result : transposed) std::swap(result.shift[0], result.shift[1]);
    const auto transpose = [&](const auto& images) {
      return View(images.data(), {5, columns, rows}, {rows * columns, 1, columns});
    };
    expect_same(read(transpose(reference), transpose(moved)), transposed, 1e-3F);

    Results reversed(plain.rbegin(), plain.rend());
    for (Registration& result : reversed) result.shift = {-result.shift[0], -result.shift[1]};
    const auto reverse = [&](const auto& images) {
      return View(images.end() - 1, images.shape(), {-rows * columns, -columns, -1});
    };
    expect_same(read(reverse(reference), reverse(moved)), reversed, 1e-3F);

    Array<std::uint8_t> colour({5, rows, columns, 3});
    for (std::size_t pixel = 0; pixel < moved.size(); ++pixel) colour[3 * pixel + 1] = moved[pixel];
    expect_same(read(reference,
                     View(colour.data() + 1, moved.shape(), {rows * columns * 3, columns * 3, 3})),
                plain, 1e-4F);
  }
}

TEST_P(Arrays, AnEmptyBatch) {
  const Array<float> none({0, 16, 16});
  EXPECT_TRUE(run(none, none).empty());
}

TEST_P(Arrays, AgreesWithTheCpuAndWithItself) {
  for (const std::int64_t side : cases<std::int64_t>(2, {64, 200, 45, 128})) {
    const ImagePairs pairs = cut_pairs({.pairs = 10, .rows = side, .columns = side, .noise = 1});
    const Results results = run(pairs);
    expect_same(run(pairs), results);
    expect_same(results, register_batch(pairs.reference, pairs.moved, {.device = "cpu"}), 2e-3F);
  }
}

TEST_P(Arrays, APlanRunsOnDeviceMemory) {
  const ImagePairs pairs = cut_pairs({.pairs = 5, .rows = 200, .columns = 180});
  const Plan plan = plan_registration(
      {.reference = pairs.reference.layout(), .moved = pairs.moved.layout(), .batch = true},
      device());
  std::vector<Buffer> buffers;
  for (const Argument& argument : plan.arguments()) {
    buffers.push_back(device().allocate(argument.bytes));
  }
  buffers[0].upload(pairs.reference);
  buffers[1].upload(pairs.moved);
  const BoundPlan bound = plan.bind(buffers, device().allocate(plan.scratch_bytes()));
  // The second run meets the first one's scratch.
  for (int repeat = 0; repeat < 2; ++repeat) {
    bound.run();
    std::vector<std::array<float, 4>> rows(5);
    buffers[2].download(rows);
    Results results;
    for (const auto& row : rows) results.push_back({{row[0], row[1]}, row[2], row[3] == 1});
    expect_found(results, pairs.shifts, 0.02);
  }
}

TEST_P(Arrays, ScratchCanBeCapped) {
  const ImagePairs pairs = noise_pairs({.pairs = 2, .rows = 640, .columns = 640});
  RegistrationSpec spec{.reference = pairs.reference.layout(),
                        .moved = pairs.moved.layout(),
                        .batch = true,
                        .subpixel = !brief(),
                        .max_scratch_bytes = 1000};
  std::size_t least = 0;
  try {
    plan_registration(spec, device());
  } catch (const Error& error) {
    const std::string message = error.what();
    ASSERT_NE(message.find("max_scratch_bytes"), std::string::npos) << message;
    least = std::stoull(message.substr(message.find_first_of("0123456789", message.find("least"))));
  }
  ASSERT_GT(least, 1000);
  spec.max_scratch_bytes = least;
  const Plan plan = plan_registration(spec, device());
  EXPECT_LE(plan.scratch_bytes(), least);
  std::vector<std::array<float, 4>> rows(2);
  plan.run({pairs.reference, pairs.moved, rows});
  for (int pair = 0; pair < 2; ++pair) {
    EXPECT_LT(error_of({{rows[pair][0], rows[pair][1]}}, pairs.shifts[pair]), 0.01);
  }
}

TEST(Threads, DoNotChangeTheResult) {
  for (const PairRecipe& recipe :
       {PairRecipe{.pairs = 100, .noise = 20},
        PairRecipe{.pairs = 1, .rows = 500, .columns = 400, .noise = 20},
        PairRecipe{.pairs = 2, .rows = 700, .columns = 900, .noise = 20}}) {
    const ImagePairs pairs = noise_pairs(recipe);
    const auto on = [&](int threads) {
      return register_batch(pairs.reference, pairs.moved,
                            {.device = Device("cpu", {.threads = threads})});
    };
    const Results alone = on(1);
    expect_found(alone, pairs.shifts, 0.05);
    expect_same(on(3), alone);
  }
}

TEST(Refusals, NameTheFault) {
  const Array<float> image({8, 9});
  const Array<float> stack({3, 8, 9});
  const Array<float> stacks({2, 3, 8, 9});
  const Array<float> line({9});
  const RegistrationOptions cpu{.device = "cpu"};
  expect_refusal([&] { register_pair(image, Array<float>({9, 8}), cpu); }, "same shape");
  expect_refusal([&] { register_pair(stacks, stacks, cpu); }, "1 to 3 axes");
  expect_refusal([&] { register_batch(line, line, cpu); }, "an axis for the pairs");
  expect_refusal([&] { register_batch(Array<float>({2, 8, 9}), stack, cpu); }, "one for all");
  expect_refusal(
      [&] {
        register_pair(Array<float>({0, 9}), Array<float>({0, 9}), cpu);
      },
      "at least one pixel");
  expect_refusal(
      [&] {
        register_pair(Array<std::complex<float>>({8, 9}), image, cpu);
      },
      "reference is complex64");
}

}  // namespace
}  // namespace ringlet::testing
