// Pictures that lead phase correlation astray.
#include <limits>

#include "registration/fixture.hpp"

namespace ringlet::testing {
namespace {

using Pictures = RegistrationTest;
RINGLET_ON_DEVICES(Pictures, devices_at_their_own_limits());

// A Gaussian blur of a square picture that wraps around.
Array<float> blurred(Array<float> picture, double sigma) {
  const std::int64_t side = picture.shape()[0];
  const auto reach = static_cast<std::int64_t>(5 * sigma);
  for (int axis = 0; axis < 2; ++axis) {
    Array<float> transposed(picture.shape());
    for (std::int64_t step = -reach; step <= reach; ++step) {
      const auto weight = static_cast<float>(std::exp(-0.5 * step * step / (sigma * sigma)));
      for (std::int64_t y = 0; y < side; ++y) {
        const float* row = &picture[(y + step + side) % side * side];
        for (std::int64_t x = 0; x < side; ++x) transposed[x * side + y] += weight * row[x];
      }
    }
    picture = transposed;
  }
  return picture;
}

TEST_P(Pictures, EachPairOfABatchHasItsOwnShift) {
  const ImagePairs pairs = cut_pairs({.pairs = 64});
  expect_found(run(pairs), pairs.shifts, 0.1);
}

TEST_P(Pictures, ABlobWhoseSpectrumVanishes) {
  const ImagePairs whole = blob_pair(64, 4, {2, -3});
  expect_found(run(whole), whole.shifts, 0.01);
  expect_found(run(whole, false), whole.shifts, 0);
  for (const double sigma : {1.5, 4.0, 8.0}) {
    const ImagePairs pairs = blob_pair(64, sigma, {2.3, -3.6});
    expect_found(run(pairs), pairs.shifts, 0.03);
  }
}

TEST_P(Pictures, BlurredBlobs) {
  Array<float> blobs = blurred(converted<float>(white_noise({256, 256}, 2), 1, -127.5), 6);
  for (float& pixel : blobs) pixel = pixel > 0 ? 1 : 0;
  const ImagePairs pairs = crop_pair(blurred(blobs, 3), 236, 236, 5, 3);
  expect_found(run(pairs), pairs.shifts, 0.01);
  expect_found(run(pairs, false), pairs.shifts, 0);
}

TEST_P(Pictures, IdenticalOddImages) {
  const Array<float> images = cut_pairs({.pairs = 5, .rows = 45, .columns = 45}).reference;
  for (const bool subpixel : {true, false}) {
    const Results results = run(images, images, subpixel);
    expect_found(results, std::vector<TrueShift>(5), 1e-4);
    for (const Registration& result : results) EXPECT_NEAR(result.confidence, 1, 1e-3);
  }
}

TEST_P(Pictures, ConstantImagesGiveZeros) {
  const Array<float> texture = white_noise({1, 45, 45}, 1);
  const Results zeros{{{0, 0}, 0, false}};
  for (const bool subpixel : {true, false}) {
    for (const double level : {0.0, 0.1, 255.0, -3e30}) {
      const Array<float> constant = converted<float>(texture, 0, level);
      expect_same(run(constant, constant, subpixel), zeros);
      expect_same(run(constant, texture, subpixel), zeros);
      expect_same(run(texture, constant, subpixel), zeros);
    }
  }
}

TEST_P(Pictures, UnrelatedImagesAreNotReliable) {
  for (const std::int64_t side : {16, 64}) {
    const std::int64_t count = sample(500);
    const Shape shape{count, side, side};
    // Neighbours in the stack come from different photographs.
    const Array<float> crops =
        cut_pairs({.pairs = count + 1, .rows = side, .columns = side}).reference;
    for (const bool subpixel : {true, false}) {
      expect_unreliable(run(white_noise(shape, 1), white_noise(shape, 2), subpixel));
      expect_unreliable(
          run(View(crops.data(), shape), View(crops.data() + side * side, shape), subpixel));
    }
  }
}

TEST_P(Pictures, ALoneEdgeIsNotReliable) {
  for (const std::int64_t side : cases<std::int64_t>(2, {64, 128, 32})) {
    for (const float noise : {0.0F, 0.03F}) {
      const Shape shape{1, side, side};
      const auto edge = [&](std::int64_t column) {
        Array<float> image = converted<float>(white_noise(shape, column), noise);
        for (std::int64_t pixel = 0; pixel < side * side; ++pixel) {
          if (pixel % side >= column) image[pixel] += 200;
        }
        return image;
      };
      expect_unreliable(run(edge(side / 2), edge(side / 2 + 3)));
    }
  }
}

TEST_P(Pictures, AnAnswerThatStillCreepsIsNotReliable) {
  const auto waves = [](std::int64_t top, std::int64_t left) {
    Array<float> image({1, 64, 64});
    for (std::int64_t y = 0; y < 64; ++y) {
      for (std::int64_t x = 0; x < 64; ++x) {
        image[64 * y + x] =
            static_cast<float>(std::sin((left + x) / 30.0) + std::cos((top + y) / 25.0));
      }
    }
    return image;
  };
  expect_unreliable(run(waves(50, 50), waves(47, 55)));
}

TEST_P(Pictures, BadPixelsSpoilOnlyTheirOwnPair) {
  using Limits = std::numeric_limits<float>;
  constexpr int pixels = 45 * 45;
  const ImagePairs clean = cut_pairs({.pairs = 5, .rows = 45, .columns = 45});
  for (const bool subpixel : {true, false}) {
    Results expected = run(clean, subpixel);
    expected[1] = expected[3] = {{0, 0}, 0, false};
    for (const float bad : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
      for (const int place : {0, 700, pixels / 2, pixels - 1}) {
        ImagePairs pairs = clean;
        pairs.reference[pixels + place] = bad;
        pairs.moved[3 * pixels + place] = bad;
        expect_same(run(pairs, subpixel), expected);
      }
    }
  }
}

TEST_P(Pictures, ExtremeValuesGiveFiniteNumbers) {
  const ImagePairs pairs = cut_pairs({.pairs = 5});
  for (const double gain : {1e-44, 1e-38, 1e-35, 1e31, 1e33, 1e36}) {
    for (const Registration& result :
         run(converted<float>(pairs.reference, gain), converted<float>(pairs.moved, -gain))) {
      expect_sane(result);
    }
  }
}

TEST_P(Pictures, GainAndOffsetDoNotMatter) {
  const ImagePairs pairs = cut_pairs({.pairs = 5});
  const Results expected = run(pairs);
  for (const double gain : {1e-20, 1.0, 1e20}) {
    for (const double other_gain : {1e-20, 1e20}) {
      expect_same(run(converted<float>(pairs.reference, gain, 60000 * gain),
                      converted<float>(pairs.moved, other_gain, -100 * other_gain)),
                  expected, 1e-3F);
    }
  }
}

TEST_P(Pictures, WhiteNoiseCroppedOrRolled) {
  for (const std::int64_t side : cases<std::int64_t>(1, {64, 32, 128})) {
    ImagePairs pairs = noise_pairs({.pairs = 20, .rows = side, .columns = side, .reach = 0.25});
    expect_found(run(pairs, false), pairs.shifts, 0);
    expect_found(run(pairs), pairs.shifts, 0.01);
    for (std::int64_t pair = 0; pair < 20; ++pair) {
      const auto from = [&](std::int64_t position, int axis) {
        return (position - std::lround(pairs.shifts[pair][axis]) + side) % side;
      };
      for (std::int64_t y = 0; y < side; ++y) {
        for (std::int64_t x = 0; x < side; ++x) {
          pairs.moved(pair, y, x) = pairs.reference(pair, from(y, 0), from(x, 1));
        }
      }
    }
    expect_found(run(pairs, false), pairs.shifts, 0);
  }
}

}  // namespace
}  // namespace ringlet::testing
