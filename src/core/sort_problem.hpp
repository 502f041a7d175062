// What to sort. It is validated once, where the public specification becomes this.
#pragma once

#include <cstdint>
#include <optional>

namespace ringlet {

enum class KeyKind : std::uint8_t { unsigned_integer, signed_integer, floating };

// How keys compare. Every device treats them as integers.
struct KeyOrder {
  KeyKind kind = KeyKind::unsigned_integer;
  int bytes = 4;          // 1, 2, 4 or 8.
  int fraction_bits = 0;  // Floating keys: 10, 7, 23 or 52, for f16, bf16, f32 and f64.
  // Only these bits of `ordered` count. 0 ≤ begin_bit < end_bit ≤ bits().
  int begin_bit = 0;
  int end_bit = 32;
  bool descending = false;

  [[nodiscard]] constexpr int bits() const { return 8 * bytes; }
  [[nodiscard]] constexpr std::uint64_t sign_bit() const {
    return std::uint64_t{1} << (bits() - 1);
  }
  [[nodiscard]] constexpr std::uint64_t all_bits() const { return 2 * sign_bit() - 1; }
  [[nodiscard]] constexpr std::uint64_t infinity() const {
    return (sign_bit() - 1) >> fraction_bits << fraction_bits;
  }

  // The key as an unsigned number of its own width, in ascending order. Both zeros give one number,
  // and so do all NaNs, so the key cannot be had back from it.
  [[nodiscard]] constexpr std::uint64_t ordered(std::uint64_t key) const {
    if (kind == KeyKind::unsigned_integer) return key;
    if (kind == KeyKind::signed_integer) return key ^ sign_bit();
    const std::uint64_t magnitude = key & (sign_bit() - 1);
    if (magnitude > infinity()) return all_bits();
    return key == magnitude || magnitude == 0 ? key | sign_bit() : key ^ all_bits();
  }
  // The definition of every sort: ascending in this, and stable.
  [[nodiscard]] constexpr std::uint64_t rank(std::uint64_t key) const {
    const std::uint64_t mask = all_bits() >> (bits() - (end_bit - begin_bit));
    return ((descending ? ~ordered(key) : ordered(key)) >> begin_bit) & mask;
  }

  friend bool operator==(const KeyOrder&, const KeyOrder&) = default;
};

// Each array has `rows` rows of `length` elements, from the start of its argument and with no gaps.
// Arrays are named by their place among the arguments. In place, an input and its output share one;
// other arguments that are written overlap nothing, and inputs are never changed.
//
// With `plan::Options::aligned` unset, an array is aligned only to its key or index, and values to
// `value_word_bytes`. For large inputs, scratch is at most 1.1 times one copy of the keys and of
// the values or indices, and one more of the keys if there is no `sorted_keys`.
struct SortProblem {
  KeyOrder order;
  std::int64_t rows = 1;    // At least 1. Each is sorted by itself.
  std::int64_t length = 1;  // At least 1. An empty job never reaches a planner.

  int keys = 0;
  std::optional<int> sorted_keys;  // Unset only if there are indices.

  // They move with their keys.
  struct Values {
    int bytes = 4;  // Of one. Any number from 1.
    int input = 0;
    int output = 0;  // In place if and only if the keys are.
  };
  std::optional<Values> values;

  // The position within its row, not its segment, that each sorted key came from. Never with
  // values.
  struct Indices {
    int bytes = 4;  // 4 or 8. Every position fits.
    int output = 0;
  };
  std::optional<Indices> indices;

  // The next two exclude each other, and need `rows` to be 1 and `length` to be below 2^32. What
  // they leave out of the row is left as it was, in every array.

  // Segment s runs from offset s to offset s + 1, and may be empty. Nobody has checked the offsets.
  // If they decrease or pass `length`, the arrays that are written may hold anything, but the job
  // must end, and touch nothing outside its arrays.
  struct Segments {
    std::int64_t count = 1;  // At least 1. There is one more offset.
    int offset_bytes = 4;    // 4 or 8, unsigned. A GPU may ignore the upper word.
    int offsets = 0;
  };
  std::optional<Segments> segments;
  // Holds one u32: how many elements to sort, from the first. More than `length` means `length`.
  std::optional<int> count;

  [[nodiscard]] bool in_place() const { return sorted_keys == keys; }
  [[nodiscard]] std::int64_t elements() const { return rows * length; }
  // Of a value or an index. 0 with neither.
  [[nodiscard]] int payload_bytes() const {
    if (values) return values->bytes;
    return indices ? indices->bytes : 0;
  }
};

// The widest of 1, 2 and 4 bytes that divides a value.
constexpr int value_word_bytes(std::int64_t value_bytes) {
  return value_bytes % 4 == 0 ? 4 : 2 - static_cast<int>(value_bytes % 2);
}

}  // namespace ringlet
