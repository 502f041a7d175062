#include "cpu/direct/program.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/dft.hpp"
#include "cpu/memory.hpp"
#include "cpu/thread_memory.hpp"

namespace ringlet::cpu::direct {
namespace {

constexpr std::int64_t nearest_cache_bytes = 32768;
// With its output, tile and twiddles, a longer line leaves the second cache.
constexpr std::int64_t longest_cached_line_bytes = std::int64_t{256} << 10;
// Short rows have small butterflies, beside which fetching a single line would cost much.
constexpr std::int64_t least_nearest_pace = 2;
// Short repeats go through each sweep together, until their tiles are this large.
constexpr std::int64_t shared_sweep_bytes = 4096;

std::int64_t product(const std::vector<int>& radices) {
  return std::accumulate(radices.begin(), radices.end(), std::int64_t{1}, std::multiplies());
}

}  // namespace

class Program::Builder {
 public:
  // With `opened`, an opening fills the tile, and so a vector of rows must lie evenly in it.
  Builder(const VectorKernels& kernels, std::vector<int> radices, const ColumnShape& shape,
          Sense sense, bool opened)
      : kernels_(kernels),
        radices_(std::move(radices)),
        shape_(shape),
        sense_(sense),
        opened_(opened),
        vectors_(divide_up(shape.columns, kernels.width)),
        steps_(radices_.size()) {
    std::int64_t step = vectors_ * kernels.vector_bytes();
    std::int64_t span = 1;
    for (std::size_t level = radices_.size(); level-- > 0; span *= radices_[level]) {
      if (is_crowding(step) && (!opened || span % kernels.width == 0)) step += cache_line;
      steps_[level] = step;
      step *= radices_[level];
    }
    program_.tile_bytes_ = round_up(step, cache_line);
    program_.at_once_ = std::max<std::int64_t>(shared_sweep_bytes / step, 1);
  }

  void add_opening(int radix) {
    const int width = kernels_.width;
    const std::int64_t entry = kernels_.entry_bytes();
    const Twiddles twiddle(radix * shape_.length, sense_);
    Constants table(kernels_.precision, round_up(shape_.length, width) * (radix - 1));
    std::vector<Site> sites;
    for (std::int64_t next = 0, entries = 0; next < shape_.length; next += width) {
      const std::int64_t row = std::min(next, shape_.length - width);
      sites.push_back(site(row * entry, tile_offset(row), entries * entry));
      for (int bin = 1; bin < radix; ++bin, entries += width) {
        twiddle.write(row * bin, bin, width, kernels_.precision, table.to_write(entries));
      }
    }
    Butterflies all = butterflies(radix, shape_.length * entry, 0, keep(std::move(table)));
    all.scale = std::exchange(sense_.scale, 1);
    add({kernels_.sweeps[radix].opening, all, false, true}, std::move(sites));
    program_.name_ = std::to_string(radix);
  }

