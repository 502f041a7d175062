#include "sort_kernels/sort_case.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "plan/sort_schedule.hpp"
#include "support/run_schedule.hpp"

namespace ringlet::testing {
namespace {

enum Argument : std::uint8_t { keys, sorted_keys, values, sorted_payload, bounds };

std::vector<std::uint64_t> make_keys(const SortCase& sort, std::mt19937_64& random) {
  const KeyOrder& order = sort.order;
  const std::uint64_t sign = order.sign_bit();
  const std::uint64_t infinity = order.infinity();
  const std::array<std::uint64_t, 10> specials{0,
                                               sign,
                                               1,
                                               sign + 1,
                                               sign - 1,
                                               order.all_bits(),
                                               infinity,
                                               infinity | sign,
                                               infinity + 1,
                                               (infinity + 1) | sign};
  std::vector<std::uint64_t> all(sort.rows * sort.length, random());
  for (std::uint64_t& key : all) {
    if (sort.pattern != KeyPattern::constant) key = random();
    for (int i = 0; i < 3 && sort.pattern == KeyPattern::skewed; ++i) key &= random();
    if (sort.pattern == KeyPattern::special && random() % 4 > 0) key = specials[random() % 10];
    key &= order.all_bits();
  }
  if (sort.pattern == KeyPattern::sorted || sort.pattern == KeyPattern::reversed) {
    std::sort(all.begin(), all.end(),
              [&](auto a, auto b) { return order.rank(a) < order.rank(b); });
  }
  if (sort.pattern == KeyPattern::reversed) std::reverse(all.begin(), all.end());
  return all;
}

// The starts of the runs, and the end of the last.
std::vector<std::int64_t> edges_of(const SortCase& sort) {
  if (!sort.offsets.empty()) return {sort.offsets.begin(), sort.offsets.end()};
  if (sort.count) return {0, std::min<std::int64_t>(*sort.count, sort.length)};
  std::vector<std::int64_t> edges;
  for (std::int64_t row = 0; row <= sort.rows; ++row) edges.push_back(row * sort.length);
  return edges;
}

SortArguments expected_of(const SortCase& sort) {
  const SortProblem problem = sort.problem();
  const SortArguments before = arguments_of(sort);
  SortArguments after = before;
  const auto move = [&](int from, int to, std::int64_t bytes, std::int64_t source,
                        std::int64_t at) {
    std::memcpy(&after[to][at * bytes], &before[from][source * bytes], bytes);
  };
  const std::vector<std::int64_t> edges = edges_of(sort);
  for (std::size_t run = 0; run + 1 < edges.size(); ++run) {
    std::vector<std::pair<std::uint64_t, std::int64_t>> ranked;
    for (std::int64_t i = edges[run]; i < edges[run + 1]; ++i) {
      std::uint64_t key = 0;
      std::memcpy(&key, &before[keys][i * sort.order.bytes], sort.order.bytes);
      ranked.emplace_back(sort.order.rank(key), i);
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    std::int64_t at = edges[run];
    for (const auto& [rank, source] : ranked) {
      if (problem.sorted_keys) move(keys, *problem.sorted_keys, sort.order.bytes, source, at);
      if (problem.values) move(values, problem.values->output, sort.value_bytes, source, at);
      const std::int64_t index = source % sort.length;
      std::memcpy(&after[sorted_payload][at++ * sort.index_bytes], &index, sort.index_bytes);
    }
  }
  return after;
}

}  // namespace

SortProblem SortCase::problem() const {
  SortProblem made{order, rows, length, keys};
  if (keeps_keys) made.sorted_keys = in_place ? keys : sorted_keys;
  if (value_bytes > 0) made.values = {value_bytes, values, in_place ? values : sorted_payload};
  if (index_bytes > 0) made.indices = {index_bytes, sorted_payload};
  if (!offsets.empty()) made.segments = {std::ssize(offsets) - 1, offset_bytes, bounds};
  if (count) made.count = bounds;
  return made;
}

std::string SortCase::text() const {
  return concat(rows, " x ", length, " keys of kind ", static_cast<int>(order.kind), ", ",
                order.bytes, " bytes, bits ", order.begin_bit, " to ", order.end_bit,
                order.descending ? ", descending" : "", ", pattern ", static_cast<int>(pattern),
                ", values of ", value_bytes, ", indices of ", index_bytes,
                keeps_keys ? "" : " alone", in_place ? ", in place, " : ", ", offsets.size(),
                " offsets", count ? concat(", count ", *count) : "");
}

SortArguments arguments_of(const SortCase& sort) {
  std::mt19937_64 random(sort.length);
  const std::int64_t elements = sort.rows * sort.length;
  SortArguments arguments;
  for (const std::int64_t bytes :
       {elements * sort.order.bytes, elements * sort.order.bytes, elements * sort.value_bytes,
        elements * (sort.value_bytes + sort.index_bytes),
        std::ssize(sort.offsets) * sort.offset_bytes}) {
    std::vector<std::byte>& argument =
        arguments.emplace_back(round_up(bytes + sort.slack_bytes, 8));
    for (std::size_t at = 0; at < argument.size(); at += 8) {
      const std::uint64_t noise = random();
      std::memcpy(&argument[at], &noise, 8);
    }
  }
  const auto fill = [&](int argument, const std::vector<std::uint64_t>& numbers,
                        std::size_t bytes) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(&arguments[argument][i * bytes], &numbers[i], bytes);
    }
  };
  fill(keys, make_keys(sort, random), sort.order.bytes);
  fill(bounds, {sort.offsets.begin(), sort.offsets.end()}, sort.offset_bytes);
  if (sort.count) fill(bounds, {*sort.count}, 4);
  return arguments;
}

