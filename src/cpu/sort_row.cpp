#include "cpu/sort_row.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "core/numbers.hpp"
#include "cpu/memory.hpp"
#include "cpu/sort_order.hpp"

namespace ringlet::cpu {
namespace {

constexpr std::int64_t max_buckets = 1 << max_digit_bits;
// A call of VQSort costs half a microsecond.
constexpr std::int64_t least_plain_length = 512;
constexpr std::int64_t max_shares = 64;

// Calls `move` with the size of an element, as a constant if it is a usual one.
template <class Move>
void with_size(int bytes, const Move& move) {
  if (bytes == 4) return move(std::integral_constant<std::size_t, 4>());
  if (bytes == 8) return move(std::integral_constant<std::size_t, 8>());
  if (bytes == 1) return move(std::integral_constant<std::size_t, 1>());
  if (bytes == 2) return move(std::integral_constant<std::size_t, 2>());
  if (bytes == 12) return move(std::integral_constant<std::size_t, 12>());
  if (bytes == 16) return move(std::integral_constant<std::size_t, 16>());
  move(static_cast<std::size_t>(bytes));
}

void scatter(const std::byte* source, const std::int64_t* places, std::int64_t count,
             std::byte* target, int bytes) {
  with_size(bytes, [=](auto size) {
    for (std::int64_t index = 0; index < count; ++index) {
      std::memcpy(target + places[index] * size, source + index * size, size);
    }
  });
}

// `target` may be `source`.
void gather(const std::byte* source, const std::uint64_t* order, std::int64_t count,
            std::byte* target, int bytes) {
  if (source == target) {
    static thread_local AlignedBytes copy;
    source =
        static_cast<std::byte*>(std::memcpy(copy.reserve(count * bytes), source, count * bytes));
  }
  with_size(bytes, [=](auto size) {
    for (std::int64_t index = 0; index < count; ++index) {
      std::memcpy(target + index * size, source + static_cast<std::uint32_t>(order[index]) * size,
                  size);
    }
  });
}

template <class Position>
void write_indices(std::byte* target, std::int64_t count, int bytes, const Position& position) {
  const auto write = [=]<class Index>(Index /*type*/) {
    for (std::int64_t index = 0; index < count; ++index) {
      const auto value = static_cast<Index>(position(index));
      std::memcpy(target + index * sizeof value, &value, sizeof value);
    }
  };
  bytes == 4 ? write(std::uint32_t{}) : write(std::uint64_t{});
}

// Cuts a length into a few equal parts for each thread.
class Shares {
 public:
  Shares(std::int64_t length, ThreadPool* pool) : length_(length), pool_(pool) {
    const std::int64_t wanted = thread_count(pool) == 1 ? 1 : 2 * thread_count(pool);
    count_ =
        std::clamp<std::int64_t>(length / least_points_per_thread, 1, std::min(wanted, max_shares));
  }

  [[nodiscard]] std::int64_t count() const { return count_; }
  // Calls `work(share, begin, length)` for each.
  template <class Work>
  void each(const Work& work) const {
    parallel_for(pool_, count_, length_ / count_, [&](std::int64_t share, std::int64_t end, int) {
      for (; share < end; ++share) {
        const std::int64_t begin = length_ * share / count_;
        work(share, begin, length_ * (share + 1) / count_ - begin);
      }
    });
  }

