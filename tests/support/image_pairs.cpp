#include "support/image_pairs.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <stdexcept>

namespace ringlet::testing {
namespace {

using Point = std::array<std::int64_t, 2>;

const std::vector<Array<float>>& photographs() {
  static const std::vector<Array<float>> all{
      read_picture("photos/astronaut.png"), read_picture("photos/brick.png"),
      read_picture("photos/camera.png"), read_picture("photos/grass.png"),
      read_picture("photos/gravel.png")};
  return all;
}

ImagePairs empty_pairs(std::int64_t pairs, std::int64_t rows, std::int64_t columns) {
  return {Array<float>({pairs, rows, columns}), Array<float>({pairs, rows, columns}), {}};
}

void crop(const Array<float>& picture, const Point& corner, int block, Array<float>& stack,
          std::int64_t index) {
  const std::int64_t rows = stack.shape()[1];
  const std::int64_t columns = stack.shape()[2];
  const std::int64_t pitch = picture.shape()[1];
  float* to = stack.data() + index * rows * columns;
  for (std::int64_t y = 0; y < rows * block; ++y) {
    const float* from = picture.data() + (corner[0] + y) * pitch + corner[1];
    float* row = to + y / block * columns;
    for (std::int64_t x = 0; x < columns; ++x) {
      for (int part = 0; part < block; ++part) row[x] += from[x * block + part] / (block * block);
    }
  }
}

void add_pair(ImagePairs& pairs, const Array<float>& picture, const Point& corner,
              const Point& offset, int block) {
  const auto index = std::ssize(pairs.shifts);
  crop(picture, corner, block, pairs.reference, index);
  crop(picture, {corner[0] - offset[0], corner[1] - offset[1]}, block, pairs.moved, index);
  pairs.shifts.push_back(
      {static_cast<double>(offset[0]) / block, static_cast<double>(offset[1]) / block});
}

// How many pixels of a picture both crops may need along one axis.
std::int64_t span_of(std::int64_t length, double reach) {
  return length + static_cast<std::int64_t>(length * reach);
}

ImagePairs cut_from(const std::vector<Array<float>>& pictures, int largest_block,
                    const PairRecipe& recipe) {
  std::mt19937 random(recipe.seed);
  const auto between = [&](std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random() % (high - low + 1));
  };
  const Point size{recipe.rows, recipe.columns};
  ImagePairs pairs = empty_pairs(recipe.pairs, recipe.rows, recipe.columns);
  for (std::int64_t index = 0; index < recipe.pairs; ++index) {
    const Array<float>& picture = pictures[index % pictures.size()];
    const auto fits = [&](int block) {
      return span_of(size[0] * block, recipe.reach) <= picture.shape()[0] &&
             span_of(size[1] * block, recipe.reach) <= picture.shape()[1];
    };
    int block = std::min(2 << between(0, 1), largest_block);
    while (block > 1 && !fits(block)) block /= 2;
    if (!fits(block)) throw std::invalid_argument("the crops do not fit in the picture");
    Point corner{};
    Point offset{};
    for (int axis = 0; axis < 2; ++axis) {
      const std::int64_t length = size[axis] * block;
      const std::int64_t reach = span_of(length, recipe.reach) - length;
      offset[axis] = between(-reach, reach);
      corner[axis] = std::max<std::int64_t>(offset[axis], 0) +
                     between(0, picture.shape()[axis] - length - std::abs(offset[axis]));
    }
    add_pair(pairs, picture, corner, offset, block);
  }
  if (recipe.noise > 0) {
    std::normal_distribution<float> noise(0, static_cast<float>(recipe.noise));
    for (float& pixel : pairs.reference) pixel += noise(random);
    for (float& pixel : pairs.moved) pixel += noise(random);
  }
  return pairs;
}

}  // namespace

Array<float> read_picture(const std::string& name) {
  const std::string path = RINGLET_SOURCE_DIR "/data/" + name;
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const auto check = [&](int success) {
    if (success == 0) throw std::runtime_error(path + ": " + image.message);
  };
  check(png_image_begin_read_from_file(&image, path.c_str()));
  image.format = PNG_FORMAT_RGB;
  Array<float> grey({image.height, image.width});
  std::vector<std::uint8_t> colours(3 * grey.size());
  check(png_image_finish_read(&image, nullptr, colours.data(), 0, nullptr));
  for (std::size_t pixel = 0; pixel < grey.size(); ++pixel) {
    const std::uint8_t* colour = &colours[3 * pixel];
    grey[pixel] = std::round(0.299F * colour[0] + 0.587F * colour[1] + 0.114F * colour[2]);
  }
  return grey;
}

ImagePairs cut_pairs(const PairRecipe& recipe) { return cut_from(photographs(), 4, recipe); }

ImagePairs noise_pairs(const PairRecipe& recipe) {
  const Shape shape{span_of(recipe.rows, recipe.reach), span_of(recipe.columns, recipe.reach)};
  return cut_from({white_noise(shape, recipe.seed)}, 1, recipe);
}

Array<float> white_noise(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  Array<float> noise(shape);
  for (float& pixel : noise) pixel = static_cast<float>(random() >> 24);
  return noise;
}

ImagePairs crop_pair(const Array<float>& picture, std::int64_t rows, std::int64_t columns,
                     std::int64_t dy, std::int64_t dx) {
  ImagePairs pairs = empty_pairs(1, rows, columns);
  const Point corner{(picture.shape()[0] - rows + dy) / 2, (picture.shape()[1] - columns + dx) / 2};
  add_pair(pairs, picture, corner, {dy, dx}, 1);
  return pairs;
}

ImagePairs blob_pair(std::int64_t side, double sigma, const TrueShift& shift) {
  ImagePairs pairs = empty_pairs(1, side, side);
  const auto height = [&](double y, double x) {
    const double radius = std::hypot(y - 0.5 * side, x - 0.5 * side) / sigma;
    return static_cast<float>(std::exp(-0.5 * radius * radius));
  };
  for (std::int64_t y = 0; y < side; ++y) {
    for (std::int64_t x = 0; x < side; ++x) {
      pairs.reference[y * side + x] = height(y, x);
      pairs.moved[y * side + x] = height(y - shift[0], x - shift[1]);
    }
  }
  pairs.shifts = {shift};
  return pairs;
}

}  // namespace ringlet::testing
