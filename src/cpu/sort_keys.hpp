// The loops of a sort that depend on the type of its keys. The rest sees only numbers and bytes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/sort_problem.hpp"

namespace ringlet::cpu {

// Of `KeyOrder::rank`.
struct RankSpan {
  std::uint64_t least = ~std::uint64_t{0};
  std::uint64_t most = 0;
};

struct KeyLoops {
  RankSpan (*span)(const KeyOrder& order, const std::byte* keys, std::int64_t count);
  // The low 32 bits of (rank − least) >> shift.
  void (*digits)(const KeyOrder& order, const std::byte* keys, std::int64_t count,
                 std::uint64_t least, int shift, std::uint32_t* digits);
  // For keys that carry nothing: Highway's VQSort or, up to 16 bits, a count of each value. Neither
  // is stable, so it declines, and returns false, if equal keys may differ in their bits. `sorted`
  // may be `keys`. Null where it would always decline, or be slower than a radix sort.
  bool (*plain_sort)(const KeyOrder& order, const std::byte* keys, std::int64_t count,
                     std::byte* sorted);
};

KeyLoops key_loops(const KeyOrder& order);

}  // namespace ringlet::cpu
