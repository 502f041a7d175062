// The choice between one pass and several for the lines of one axis.
#pragma once

#include "cpu/reduction.hpp"
#include "cpu/simd/kernels.hpp"

namespace ringlet::cpu {

// The lines that are transformed together.
struct Lines {
  std::int64_t count = 1;
  // They lie closer to each other than their entries do, and are enough to fill a vector.
  bool side_by_side = false;
  std::int64_t own_room = 0;  // The most bytes of them that a thread holds between passes.
};

struct Split {
  enum class Method : std::uint8_t { whole, four_step, bluestein };

  Method method = Method::whole;
  // Their product is the DFT's length, or Bluestein's padded one. Of a real transform, the DFTs of
  // length `first` are the real ones.
  std::int64_t first = 1;
  std::int64_t second = 1;
};

// The cheapest by a rough count of operations. It never depends on the number of threads.
Split choose_split(const Kernels& kernels, const Reduction& line, Lines lines);

}  // namespace ringlet::cpu
