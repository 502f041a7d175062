// The forward complex DFT of every lane of a tile, for any length.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cpu/memory.hpp"
#include "cpu/simd/kernels.hpp"

namespace ringlet::cpu {

// The part of a length that no butterfly takes: its prime factors above `largest_summed_prime`.
std::int64_t rough_part(std::int64_t length);

// For a looped butterfly: root j·k for each k, then each j, both from 1 to prime/2.
Constants prime_roots(Scalar precision, std::int64_t prime);

// A DFT of rough length, done as a cyclic convolution.
class RoughDft {
 public:
  virtual ~RoughDft() = default;
  // Bins go `stride` rows apart.
  virtual void run(const std::byte* in, std::byte* out, std::int64_t stride,
                   std::byte* work) const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
};

// The length of the convolution: length − 1 for Rader's method, and more for Bluestein's.
std::int64_t convolution_length(std::int64_t rough_length);
std::unique_ptr<RoughDft> make_rough_dft(const Kernels& kernels, std::int64_t length);

// Decimation in frequency. Stages work in place and depth first, so that they soon run in the
// nearest cache; the last one, the leaf, puts the bins in order in another tile.
class Dft {
 public:
  Dft(const Kernels& kernels, std::int64_t length);

  // About how many vector operations one run takes.
  static double cost(std::int64_t length);
  // The rows of `work` that one run needs.
  static std::int64_t work_rows(std::int64_t length);

  // Overwrites `in` too.
  void run(std::byte* in, std::byte* out, std::byte* work) const { descend(0, 0, in, out, work); }
  // Such as "8·8·Rader 37".
  [[nodiscard]] std::string name() const;

 private:
  struct Stage {
    std::int64_t radix;
    std::int64_t span;  // The length of the transforms that it leaves to do.
    Constants twiddles;
    Constants roots;  // Only for a prime with no codelet.
  };

  void descend(std::size_t level, std::int64_t first_row, std::byte* in, std::byte* out,
               std::byte* work) const;
  void run_stage(const Stage& stage, std::byte* rows, std::int64_t blocks) const;
  void run_leaves(std::int64_t first, std::int64_t count, const std::byte* in, std::byte* out,
                  std::byte* work) const;

  const Kernels& kernels_;
  std::vector<Stage> stages_;         // The last is the leaf.
  std::vector<std::int64_t> places_;  // Of each leaf's bin 0.
  std::unique_ptr<RoughDft> rough_;
};

}  // namespace ringlet::cpu