  // A tile beyond the nearest cache is finished one part of its first stage at a time.
  Program finish() {
    const bool in_parts = radices_.size() > 2 && program_.tile_bytes_ > nearest_cache_bytes;
    std::size_t part_begin = 0;
    for (std::size_t level = 0; level < radices_.size(); ++level) {
      if (level == 1) part_begin = program_.calls_.size();
      add_level(level, in_parts && level > 0 ? shape_.length / radices_[0] : shape_.length);
      if (radices_[level] == 1) continue;
      program_.name_ += (program_.name_.empty() ? "" : "·") + std::to_string(radices_[level]);
    }
    const std::size_t part_end = program_.calls_.size();
    for (int part = 1; in_parts && part < radices_[0]; ++part) {
      for (std::size_t index = part_begin; index < part_end; ++index) {
        Call call = program_.calls_[index];
        call.in_offset = part * steps_[0];
        call.out_offset = part * (call.to_tile ? steps_[0] : shape_.out_step);
        program_.calls_.push_back(call);
      }
    }
    std::int64_t count = 0;
    for (const Call& call : program_.calls_)
      count += call.butterflies.sites_end - call.butterflies.sites;
    const auto lines =
        divide_up(shape_.length * shape_.columns * kernels_.entry_bytes(), cache_line);
    program_.pace_ = static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>(divide_up(lines, count))));
    return std::move(program_);
  }

 private:
  [[nodiscard]] Site site(std::int64_t in, std::int64_t out, std::int64_t twiddles) const {
    const int shift = kernels_.precision == Scalar::f64 ? 3 : 2;
    return {static_cast<std::int32_t>(in >> shift), static_cast<std::int32_t>(out >> shift),
            static_cast<std::int32_t>(twiddles >> shift)};
  }

  [[nodiscard]] std::int64_t tile_offset(std::int64_t row) const {
    std::int64_t offset = 0;
    for (std::size_t level = radices_.size(); level-- > 0; row /= radices_[level]) {
      offset += row % radices_[level] * steps_[level];
    }
    return offset;
  }

  // The bin that a row of the tile ends up as: its digits, reversed.
  [[nodiscard]] std::int64_t bin_of(std::int64_t row) const {
    std::int64_t bin = 0;
    for (std::size_t level = radices_.size(); level-- > 0; row /= radices_[level]) {
      bin = bin * radices_[level] + row % radices_[level];
    }
    return bin;
  }

  const std::byte* keep(Constants table) {
    return program_.constants_.emplace_back(std::move(table)).at(0);
  }

  Butterflies butterflies(int radix, std::int64_t in_step, std::int64_t out_step,
                          const std::byte* twiddles) {
    Butterflies all{.in_wrap = sense_.backward ? radix * in_step : 0,
                    .in_step = sense_.backward ? -in_step : in_step,
                    .out_step = out_step,
                    .twiddles = twiddles,
                    .radix = radix};
    if (radix > 16 && largest_prime_factor(radix) == radix) {
      all.roots = keep(prime_roots(kernels_.precision, radix));
    }
    return all;
  }

  void add(Call call, std::vector<Site> sites) {
    if (sites.empty()) return;
    const std::vector<Site>& kept = program_.sites_.emplace_back(std::move(sites));
    call.butterflies.sites = kept.data();
    call.butterflies.sites_end = kept.data() + kept.size();
    call.butterflies.late_sides = shape_.distant_sides & crowded_sides(call);
    program_.calls_.push_back(call);
  }

  static std::uint8_t crowded_sides(const Call& call) {
    return (!call.from_tile && is_crowding(call.butterflies.in_step) ? input_side : 0) |
           (!call.to_tile && is_crowding(call.butterflies.out_step) ? output_side : 0);
  }

  const std::byte* stage_twiddles(int radix, std::int64_t span) {
    const Twiddles twiddle(radix * span, sense_);
    Constants table(kernels_.precision, 2 * span * (radix - 1));
    for (std::int64_t row = 0, entries = 0; row < span; ++row) {
      for (int bin = 1; bin < radix; ++bin) {
        const std::complex<double> value = twiddle(row * bin);
        table.set(entries++, std::complex(value.real(), value.real()));
        table.set(entries++, std::complex(-value.imag(), value.imag()));
      }
    }
    return keep(std::move(table));
  }

  // The first row of each butterfly among the first `rows`. A leaf takes them in the output's
  // order.
  [[nodiscard]] std::vector<std::int64_t> first_rows(int radix, std::int64_t span,
                                                     std::int64_t rows) const {
    std::vector<std::int64_t> firsts(rows / radix);
    const std::int64_t parts = shape_.length / rows;
    for (std::int64_t index = 0; index < std::ssize(firsts); ++index) {
      const std::int64_t row = index / span * span * radix + index % span;
      firsts[span == 1 ? bin_of(row) / parts : index] = row;
    }
    return firsts;
  }

  // Butterflies whose twiddles are all 1 go through the leaf's codelet, if they are many.
  void add_level(std::size_t level, std::int64_t rows) {
    const int radix = radices_[level];
    const std::int64_t span =
        product({radices_.begin() + static_cast<int>(level) + 1, radices_.end()});
    const bool from_tile = level > 0 || opened_;
    const bool to_tile = level + 1 < radices_.size();
    const bool scales = sense_.scale != 1;
    const std::int64_t twiddle_bytes = 2 * kernels_.entry_bytes() * (radix - 1);
    const bool separates = !scales && span <= (from_tile ? 16 : 8);
    std::array<std::vector<Site>, 2> sites;  // Plain, and twiddled.
    for (const std::int64_t row : first_rows(radix, span, rows)) {
      const std::int64_t in_tile = tile_offset(row);
      const std::int64_t out = to_tile ? 0 : bin_of(row) * shape_.out_step;
      const std::int64_t place = row % span;
      for (std::int64_t vector = 0; vector < vectors_; ++vector) {
        const std::int64_t tile = in_tile + vector * kernels_.vector_bytes();
        const std::int64_t column =
            std::min(vector * kernels_.width, shape_.columns - kernels_.width) *
            kernels_.entry_bytes();
        sites[separates && place == 0 ? 0 : 1].push_back(
            site(from_tile ? tile : row * shape_.in_step + column, to_tile ? tile : out + column,
                 place * twiddle_bytes));
      }
    }
    Butterflies all = butterflies(radix, from_tile ? steps_[level] : span * shape_.in_step,
                                  to_tile ? steps_[level] : shape_.length / radix * shape_.out_step,
                                  sites[1].empty() ? nullptr : stage_twiddles(radix, span));
    all.scale = std::exchange(sense_.scale, 1);
    add({kernels_.sweeps[radix].leaf, all, from_tile, to_tile}, std::move(sites[0]));
    add({kernels_.sweeps[radix].stage, all, from_tile, to_tile}, std::move(sites[1]));
  }

  const VectorKernels& kernels_;
  std::vector<int> radices_;  // Of the columns.
  ColumnShape shape_;
  Sense sense_;  // The first sweep takes the scale.
  bool opened_;
  std::int64_t vectors_;             // In a row.
  std::vector<std::int64_t> steps_;  // In the tile, for each digit of a row's number.
  Program program_;
};

