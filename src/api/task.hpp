// A checked job of any kind, as plain data: all that a device needs to make a plan of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/schedule.hpp"
#include "ringlet/plan.hpp"
#include "ringlet/tuning.hpp"
#include "runtime/region.hpp"

namespace ringlet::detail {

// An array that the plan provides itself.
struct OwnArray {
  std::int64_t bytes = 0;
  std::vector<std::byte> constant;  // Uploaded once. Empty for a temporary.
  std::int64_t scratch_offset = 0;  // Of a temporary. The problems' own scratch follows the last.
};

struct Task {
  std::vector<Argument> arguments;
  // Each sees what the earlier ones wrote. They number `arguments` first, then `own_arrays`.
  std::vector<runtime::Problem> problems;
  // To try a GPU planner's runner-up, set `alternative` in the result of `task_of`. The cap on
  // scratch includes the temporaries.
  plan::Options options;
  std::vector<OwnArray> own_arrays;
  // It only compares and moves bits, so it needs neither float64 nor tables.
  bool is_sort = false;
  // If set, refuses host arguments whose contents are bad.
  std::function<void(std::span<std::byte* const>)> check_contents;
  TuneOptions tune;

  // Both return the array's number, so `arguments` must be complete. Neither array may be empty.
  int add_temporary(std::int64_t bytes);
  int add_constant(std::span<const std::byte> values);
  void cap_scratch(std::optional<std::size_t> max_scratch_bytes);

  [[nodiscard]] std::int64_t temporary_bytes() const;
};

// For `explain`. Empty if it has none.
std::string describe_own_arrays(const Task& task);

}  // namespace ringlet::detail