 private:
  std::int64_t length_;
  ThreadPool* pool_;
  std::int64_t count_;
};

// The first of `count` segments that starts at `position` or later.
std::int64_t first_from(std::int64_t position, std::int64_t count, const RowSort::Offsets& offset) {
  std::int64_t low = 0;
  while (low < count) {
    const std::int64_t middle = low + (count - low) / 2;
    if (offset(middle) < position) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

}  // namespace

SortMethod::SortMethod(const SortProblem& problem)
    : order(problem.order),
      loops(key_loops(order)),
      payload_bytes(problem.payload_bytes()),
      keeps_keys(problem.sorted_keys.has_value()),
      cached_length(std::clamp((1 << 20) / std::max(payload_bytes, 1), 16, 1 << 15)) {
  if (payload_bytes > 0) loops.plain_sort = nullptr;
}

void RowSort::sort(const Range& range, ThreadPool* pool) const {
  if (range.length == 0) return;
  const bool fits = range.length <= method_.cached_length;
  // VQSort has one thread, so several first split the range between them. Counting is as fast
  // on one.
  if (method_.loops.plain_sort != nullptr && range.length >= least_plain_length &&
      (fits || thread_count(pool) == 1 || method_.order.bytes <= 2) &&
      method_.loops.plain_sort(method_.order, keys_of(range), range.length,
                               keys_of({range.begin, 0, output_}))) {
    return;
  }
  fits ? sort_in_cache(range) : sort_by_buckets(range, pool);
}

// Segments too long to be one thread's share take all the threads in turn. The others are shared
// out by where they start, so that each thread gets about as many keys.
void RowSort::sort_each(std::int64_t count, const Offsets& offset, SortArrays source,
                        ThreadPool* pool) const {
  const std::int64_t first = offset(0);
  const std::int64_t total = offset(count) - first;
  const std::int64_t longest_share =
      thread_count(pool) == 1
          ? total
          : std::max(total / thread_count(pool) / 2, 4 * least_points_per_thread);
  const auto sort_from = [&](std::int64_t segment, std::int64_t end, bool long_ones) {
    for (std::int64_t begin = offset(segment); segment < end; ++segment) {
      const std::int64_t length = offset(segment + 1) - begin;
      if ((length > longest_share) == long_ones) {
        sort({begin, length, source}, long_ones ? pool : nullptr);
      }
      begin += length;
    }
  };
  if (total > longest_share) sort_from(0, count, true);
  parallel_for(pool, total, 1, [&](std::int64_t begin, std::int64_t end, int) {
    sort_from(first_from(first + begin, count, offset), first_from(first + end, count, offset),
              false);
  });
}

void RowSort::sort_in_cache(const Range& range) const {
  const std::uint64_t* order = order_of(method_.loops, method_.order, keys_of(range), range.length);
  if (method_.keeps_keys) {
    gather(keys_of(range), order, range.length, keys_of({range.begin, 0, output_}),
           method_.order.bytes);
  }
  const int bytes = method_.payload_bytes;
  if (bytes == 0) return;
  std::byte* target = output_.payload + range.begin * bytes;
  if (range.source.payload != nullptr) {
    return gather(range.source.payload + range.begin * bytes, order, range.length, target, bytes);
  }
  write_indices(target, range.length, bytes, [order, begin = range.begin](std::int64_t index) {
    return begin + static_cast<std::uint32_t>(order[index]);
  });
}

void RowSort::sort_by_buckets(const Range& range, ThreadPool* pool) const {
  const RankSpan span = span_of(range, pool);
  const std::uint64_t width = span.most - span.least;
  if (width == 0) return move_to_output(range, pool);
  // One pass if it can finish the job. Else buckets that mostly fill a quarter of the cache.
  const auto wanted = static_cast<std::uint64_t>(4 * range.length / method_.cached_length);
  const int digit_bits = width < max_buckets
                             ? max_digit_bits
                             : std::clamp<int>(std::bit_width(wanted), 6, max_digit_bits);
  const int shift = std::max<int>(static_cast<int>(std::bit_width(width)) - digit_bits, 0);
  const Buckets buckets{span.least, shift, static_cast<std::int64_t>(width >> shift) + 1};

  const SortArrays target = range.source.keys == output_.keys ? spare_ : output_;
  std::array<std::int64_t, max_buckets + 1> starts{};
  distribute(range, buckets, target, starts.data(), pool);
  if (shift == 0) return move_to_output({range.begin, range.length, target}, pool);
  sort_each(
      buckets.count, [&](std::int64_t bucket) { return starts[bucket]; }, target, pool);
}

RankSpan RowSort::span_of(const Range& range, ThreadPool* pool) const {
  std::array<RankSpan, max_shares> spans;
  Shares(range.length, pool).each([&](std::int64_t share, std::int64_t begin, std::int64_t length) {
    spans[share] =
        method_.loops.span(method_.order, keys_of(range) + begin * method_.order.bytes, length);
  });
  RankSpan whole;
  for (const RankSpan& span : spans) {
    whole = {std::min(whole.least, span.least), std::max(whole.most, span.most)};
  }
  return whole;
}

void RowSort::distribute(const Range& range, const Buckets& buckets, SortArrays target,
                         std::int64_t* starts, ThreadPool* pool) const {
  static thread_local AlignedBytes memory;
  const Shares shares(range.length, pool);
  auto* places = reinterpret_cast<std::int64_t*>(
      memory.reserve(shares.count() * max_buckets * std::int64_t{sizeof(std::int64_t)}));
  const auto deal_all = [&](const SortArrays* to) {
    shares.each([&](std::int64_t share, std::int64_t begin, std::int64_t length) {
      std::int64_t* own = places + share * max_buckets;
      if (to == nullptr) std::fill_n(own, buckets.count, 0);
      deal({range.begin + begin, length, range.source}, buckets, own, to);
    });
  };
  deal_all(nullptr);
  std::int64_t place = range.begin;
  for (std::int64_t bucket = 0; bucket < buckets.count; ++bucket) {
    starts[bucket] = place;
    for (std::int64_t share = 0; share < shares.count(); ++share) {
      place += std::exchange(places[share * max_buckets + bucket], place);
    }
  }
  starts[buckets.count] = place;
  deal_all(&target);
}

void RowSort::deal(const Range& range, const Buckets& buckets, std::int64_t* places,
                   const SortArrays* target) const {
  constexpr std::int64_t block = 256;
  std::array<std::uint32_t, block> digits{};
  std::array<std::int64_t, block> found{};
  std::array<std::byte, block * sizeof(std::int64_t)> indices{};
  const int bytes = method_.payload_bytes;
  for (std::int64_t begin = range.begin; begin < range.begin + range.length; begin += block) {
    const std::int64_t count = std::min(block, range.begin + range.length - begin);
    const std::byte* keys = keys_of({begin, count, range.source});
    method_.loops.digits(method_.order, keys, count, buckets.least, buckets.shift, digits.data());
    for (std::int64_t index = 0; index < count; ++index) found[index] = places[digits[index]]++;
    if (target == nullptr) continue;
    scatter(keys, found.data(), count, target->keys, method_.order.bytes);
    if (bytes == 0) continue;
    const bool numbered = range.source.payload == nullptr;
    if (numbered) {
      write_indices(indices.data(), count, bytes,
                    [=](std::int64_t index) { return begin + index; });
    }
    scatter(numbered ? indices.data() : range.source.payload + begin * bytes, found.data(), count,
            target->payload, bytes);
  }
}

void RowSort::move_to_output(const Range& range, ThreadPool* pool) const {
  const bool keys_move = range.source.keys != output_.keys;
  if (!keys_move && range.source.payload == output_.payload) return;
  const int key_bytes = method_.order.bytes;
  const int bytes = method_.payload_bytes;
  Shares(range.length, pool).each([&](std::int64_t, std::int64_t first, std::int64_t length) {
    const std::int64_t begin = range.begin + first;
    if (keys_move && method_.keeps_keys) {
      std::memcpy(output_.keys + begin * key_bytes, range.source.keys + begin * key_bytes,
                  length * key_bytes);
    }
    if (bytes == 0) return;
    std::byte* target = output_.payload + begin * bytes;
    if (range.source.payload == nullptr) {
      return write_indices(target, length, bytes,
                           [=](std::int64_t index) { return begin + index; });
    }
    std::memcpy(target, range.source.payload + begin * bytes, length * bytes);
  });
}

}  // namespace ringlet::cpu
