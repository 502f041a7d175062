// The steps that a tile of complex values takes between its load and its store.
//
// Stages are listed in the order of the data. Before the first Dft or Gather they shape what is
// loaded, and after the last what is stored. A stage that moves values names the position on its
// memory side, `p` being the position on the side of the transform.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

namespace ringlet::plan {

// The tile's dimensions in the order that consecutive threads step through them.
using Order = std::vector<int>;

// slope · p + intercept
struct Affine {
  std::int64_t slope = 1;
  std::int64_t intercept = 0;
};

// One step of a DFT: a butterfly in registers or, if `rader` lists the radices of radix − 1,
// Rader's algorithm for a prime.
struct Factor {
  int radix = 1;
  std::vector<int> rader;
};

inline int product_of(const std::vector<Factor>& factors) {
  int product = 1;
  for (const Factor& factor : factors) product *= factor.radix;
  return product;
}

// The forward DFT. If the factors' product exceeds `length`, it is Bluestein's padded length.
struct Dft {
  int length = 1;
  std::vector<Factor> factors;
  Order first_order;  // For the first factor.
  Order order;        // For the others.
  // If the last of several factors is 2, its butterflies join neighbouring threads of a subgroup.
  bool shuffles = false;

  [[nodiscard]] int padded_length() const { return product_of(factors); }
};

// Deals the tile out to the threads afresh, so that memory is reached in whole runs.
struct Gather {
  Order order;
};

// In the last pass of a long real transform, bin `line + lines · p` pairs with one of line
// `lines − line`. So the tile holds line j on side 0 and line `lines − j` on side 1.
struct Mirror {
  int line_dimension = 0;
  int side_dimension = 0;
  std::int64_t lines = 0;
};

// Moves from (j, side) to the line itself.
struct MirrorLines {
  Mirror mirror;
};

// From the DFT of 2·half reals, taken in pairs as complex, to twice their bins 0 to `half`.
struct SplitHalves {
  std::int64_t half = 1;
  std::vector<int> transformed;  // Other dimensions that are already transformed.
  std::optional<Mirror> mirror;
  Order order;
};

// After a split across mirrored lines: moves to the bin, and drops those that the tile has twice.
struct FoldMirrored {
  std::int64_t half = 1;
  Mirror mirror;
};

// The reverse of SplitHalves: prepares bins 0 to `half` for a backward DFT of length `half`. It
// ignores the imaginary parts of the first and the last.
struct MergeHalves {
  std::int64_t half = 1;
  bool without_last = false;  // Bin `half` is zero, and is not there to be read.
  std::optional<Mirror> mirror;
};

// The same, where threads still hold the pairs of bins that a split of one axis gave them.
struct MergePairs {
  std::int64_t half = 1;
  std::optional<Mirror> mirror;
};

// Stores a real signal's bins beyond half of `period` as the conjugates of their negatives. Bins
// that are multiples of `lines` meet their own negatives, and are dropped there instead.
struct Reflect {
  std::int64_t period = 1;
  std::int64_t lines = 1;
};

// Joins the digits of a long axis into one position: Σ weight · coordinate.
struct Fold {
  struct Digit {
    int dimension = 0;
    std::int64_t weight = 1;
    std::int64_t extent = 1;
  };
  std::vector<Digit> digits;
};

// Multiplies by `gain`, and applies the sweep's spectrum step.
struct Spectrum {
  double gain = 1;
  std::optional<Mirror> mirror;
  // Gives the bin, along its last digit's dimension, though the values stay where they are.
  std::optional<Fold> fold;
  // With a fold, for all the bins of a real signal of this length. The step sees those beyond half
  // of it as the conjugates of their negatives.
  std::int64_t real_length = 0;
};

// Adds up the dimension's `count` positions, leaving one.
struct Sum {
  int count = 1;
};

// The same for a tile that holds one of the positions: all earlier stages run once for each.
struct Accumulate {
  std::int64_t count = 1;
};

// Loads Σ exp(−2πi · t · residue / rounds) · x[p + t · length], over t < rounds.
struct Decimate {
  std::int64_t rounds = 1;
  std::int64_t residue = 0;
  std::int64_t length = 1;
  bool real = false;  // Only the real parts of x count.
};

// Positions from `length` up are zero when loading, and dropped when storing.
struct Bound {
  std::int64_t length = 0;
};

// Moves to p mod length.
struct Wrap {
  std::int64_t length = 0;
};

// Moves to place(p).
struct Move {
  Affine place;
};

// Moves to the even positions going up, then the odd ones coming down.
struct Interleave {
  std::int64_t length = 0;
};

// Loads one period of a symmetric sequence from the entries that determine it.
struct Extend {
  enum class Symmetry : std::uint8_t { even, odd, hermitian };
  Symmetry symmetry = Symmetry::even;
  std::int64_t period = 0;
};

// The real and imaginary parts are two reals of the line.
struct Pair {
  Affine real;
  Affine imag;
};

struct Conjugate {};

// From a + i·b to (a + b) + i·(a − b).
struct SumAndDifference {};

// Times (−1)^p.
struct Alternate {};

// Times `factor`, at one position.
struct Weigh {
  std::int64_t position = 0;
  double factor = 1;
};

// Drops the imaginary part, at one position.
struct MakeReal {
  std::int64_t position = 0;
};

// Times exp(−2πi · turns(p) / period).
struct Rotate {
  std::int64_t period = 1;
  Affine turns;
};

// Times exp(−2πi · p · line / period), between the passes of a long transform.
struct Twiddle {
  int line_dimension = 0;
  std::int64_t period = 1;
};

// Times Bluestein's chirp.
struct Chirp {
  std::int64_t length = 1;
  std::optional<Fold> fold;  // As in Spectrum. Values from `length` up then become zero.
};

// Times the spectrum of Bluestein's chirp. The bin has `digits`, the least significant first. The
// last is p, and the others make up `line_dimension`, where the first is the slowest.
struct ChirpSpectrum {
  std::int64_t length = 1;
  std::vector<std::int64_t> digits;
  int line_dimension = -1;
};

using Action = std::variant<Dft, Gather, MirrorLines, SplitHalves, FoldMirrored, MergeHalves,
                            MergePairs, Reflect, Spectrum, Sum, Fold, Bound, Wrap, Move, Interleave,
                            Extend, Pair, Conjugate, Alternate, Weigh, MakeReal, Rotate, Twiddle,
                            Chirp, ChirpSpectrum, Accumulate, Decimate, SumAndDifference>;

struct Stage {
  int dimension = 0;
  Action action;
};

}  // namespace ringlet::plan
