#include "cpu/sort_keys.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/detect_targets.h>

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

namespace ringlet::cpu {
namespace {

// VQSort gains only from wide vectors. Until Highway had a target for Zen 4, it also used an
// instruction that is microcoded there, and took four times as long as a radix sort of 32-bit keys.
bool is_quicksort_fast([[maybe_unused]] int key_bytes) {
#if defined(__x86_64__) && defined(__GNUC__)
#ifndef HWY_AVX3_ZEN4
  if (key_bytes == 4 && __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f")) return false;
#endif
  return __builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

// `KeyOrder::rank` in the key's own width and without branches, so that loops over it vectorise.
template <class Bits, bool Floating>
class Keys {
 public:
  static KeyLoops loops(const KeyOrder& order) {
    const bool whole = order.end_bit - order.begin_bit == width;
    if constexpr (sizeof(Bits) >= 4) {
      if (whole && is_quicksort_fast(order.bytes)) return {span, digits, quicksort};
    } else if constexpr (!Floating) {
      if (whole) return {span, digits, counting_sort};
    }
    return {span, digits, nullptr};
  }

 private:
  using Signed = std::make_signed_t<Bits>;
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr auto sign = static_cast<Bits>(Bits{1} << (width - 1));
  static constexpr auto ones = static_cast<Bits>(~Bits{0});

  Keys(const KeyOrder& order, const std::byte* keys)
      : keys_(keys),
        flip_((order.descending ? ones : 0) ^ (order.kind == KeyKind::unsigned_integer ? 0 : sign)),
        mask_(ones >> (width - (order.end_bit - order.begin_bit))),
        infinity_(static_cast<Signed>(order.infinity())),
        begin_bit_(order.begin_bit) {}

  [[nodiscard]] Bits key(std::int64_t index) const {
    Bits bits = 0;
    std::memcpy(&bits, keys_ + index * sizeof bits, sizeof bits);
    return bits;
  }
  // All ones if the key's sign is set.
  static Bits negative(Bits bits) { return static_cast<Signed>(bits) >> (width - 1); }
  [[nodiscard]] bool is_nan(Bits bits) const {
    return static_cast<Signed>(bits & ~sign) > infinity_;
  }

  [[nodiscard]] Bits rank(std::int64_t index) const {
    Bits bits = key(index);
    if constexpr (Floating) {
      // As a signed integer, with −0.0 taken for +0.0.
      const Bits magnitude = bits & ~sign;
      const Bits below_zero = negative(bits) & negative(0 - magnitude);
      bits = is_nan(bits) ? ones ^ sign : magnitude ^ below_zero;
    }
    return static_cast<Bits>(bits ^ flip_) >> begin_bit_ & mask_;
  }

  static RankSpan span(const KeyOrder& order, const std::byte* data, std::int64_t count) {
    const Keys keys(order, data);
    Bits least = ones;
    Bits most = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      const Bits rank = keys.rank(index);
      least = std::min(least, rank);
      most = std::max(most, rank);
    }
    return {least, most};
  }

  static void digits(const KeyOrder& order, const std::byte* data, std::int64_t count,
                     std::uint64_t least, int shift, std::uint32_t* __restrict digits) {
    const Keys keys(order, data);
    for (std::int64_t index = 0; index < count; ++index) {
      const Bits above = keys.rank(index) - static_cast<Bits>(least);
      digits[index] = static_cast<std::uint32_t>(above >> shift);
    }
  }

  static bool counting_sort(const KeyOrder& order, const std::byte* data, std::int64_t count,
                            std::byte* sorted) {
    constexpr std::int64_t values = std::int64_t{ones} + 1;
    if (count < 2 * values) return false;
    static thread_local std::vector<std::int64_t> memory;
    memory.assign(values, 0);
    std::int64_t* counts = memory.data();
    const Keys keys(order, data);
    for (std::int64_t index = 0; index < count; ++index) ++counts[keys.key(index)];
    auto* next = reinterpret_cast<Bits*>(sorted);
    for (std::int64_t rank = 0; rank < values; ++rank) {
      const auto key = static_cast<Bits>(rank ^ keys.flip_);
      next = std::fill_n(next, counts[key], key);
    }
    return true;
  }

  // Between floats and the signed integers that have their order. It is its own inverse.
  static void mirror_negatives(const Keys& keys, std::int64_t count, std::byte* target) {
    for (std::int64_t index = 0; index < count; ++index) {
      const Bits bits = keys.key(index) ^ (negative(keys.key(index)) >> 1);
      std::memcpy(target + index * sizeof bits, &bits, sizeof bits);
    }
  }

  template <class T>
  static void quicksort_as(std::byte* keys, std::int64_t count, bool descending) {
    static thread_local const hwy::Sorter sorter;
    auto* numbers = reinterpret_cast<T*>(keys);
    if (descending) return sorter(numbers, count, hwy::SortDescending());
    sorter(numbers, count, hwy::SortAscending());
  }

  static bool quicksort(const KeyOrder& order, const std::byte* data, std::int64_t count,
                        std::byte* sorted) {
    if constexpr (Floating) {
      const Keys keys(order, data);
      Bits ambiguous = 0;
      for (std::int64_t index = 0; index < count; ++index) {
        ambiguous |= Bits{keys.key(index) == sign} | Bits{keys.is_nan(keys.key(index))};
      }
      if (ambiguous != 0) return false;
      mirror_negatives(keys, count, sorted);
    } else if (data != sorted) {
      std::memcpy(sorted, data, count * sizeof(Bits));
    }
    (order.kind == KeyKind::unsigned_integer
         ? quicksort_as<Bits>
         : quicksort_as<Signed>)(sorted, count, order.descending);
    if constexpr (Floating) mirror_negatives(Keys(order, sorted), count, sorted);
    return true;
  }

  const std::byte* keys_;
  Bits flip_;
  Bits mask_;
  Signed infinity_;
  int begin_bit_;
};

template <class Bits>
KeyLoops loops_of_width(const KeyOrder& order) {
  return order.kind == KeyKind::floating ? Keys<Bits, true>::loops(order)
                                         : Keys<Bits, false>::loops(order);
}

}  // namespace

KeyLoops key_loops(const KeyOrder& order) {
  if (order.bytes == 1) return Keys<std::uint8_t, false>::loops(order);
  if (order.bytes == 2) return loops_of_width<std::uint16_t>(order);
  return order.bytes == 4 ? loops_of_width<std::uint32_t>(order)
                          : loops_of_width<std::uint64_t>(order);
}

}  // namespace ringlet::cpu
