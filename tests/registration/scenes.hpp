// Pairs of any rank with known shifts.
#pragma once

#include <random>

#include "registration/fixture.hpp"

namespace ringlet::testing {

// Two stacks (pairs, …).
struct Scenes {
  Array<float> reference;
  Array<float> moved;
  std::vector<std::vector<double>> shifts;
};

inline std::int64_t size_of(const Shape& shape) {
  return static_cast<std::int64_t>(Layout{DType::float32, shape}.size());
}

// Where entry `index` of a box lies in an array of `outer` shape, if the box starts at `corner` and
// takes every `step`-th entry.
inline std::int64_t place_in(const Shape& outer, const Shape& box, std::int64_t index,
                             const Shape& corner, std::int64_t step = 1) {
  std::int64_t place = 0;
  std::int64_t stride = 1;
  for (std::size_t axis = box.size(); axis-- > 0; index /= box[axis], stride *= outer[axis]) {
    place += (corner[axis] + index % box[axis] * step) * stride;
  }
  return place;
}

// Two crops of a random texture for each pair, summed over blocks of `block` pixels a side. So the
// shifts are multiples of 1/block, up to an eighth of each side. `memory`, below 1, smooths the
// texture: each pixel takes on so much of its neighbour along each axis.
inline Scenes texture_pairs(std::int64_t pairs, const Shape& shape, int block, float memory = 0) {
  Shape stack = shape;
  stack.insert(stack.begin(), pairs);
  Scenes scenes{Array<float>(stack), Array<float>(stack), {}};
  Shape outer;
  for (const std::int64_t side : shape) outer.push_back(block * (side + side / 8 * 2));
  const Shape cell(shape.size(), block);
  const std::int64_t pixels = size_of(shape);
  const std::int64_t parts = size_of(cell);
  std::mt19937 random(1);
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    Array<float> texture = converted<float>(white_noise(outer, random()), 1, -127.5);
    std::size_t stride = texture.size();
    Shape still;
    Shape moved;
    std::vector<double>& shift = scenes.shifts.emplace_back();
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      stride /= outer[axis];
      for (auto at = stride; at < texture.size(); ++at)
        texture[at] += memory * texture[at - stride];
      still.push_back(shape[axis] / 8 * block);
      moved.push_back(static_cast<std::int64_t>(random() % (2 * still.back() + 1)));
      shift.push_back(static_cast<double>(still.back() - moved.back()) / block);
    }
    for (std::int64_t part = 0; part < parts; ++part) {
      const float* first = &texture[place_in(outer, cell, part, Shape(shape.size()))];
      for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
        scenes.reference[pair * pixels + pixel] +=
            first[place_in(outer, shape, pixel, still, block)];
        scenes.moved[pair * pixels + pixel] += first[place_in(outer, shape, pixel, moved, block)];
      }
    }
  }
  return scenes;
}

// The largest along any axis, in pixels.
inline double worst_error(const Registration& result, const std::vector<double>& truth) {
  double error = 0;
  for (std::size_t axis = 0; axis < truth.size(); ++axis) {
    error = std::max(error, std::abs(result.shift.at(axis) - truth[axis]));
  }
  return error;
}

inline void expect_found(const Results& results, const Scenes& scenes, double tolerance) {
  ASSERT_EQ(results.size(), scenes.shifts.size());
  for (std::size_t pair = 0; pair < results.size(); ++pair) {
    EXPECT_LE(worst_error(results[pair], scenes.shifts[pair]), tolerance) << "pair " << pair;
    EXPECT_TRUE(results[pair].reliable) << "pair " << pair;
  }
}

}  // namespace ringlet::testing