Program Program::for_columns(const Radices& radices, const ColumnShape& shape, Sense sense) {
  std::vector<int> list = radices.list;
  // Vectors that overlap must all be read before any is written, so a copy follows.
  if (list.size() == 1 && shape.in_place && shape.columns % radices.kernels->width != 0) {
    list.push_back(1);
  }
  return Builder(*radices.kernels, list, shape, sense, false).finish();
}

Program Program::for_line(const Radices& radices, Sense sense) {
  const std::int64_t entry = radices.kernels->entry_bytes();
  const std::int64_t length = product(radices.list);
  if (radices.kernels->width == 1) return for_columns(radices, {length, 1, entry, entry}, sense);
  const int first = radices.list.front();
  ColumnShape rest{length / first, first, 0, first * entry};
  if (length * entry > longest_cached_line_bytes) rest.distant_sides = input_side | output_side;
  Builder builder(*radices.kernels, {radices.list.begin() + 1, radices.list.end()}, rest, sense,
                  true);
  builder.add_opening(first);
  return builder.finish();
}

void Program::run(const std::byte* in, std::byte* out, const Repeats& repeats) const {
  if (repeats.ahead != nullptr) {
    repeats.ahead->pace = repeats.ahead->nearest ? std::max(pace_, least_nearest_pace) : pace_;
  }
  if (repeats.count > 1) return run_many(in, out, repeats);
  std::byte* tile = thread_memory(Purpose::tile, tile_bytes_);
  for (const Call& call : calls_) {
    call.sweep(call.butterflies, (call.from_tile ? tile : in) + call.in_offset,
               (call.to_tile ? tile : out) + call.out_offset, repeats);
  }
}

[[gnu::noinline]] void Program::run_many(const std::byte* in, std::byte* out,
                                         const Repeats& repeats) const {
  std::byte* tile = thread_memory(Purpose::tile, at_once_ * tile_bytes_);
  for (std::int64_t left = repeats.count; left > 0; left -= at_once_) {
    for (const Call& call : calls_) {
      call.sweep(call.butterflies, (call.from_tile ? tile : in) + call.in_offset,
                 (call.to_tile ? tile : out) + call.out_offset,
                 {std::min(left, at_once_), call.from_tile ? tile_bytes_ : repeats.in_stride,
                  call.to_tile ? tile_bytes_ : repeats.out_stride, repeats.ahead});
    }
    in += at_once_ * repeats.in_stride;
    out += at_once_ * repeats.out_stride;
  }
}

}  // namespace ringlet::cpu::direct
