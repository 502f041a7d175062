// Asks for memory before butterflies need it. Nothing here can change a result.
#pragma once

#include <hwy/base.h>

#include "cpu/memory.hpp"
#include "cpu/simd/interleaved.hpp"

namespace ringlet::cpu {

// Returns `address`, of which the compiler then knows nothing. Otherwise it would give each address
// of an unrolled loop a register, or drop a loop that only fetches.
template <bool Nearest>
HWY_INLINE const std::byte* fetch_line(const std::byte* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, Nearest ? 3 : 2);
  asm volatile("" : "+r"(address));
#endif
  return address;
}

HWY_INLINE void fetch_nearest(const std::byte* first, std::int64_t step, int count) {
#pragma GCC unroll 32
  for (int index = 1; index < count; ++index) first = fetch_line<true>(first) + step;
  fetch_line<true>(first);
}

template <bool Nearest>
HWY_INLINE std::int64_t fetch_run(const Lookahead& ahead) {
  const std::int64_t end = HWY_MIN(ahead.fetched + ahead.pace * cache_line, ahead.row_bytes);
  std::int64_t at = ahead.fetched;
  do {
    fetch_line<Nearest>(ahead.in + at);
    fetch_line<Nearest>(ahead.out + at);
    at += cache_line;
  } while (at < end);
  return at;
}

// One butterfly's share.
HWY_INLINE void fetch_some(Lookahead& ahead) {
  const std::int64_t at = ahead.nearest ? fetch_run<true>(ahead) : fetch_run<false>(ahead);
  ahead.fetched = at;
  if (at < ahead.row_bytes) return;
  ahead.fetched = 0;
  ahead.in += ahead.in_step;
  ahead.out += ahead.out_step;
  --ahead.rows;
}

// The late sides of the butterfly two cache lines after `site`. A processor overlaps few stores
// that miss, but many fetches. A radix of 0 is a looped one.
template <int Radix, std::int64_t VectorBytes, std::int64_t ScalarBytes>
HWY_INLINE void fetch_late(const Butterflies& all, const Site* site, const std::byte* in,
                           const std::byte* out) {
  constexpr std::int64_t lead = 2 * cache_line / VectorBytes;
  if (all.late_sides == 0 || all.sites_end - site <= lead) return;
  const int radix = Radix > 0 ? Radix : all.radix;
  // Of the vectors that share a cache line, only the first fetches it.
  constexpr std::int64_t later_vectors = cache_line - VectorBytes;
  const std::int64_t from = site[lead].in * ScalarBytes;
  if ((all.late_sides & input_side) != 0 && (from & later_vectors) == 0) {
    fetch_nearest(in + from, all.in_wrap == 0 ? all.in_step : -all.in_step, radix);
  }
  const std::int64_t to = site[lead].out * ScalarBytes;
  if ((all.late_sides & output_side) != 0 && (to & later_vectors) == 0) {
    fetch_nearest(out + to, all.out_step, radix);
  }
}

}  // namespace ringlet::cpu
