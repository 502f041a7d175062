// Pairs of images with known shifts, made as data/README.md says.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ringlet/array.hpp"

namespace ringlet::testing {

using TrueShift = std::array<double, 2>;  // (dy, dx)

// Two stacks (pairs, rows, columns) of grey levels.
struct ImagePairs {
  Array<float> reference;
  Array<float> moved;
  std::vector<TrueShift> shifts;
};

// Grey levels from 0 to 255. `name` is a path under data/, such as "pair/moved.png".
Array<float> read_picture(const std::string& name);

struct PairRecipe {
  std::int64_t pairs = 1;
  std::int64_t rows = 64;
  std::int64_t columns = 64;
  double reach = 0.125;  // The largest shift, as a part of each side.
  double noise = 0;      // Gaussian: its standard deviation in grey levels.
  unsigned seed = 1;
};

// Crops of each photograph in turn, averaged over blocks of 4×4 or 2×2 pixels. Where neither fits
// in a photograph, the crops are left as they are and the shifts are whole.
ImagePairs cut_pairs(const PairRecipe& recipe);

// Crops of white noise, of any size, with whole shifts.
ImagePairs noise_pairs(const PairRecipe& recipe);

// Uniform from 0 to 255.
Array<float> white_noise(const Shape& shape, unsigned seed);

// Two crops of `picture` (rows, columns), which must leave room for the shift.
ImagePairs crop_pair(const Array<float>& picture, std::int64_t rows, std::int64_t columns,
                     std::int64_t dy, std::int64_t dx);

// A Gaussian blob of height 1 in the middle of a square, and the same blob moved.
ImagePairs blob_pair(std::int64_t side, double sigma, const TrueShift& shift);

}  // namespace ringlet::testing