::testing::AssertionResult is_sorted_right(const SortCase& sort, const SortArguments& found) {
  const SortArguments expected = expected_of(sort);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == found[i]) continue;
    const auto wrong = std::mismatch(found[i].begin(), found[i].end(), expected[i].begin()).first;
    return ::testing::AssertionFailure() << sort.text() << ": argument " << i
                                         << " is wrong from byte " << wrong - found[i].begin();
  }
  return ::testing::AssertionSuccess();
}

::testing::AssertionResult interpreter_sorts(const SortCase& sort, const DeviceProfile& profile,
                                             Order order) {
  SortArguments arguments = arguments_of(sort);
  const std::vector<std::span<std::byte>> spans(arguments.begin(), arguments.end());
  try {
    interpret(plan::schedule(sort.problem(), profile, sort.options), profile, spans, order);
  } catch (const std::exception& fault) {
    return ::testing::AssertionFailure() << sort.text() << ": " << fault.what();
  }
  return is_sorted_right(sort, arguments);
}

std::vector<KeyOrder> key_types() {
  std::vector<KeyOrder> types;
  for (const int bytes : {1, 2, 4, 8}) {
    types.push_back({KeyKind::unsigned_integer, bytes, 0, 0, 8 * bytes});
    types.push_back({KeyKind::signed_integer, bytes, 0, 0, 8 * bytes});
  }
  for (const auto& [bytes, fraction] : {std::pair{2, 10}, {2, 7}, {4, 23}, {8, 52}}) {
    types.push_back({KeyKind::floating, bytes, fraction, 0, 8 * bytes});
  }
  return types;
}

SortCase random_sort(std::uint32_t seed, std::int64_t most_keys) {
  std::mt19937 random(seed);
  const auto below = [&](std::int64_t limit) { return static_cast<int>(random() % limit); };
  // Every order of magnitude is as likely.
  const auto up_to = [&](std::int64_t most) {
    return std::llround(std::pow(static_cast<double>(most), below(1001) / 1000.0));
  };
  SortCase sort{key_types()[seed % key_types().size()]};
  sort.order.descending = below(2) == 0;
  if (below(2) == 0) {
    sort.order.begin_bit = below(sort.order.bits());
    sort.order.end_bit -= below(sort.order.bits() - sort.order.begin_bit);
  }
  sort.pattern = static_cast<KeyPattern>(below(key_pattern_count));
  const int payload = below(4);
  if (payload < 2) sort.value_bytes = std::array{4, 4, 4, 1, 2, 3, 6, 8, 12, 16, 48}[below(11)];
  if (payload == 2) sort.index_bytes = 4 << below(2);
  sort.keeps_keys = payload != 2 || below(2) == 0;
  sort.in_place = sort.keeps_keys && below(2) == 0;
  sort.options.aligned = below(4) > 0;
  sort.length = below(2) == 0 ? up_to(most_keys) : most_keys / 4 + below(most_keys * 3 / 4);
  const int extent = below(4);
  if (extent == 0) sort.rows = 1 + up_to(most_keys / sort.length);
  if (extent == 1)
    sort.count = below(4) == 0 ? up_to(sort.length) - 1 : below(sort.length * 5 / 4 + 1);
  if (extent != 2) return sort;
  sort.offset_bytes = 4 << below(2);
  for (std::int64_t at = below(2) * below(sort.length / 8 + 1); at < sort.length;
       at += up_to(sort.length + 1) - 1) {
    sort.offsets.push_back(at);
  }
  sort.offsets.push_back(below(2) == 0 ? sort.length : sort.offsets.back());
  return sort;
}

}  // namespace ringlet::testing
