#include "cpu/direct/strips.hpp"

#include <algorithm>
#include <bit>

namespace ringlet::cpu::direct {
namespace {

constexpr std::int64_t nearest_tile_bytes = std::int64_t{16} << 10;
constexpr std::int64_t largest_tile_bytes = std::int64_t{256} << 10;
constexpr std::int64_t enough_row_bytes = 256;

// It pays for a matrix beyond the second cache. But rows whole pages apart share a few of its sets,
// and many of them push out the strip that is still to be written. Then only a wait for main memory
// would be worse.
bool fetches_ahead(const ColumnShape& shape, std::int64_t entry_bytes) {
  constexpr std::int64_t most_cached_bytes = std::int64_t{512} << 10;
  constexpr std::int64_t most_near_bytes = std::int64_t{4} << 20;
  constexpr std::int64_t page = 4096;
  constexpr std::int64_t crowding_rows = 512;
  const std::int64_t bytes = shape.length * shape.columns * entry_bytes;
  const bool crowded = shape.in_place && shape.out_step != 0 && shape.out_step % page == 0 &&
                       shape.length >= crowding_rows;
  return bytes > (crowded ? most_near_bytes : most_cached_bytes);
}

// As wide as the nearest cache allows. But memory gives a few lines together much faster than each
// alone, which is worth a tile in the second cache.
std::int64_t strip_width(const VectorKernels& kernels, const ColumnShape& shape) {
  const auto fitting = [&](std::int64_t tile_bytes) {
    return static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(tile_bytes / shape.length)));
  };
  const std::int64_t least =
      std::clamp<std::int64_t>(fitting(largest_tile_bytes), 64, enough_row_bytes);
  return std::max(fitting(nearest_tile_bytes), least) / kernels.entry_bytes();
}

Program strip_program(const VectorKernels& kernels, ColumnShape shape, std::int64_t columns,
                      Sense sense) {
  shape.columns = columns;
  if (shape.in_step == 0) shape.in_step = columns * kernels.entry_bytes();
  if (shape.out_step == 0) shape.out_step = columns * kernels.entry_bytes();
  return Program::for_columns(RadixChooser(kernels, shape.length).for_columns(shape), shape, sense);
}

}  // namespace

Strips::Strips(const VectorKernels& kernels, const ColumnShape& shape, Sense sense)
    : shape_(shape),
      entry_bytes_(kernels.entry_bytes()),
      width_(strip_width(kernels, shape)),
      count_(std::max<std::int64_t>(shape.columns / width_, 1)),
      last_width_(shape.columns - (count_ - 1) * width_),
      last_(strip_program(kernels, shape, last_width_, sense)) {
  if (count_ > 1 && last_width_ != width_) others_ = strip_program(kernels, shape, width_, sense);
}

void Strips::run(std::int64_t strip, const std::byte* in, std::byte* out,
                 const std::byte* wanted) const {
  const std::int64_t strip_bytes = width_ * entry_bytes_;
  if (shape_.in_step != 0) in += strip * strip_bytes;
  if (shape_.out_step != 0) out += strip * strip_bytes;
  const bool last = strip + 1 == count_;
  Lookahead ahead{wanted, wanted, strip_bytes, strip_bytes, shape_.length, strip_bytes};
  if (shape_.in_step != 0) {
    ahead.in = in + strip_bytes;
    ahead.in_step = shape_.in_step;
  }
  if (shape_.out_step != 0) {
    ahead.out = out + strip_bytes;
    ahead.out_step = shape_.out_step;
  }
  const bool fetches = !last && fetches_ahead(shape_, entry_bytes_);
  (last || !others_ ? last_ : *others_).run(in, out, {.ahead = fetches ? &ahead : nullptr});
}

}  // namespace ringlet::cpu::direct
