#include "cpu/direct/strips.hpp"

#include <algorithm>
#include <bit>

namespace ringlet::cpu::direct {
namespace {

constexpr std::int64_t nearest_tile_bytes = std::int64_t{16} << 10;
// A larger matrix and its result do not both stay in the second cache.
constexpr std::int64_t most_unfetched_bytes = most_cached_bytes / 2;
// A larger one is likely to come from main memory.
constexpr std::int64_t most_near_bytes = std::int64_t{4} << 20;

std::int64_t matrix_bytes(const ColumnShape& shape, std::int64_t entry_bytes) {
  return shape.length * shape.columns * entry_bytes;
}

// Whether it is beyond the second cache, where a strip would push out its own rows.
bool is_crowded(const ColumnShape& shape, std::int64_t entry_bytes) {
  return is_crowding(shape.in_step) && is_crowding(shape.out_step) &&
         matrix_bytes(shape, entry_bytes) > most_cached_bytes;
}

// As wide as the nearest cache allows. But memory gives a few lines together much faster than each
// alone, which is worth a tile in the second cache. A dense output shares that with its twiddles.
std::int64_t strip_width(const VectorKernels& kernels, const ColumnShape& shape) {
  const auto fitting = [&](std::int64_t tile_bytes) {
    return static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(tile_bytes / shape.length)));
  };
  const bool crowded = is_crowded(shape, kernels.entry_bytes());
  const bool far = crowded && matrix_bytes(shape, kernels.entry_bytes()) > most_near_bytes;
  const bool wide = far || (crowded && shape.out_step != 0);
  const std::int64_t least =
      std::clamp<std::int64_t>(fitting((far ? 512 : 256) << 10), cache_line, wide ? 512 : 256);
  return std::max(fitting(nearest_tile_bytes), least) / kernels.entry_bytes();
}

Program strip_program(const VectorKernels& kernels, ColumnShape shape, std::int64_t columns,
                      Sense sense) {
  if (is_crowded(shape, kernels.entry_bytes())) {
    shape.distant_sides =
        (shape.in_step != 0 ? input_side : 0) | (shape.out_step != 0 ? output_side : 0);
  }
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
  // Of a crowded strip that is fetched whole, much is pushed out before its use. Only a wait for
  // main memory would be worse.
  const std::int64_t bytes = matrix_bytes(shape_, entry_bytes_);
  const bool whole =
      bytes > (is_crowded(shape_, entry_bytes_) ? most_near_bytes : most_unfetched_bytes);
  Lookahead ahead{wanted, wanted, strip_bytes, strip_bytes, shape_.length, strip_bytes};
  if (whole && shape_.in_step != 0) {
    ahead.in = in + strip_bytes;
    ahead.in_step = shape_.in_step;
  }
  if (whole && shape_.out_step != 0) {
    ahead.out = out + strip_bytes;
    ahead.out_step = shape_.out_step;
  }
  const bool fetches = !last && (whole || (wanted != nullptr && bytes > most_unfetched_bytes));
  (last || !others_ ? last_ : *others_).run(in, out, {.ahead = fetches ? &ahead : nullptr});
}

}  // namespace ringlet::cpu::direct
