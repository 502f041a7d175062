// A line beyond the cache, as a matrix of `first` rows: DFTs down its columns, twiddles and a
// transposition, then DFTs down the columns of the result.
#pragma once

#include <functional>

#include "cpu/direct/line.hpp"
#include "cpu/direct/strips.hpp"

namespace ringlet::cpu::direct {

class SplitLine final : public Line {
 public:
  // Makes `count` inputs from a column of one row on.
  using Source =
      std::function<void(std::int64_t row, std::int64_t column, std::int64_t count, std::byte* to)>;

  // With `from_source` only `run_from` may be called, and otherwise only `run`.
  SplitLine(const VectorWidths& widths, const LineSpec& spec, std::int64_t first,
            bool from_source = false);

  void run(const std::byte* in, std::byte* out, const Repeats& lines,
           const Workspace& space) const override;
  void run_from(const Source& source, std::byte* out, const Workspace& space) const;
  [[nodiscard]] std::int64_t room_bytes() const override { return room_bytes_; }
  [[nodiscard]] std::string name() const override;

 private:
  // `load(strip, bins)` gives the first pass its input.
  template <class Load>
  void run_passes(const Load& load, std::byte* out, const Workspace& space) const;
  void twist(std::int64_t strip, const std::byte* bins, std::byte* row_factors,
             std::byte* out) const;

  const VectorKernels& kernels_;
  std::int64_t first_;
  std::int64_t second_;
  std::int64_t room_bytes_;
  Strips down_;
  Strips across_;
  // A twiddle has a factor for its column within the strip, and two for the strip.
  std::int64_t fine_strips_;
  Constants by_column_;
  Constants fine_;
  Constants coarse_;
};

}  // namespace ringlet::cpu::direct
