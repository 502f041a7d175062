#include "cpu/direct/split_line.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/thread_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu::direct {

SplitLine::SplitLine(const VectorWidths& widths, const LineSpec& spec, std::int64_t first,
                     bool from_source)
    : kernels_(kernels_for(widths, std::min(first, spec.length / first))),
      first_(first),
      second_(spec.length / first),
      room_bytes_(spec.in_place ? spec.length * kernels_.entry_bytes() : 0),
      down_(kernels_,
            {first_, second_, from_source ? 0 : second_ * kernels_.entry_bytes(), 0, from_source},
            spec.sense),
      across_(kernels_,
              {second_, first_, first_ * kernels_.entry_bytes(), first_ * kernels_.entry_bytes(),
               !spec.in_place},
              {spec.sense.backward}),
      fine_strips_(std::llround(std::sqrt(down_.count()))) {
  const Twiddles twiddle(spec.length, {spec.sense.backward});
  const auto table = [&](std::int64_t count, std::int64_t column_step) {
    Constants rows(kernels_.precision, count * first_);
    for (std::int64_t index = 0; index < count; ++index) {
      for (std::int64_t bin = 0; bin < first_; ++bin) {
        rows.set(index * first_ + bin, twiddle(index * column_step * bin));
      }
    }
    return rows;
  };
  by_column_ = table(down_.columns(down_.count() - 1), 1);
  fine_ = table(fine_strips_, down_.first_column(1));
  coarse_ = table(divide_up(down_.count(), fine_strips_), down_.first_column(fine_strips_));
}

void SplitLine::twist(std::int64_t strip, const std::byte* bins, std::byte* row_factors,
                      std::byte* out) const {
  kernels_.multiply({fine_.at(strip % fine_strips_ * first_),
                     coarse_.at(strip / fine_strips_ * first_), row_factors, first_});
  kernels_.twist({bins, out, first_, down_.columns(strip), by_column_.at(0), row_factors});
}

template <class Load>
void SplitLine::run_passes(const Load& load, std::byte* out, const Workspace& space) const {
  const std::int64_t entry = kernels_.entry_bytes();
  std::byte* middle = room_bytes_ > 0 ? space.room : out;
  parallel_for(space.pool, down_.count(), first_ * down_.columns(0),
               [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                 const std::int64_t bytes = first_ * down_.columns(down_.count() - 1) * entry;
                 std::byte* bins = thread_memory(Purpose::strip, bytes + first_ * entry);
                 for (std::int64_t strip = begin; strip < end; ++strip) {
                   std::byte* rows = middle + down_.first_column(strip) * first_ * entry;
                   down_.run(strip, load(strip, bins), bins, rows);
                   twist(strip, bins, bins + bytes, rows);
                 }
               });
  parallel_for(space.pool, across_.count(), second_ * across_.columns(0),
               [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                 for (std::int64_t strip = begin; strip < end; ++strip) {
                   across_.run(strip, middle, out);
                 }
               });
}

void SplitLine::run(const std::byte* in, std::byte* out, const Repeats& lines,
                    const Workspace& space) const {
  for_each_line(in, out, lines, [&](const std::byte* from, std::byte* to) {
    run_passes([&](std::int64_t /*strip*/, std::byte* /*bins*/) { return from; }, to, space);
  });
}

void SplitLine::run_from(const Source& source, std::byte* out, const Workspace& space) const {
  const auto load = [&](std::int64_t strip, std::byte* bins) {
    const std::int64_t columns = down_.columns(strip);
    for (std::int64_t row = 0; row < first_; ++row) {
      source(row, down_.first_column(strip), columns,
             bins + row * columns * kernels_.entry_bytes());
    }
    return bins;
  };
  run_passes(load, out, space);
}

std::string SplitLine::name() const {
  return concat(down_.name(), ", then in a second pass ", across_.name());
}

}  // namespace ringlet::cpu::direct
