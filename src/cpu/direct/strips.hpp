// The DFTs of a matrix's columns, a strip of neighbours at a time.
#pragma once

#include <optional>

#include "cpu/direct/program.hpp"

namespace ringlet::cpu::direct {

// Longer columns would need a tile beyond the cache, however narrow.
constexpr std::int64_t longest_column = 16384;

class Strips {
 public:
  // A step of 0 means that on that side each strip lies dense by itself.
  Strips(const VectorKernels& kernels, const ColumnShape& shape, Sense sense);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t first_column(std::int64_t strip) const { return strip * width_; }
  // The last takes what is left over, and so may be the widest.
  [[nodiscard]] std::int64_t columns(std::int64_t strip) const {
    return strip + 1 < count_ ? width_ : last_width_;
  }
  [[nodiscard]] const std::string& name() const { return last_.name(); }

  // From the start of each matrix, or of the strip on a side where that is dense. A dense output
  // needs no fetching, so as many bytes from `wanted` on are fetched instead.
  void run(std::int64_t strip, const std::byte* in, std::byte* out,
           const std::byte* wanted = nullptr) const;
  // If there is one strip.
  void run_whole(const std::byte* in, std::byte* out, const Repeats& matrices) const {
    last_.run(in, out, matrices);
  }

 private:
  ColumnShape shape_;
  std::int64_t entry_bytes_;
  std::int64_t width_;
  std::int64_t count_;
  std::int64_t last_width_;
  Program last_;
  std::optional<Program> others_;
};

}  // namespace ringlet::cpu::direct
