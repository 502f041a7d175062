// Turns a sort's kernels and arrays into the launches of a schedule.
#pragma once

#include <optional>
#include <vector>

#include "plan/schedule.hpp"
#include "plan/sort_pass.hpp"

namespace ringlet::plan {

// What a kernel may bind. It takes those that its `SortPass` calls for.
struct SortArrays {
  Binding keys;
  Binding sorted_keys;
  Binding payload;
  Binding sorted_payload;
  Binding bounds;
  Binding counters;
};

class SortLaunches {
 public:
  explicit SortLaunches(const DeviceProfile& profile) : profile_(profile) {}

  // Takes several launches if the device has too few workgroups or buffers for one, or if a row is
  // too long for a binding. That needs listed spans of at most half a binding.
  void add(const SortPass& pass, const SortArrays& arrays, std::int64_t groups,
           SortNumbers<std::int64_t> numbers);

  Binding reserve_scratch(std::int64_t bytes);
  // What follows may use all the scratch again.
  void release_scratch() { scratch_in_use_ = 0; }

  Schedule finish() { return std::move(schedule_); }

 private:
  void add_launch(const SortPass& pass, const SortArrays& arrays, std::int64_t groups,
                  const SortNumbers<std::int64_t>& numbers);
  std::size_t number_of(const SortPass& pass);

  const DeviceProfile& profile_;
  Schedule schedule_;
  std::vector<std::string> descriptions_;  // Of each pass.
  std::int64_t scratch_in_use_ = 0;
};

}  // namespace ringlet::plan
