// Sorts one row, or its segments.
//
// A range too long for the cache is split by the leading bits in which its keys differ, and each
// bucket is then a range of its own. A short one has its order found, and is gathered once. So most
// inputs cross memory twice, whatever the width of the keys and the values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "cpu/sort_keys.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu {

// The start of a row's keys, and of its values or indices.
struct SortArrays {
  std::byte* keys = nullptr;
  std::byte* payload = nullptr;
};

// What all the rows of a problem share.
struct SortMethod {
  explicit SortMethod(const SortProblem& problem);

  KeyOrder order;
  KeyLoops loops;
  int payload_bytes;
  bool keeps_keys;
  std::int64_t cached_length;  // The longest range that needs no spare arrays.
};

class RowSort {
 public:
  // A null payload in `input` stands for the indices. In place, `input` is `output`. Long ranges
  // use the keys of `output` even if they are not kept.
  RowSort(const SortMethod& method, SortArrays input, SortArrays output, SortArrays spare)
      : method_(method), input_(input), output_(output), spare_(spare) {}

  void sort(std::int64_t length, ThreadPool* pool) const { sort({0, length, input_}, pool); }
  // Segment s runs from `offset(s)` to `offset(s + 1)`. They never decrease.
  using Offsets = std::function<std::int64_t(std::int64_t)>;
  void sort_segments(std::int64_t count, const Offsets& offset, ThreadPool* pool) const {
    sort_each(count, offset, input_, pool);
  }

 private:
  struct Range {
    std::int64_t begin;
    std::int64_t length;
    SortArrays source;  // Where its elements now are.
  };
  // The bucket of a key is (rank − least) >> shift.
  struct Buckets {
    std::uint64_t least;
    int shift;
    std::int64_t count;
  };

  void sort(const Range& range, ThreadPool* pool) const;
  void sort_each(std::int64_t count, const Offsets& offset, SortArrays source,
                 ThreadPool* pool) const;
  void sort_in_cache(const Range& range) const;
  void sort_by_buckets(const Range& range, ThreadPool* pool) const;
  [[nodiscard]] RankSpan span_of(const Range& range, ThreadPool* pool) const;
  // Fills `starts` with where each bucket begins in the row, and the last one ends.
  void distribute(const Range& range, const Buckets& buckets, SortArrays target,
                  std::int64_t* starts, ThreadPool* pool) const;
  // Counts each bucket's keys in `places`. With a target, also puts each key at the count it finds.
  void deal(const Range& range, const Buckets& buckets, std::int64_t* places,
            const SortArrays* target) const;
  void move_to_output(const Range& range, ThreadPool* pool) const;
  [[nodiscard]] std::byte* keys_of(const Range& range) const {
    return range.source.keys + range.begin * method_.order.bytes;
  }

  const SortMethod& method_;
  SortArrays input_;
  SortArrays output_;
  SortArrays spare_;
};

}  // namespace ringlet::cpu
