// A complex DFT as a list of sweeps, with the place of every butterfly worked out in advance.
//
// It decimates in frequency. The first sweep reads the input and writes a tile, the others work in
// place there, and the last one, the leaf, writes the output in order. A vector holds neighbouring
// columns. A contiguous line becomes such columns in its first sweep, the opening, which
// transposes.
#pragma once

#include <string>
#include <vector>

#include "cpu/direct/radices.hpp"
#include "cpu/direct/twiddles.hpp"

namespace ringlet::cpu::direct {

class Program {
 public:
  // Rows must lie within `farthest_row` bytes of the first.
  static constexpr std::int64_t farthest_row = std::int64_t{7} << 30;

  static Program for_columns(const Radices& radices, const ColumnShape& shape, Sense sense);
  // It may run in place.
  static Program for_line(const Radices& radices, Sense sense);

  void run(const std::byte* in, std::byte* out, const Repeats& repeats = {}) const;
  // Such as "16·8·8".
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  class Builder;
  struct Call {
    Sweep sweep;
    Butterflies butterflies;
    bool from_tile;
    bool to_tile;
    std::int64_t in_offset = 0;
    std::int64_t out_offset = 0;
  };

  void run_many(const std::byte* in, std::byte* out, const Repeats& repeats) const;

  std::vector<Call> calls_;
  std::int64_t tile_bytes_ = 0;
  std::int64_t pace_ = 1;
  std::int64_t at_once_ = 1;  // How many repeats share a sweep.
  std::vector<std::vector<Site>> sites_;
  std::vector<Constants> constants_;
  std::string name_;
};

}  // namespace ringlet::cpu::direct
