#include "plan/sort_launches.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "plan/pass.hpp"

namespace ringlet::plan {
namespace {

using Payload = SortRecords::Payload;
using Step = SortPass::Step;

// Whole lines of any device's cache.
constexpr std::int64_t scratch_alignment = 256;

std::vector<Binding> record_bindings(const SortPass& pass, const SortArrays& arrays) {
  if (pass.step == Step::clear || pass.step == Step::list || pass.step == Step::scan) return {};
  const SortRecords& records = pass.records;
  std::vector<Binding> bindings{arrays.keys};
  if (records.writes_keys && !records.in_place) bindings.push_back(arrays.sorted_keys);
  if (records.reads_payload() && !records.in_place) bindings.push_back(arrays.payload);
  if (records.payload != Payload::none) bindings.push_back(arrays.sorted_payload);
  return bindings;
}

std::int64_t traffic_of(const SortPass& pass, const SortArrays& arrays) {
  const auto bytes = [](const Binding& binding) { return binding.end - binding.begin; };
  std::int64_t traffic = pass.step < Step::clear ? 0 : bytes(arrays.counters);
  for (const Binding& binding : record_bindings(pass, arrays)) traffic += bytes(binding);
  if (!pass.records.in_place) return traffic;
  return traffic + bytes(arrays.keys) + (pass.records.reads_payload() ? bytes(arrays.payload) : 0);
}

}  // namespace

void SortLaunches::add(const SortPass& pass, const SortArrays& arrays, std::int64_t groups,
                       const SortNumbers<std::int64_t>& numbers) {
  std::vector<Binding> bindings = record_bindings(pass, arrays);
  if (pass.reads_bounds()) bindings.push_back(arrays.bounds);
  if (pass.step >= Step::clear) bindings.push_back(arrays.counters);
  if (std::ssize(bindings) > profile_.max_buffers && pass.records.writes_keys &&
      pass.records.payload != Payload::none) {
    SortPass payload_only = pass;
    payload_only.records.writes_keys = false;
    add(payload_only, arrays, groups, numbers);
    SortPass keys_only = pass;
    keys_only.records.payload = Payload::none;
    return add(keys_only, arrays, groups, numbers);
  }

  const std::size_t number = number_of(pass);
  const std::int64_t most = profile_.max_groups / pass.cluster * pass.cluster;
  for (std::int64_t first = 0; first < groups; first += most) {
    const std::int64_t count = std::min(most, groups - first);
    Launch launch{number, static_cast<std::uint32_t>(count), bindings};
    for (const std::int64_t value : {first, numbers.rows, numbers.length, numbers.segments,
                                     numbers.span, numbers.spans_per_row, numbers.place}) {
      launch.parameters.push_back(static_cast<double>(value));
    }
    launch.traffic_bytes = first == 0 ? traffic_of(pass, arrays) : 0;
    schedule_.launches.push_back(std::move(launch));
  }
}

Binding SortLaunches::reserve_scratch(std::int64_t bytes) {
  const std::int64_t begin = scratch_in_use_;
  scratch_in_use_ += round_up(bytes, scratch_alignment);
  schedule_.scratch_bytes = std::max(schedule_.scratch_bytes, scratch_in_use_);
  return {scratch_argument, begin, begin + bytes, begin};
}

std::size_t SortLaunches::number_of(const SortPass& pass) {
  const std::string description = text(pass);
  const auto known = std::find(descriptions_.begin(), descriptions_.end(), description);
  if (known != descriptions_.end()) return known - descriptions_.begin();
  descriptions_.push_back(description);
  schedule_.passes.push_back(std::make_shared<const Pass>(Pass{pass}));
  return descriptions_.size() - 1;
}

}  // namespace ringlet::plan
