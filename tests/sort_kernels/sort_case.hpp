// A sort's problem with its data, and what `std::stable_sort` makes of them.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "core/profile.hpp"
#include "core/sort_problem.hpp"
#include "plan/schedule.hpp"
#include "support/interpreter.hpp"

namespace ringlet::testing {

enum class KeyPattern : std::uint8_t { uniform, skewed, sorted, reversed, constant, special };
inline constexpr int key_pattern_count = 6;

struct SortCase {
  KeyOrder order;
  std::int64_t rows = 1;
  std::int64_t length = 1;
  KeyPattern pattern = KeyPattern::uniform;
  int value_bytes = 0;
  int index_bytes = 0;
  bool keeps_keys = true;
  bool in_place = false;
  std::vector<std::uint32_t> offsets;
  int offset_bytes = 4;
  std::optional<std::uint32_t> count;
  plan::Options options;
  std::int64_t slack_bytes = 1;  // After each array.

  [[nodiscard]] SortProblem problem() const;
  [[nodiscard]] std::string text() const;
};

// The bytes of each argument, in whole words. Those that the problem does not use are there too.
using SortArguments = std::vector<std::vector<std::byte>>;

SortArguments arguments_of(const SortCase& sort);
// Whether `found` is what the sort makes of `arguments_of`, bit for bit.
::testing::AssertionResult is_sorted_right(const SortCase& sort, const SortArguments& found);

::testing::AssertionResult interpreter_sorts(const SortCase& sort, const DeviceProfile& profile,
                                             Order order = Order::interleaved);

// Every type of key, ascending by all its bits.
std::vector<KeyOrder> key_types();
// Any features, with about `most_keys` keys at most.
SortCase random_sort(std::uint32_t seed, std::int64_t most_keys);

}  // namespace ringlet::testing
