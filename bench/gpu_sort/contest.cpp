#include "bench/gpu_sort/contest.hpp"

#include <stdexcept>

#include "ringlet/cuda.hpp"

namespace ringlet::bench {

SortContest::SortContest(const Card& card, std::int64_t rows, std::int64_t length, bool pairs,
                         int key_bits)
    : card_(card), spec_{.shape = {rows, length}}, arrays_{rows, length, key_bits} {
  if (rows > 1) {
    spec_.kind = Sort::keys_and_indices;
    spec_.key_type = DType::float32;
  } else if (pairs) {
    spec_.kind = Sort::pairs;
    spec_.value_bytes = 4;
  }
  const std::size_t key_bytes = 4 * rows * length;
  arrays_.keys = memory_[0].reserve(key_bytes);
  arrays_.sorted_keys = memory_[1].reserve(key_bytes);
  if (spec_.kind != Sort::keys) {
    arrays_.values = memory_[2].reserve(rows > 1 ? 2 * key_bytes : key_bytes);
    arrays_.sorted_values = memory_[3].reserve(rows > 1 ? 2 * key_bytes : key_bytes);
  }
  arrays_.offsets = reinterpret_cast<int*>(memory_[4].reserve((rows + 1) * sizeof(int)));
  launch_sort_fill(card.stream(), arrays_);
  std::size_t scratch_bytes = 0;
  check(launch_cub_sort(card.stream(), arrays_, nullptr, scratch_bytes));
  void* const scratch = scratch_.reserve(scratch_bytes);
  cub_seconds_ =
      card.time([&] { check(launch_cub_sort(card.stream(), arrays_, scratch, scratch_bytes)); });
}

double SortContest::copy_seconds() {
  const std::size_t bytes = (spec_.kind == Sort::keys ? 4 : 8) * arrays_.rows * arrays_.length;
  void* const source = results_[0].reserve(bytes);
  void* const target = results_[1].reserve(bytes);
  return card_.time([&] { card_.start_copy(target, source, bytes); });
}

void* SortContest::array_of(const Argument& argument) const {
  const bool keys = argument.name.ends_with("keys");
  if (argument.written) return keys ? arrays_.sorted_keys : arrays_.sorted_values;
  return keys ? arrays_.keys : arrays_.values;
}

void SortContest::require_right(const Argument& argument, const void* found) {
  int differs = 0;
  auto* const flag = reinterpret_cast<int*>(flag_.reserve(sizeof differs));
  card_.start_clearing(flag, sizeof differs);
  launch_equal(card_.stream(), found, array_of(argument), argument.bytes, flag);
  card_.copy(&differs, flag, sizeof differs);
  if (differs != 0) throw std::runtime_error("Ringlet's " + argument.name + " differ from CUB's");
}

double SortContest::cuda_seconds(const Device& device) {
  const Plan plan = plan_sort(spec_, device);
  std::vector<Buffer> buffers;
  std::size_t results = 0;
  for (const Argument& argument : plan.arguments()) {
    void* const memory =
        argument.written ? results_.at(results++).reserve(argument.bytes) : array_of(argument);
    if (argument.written) card_.start_clearing(memory, argument.bytes);
    buffers.push_back(cuda::wrap(device, memory, argument.bytes));
  }
  const std::size_t scratch_bytes = std::max<std::size_t>(plan.scratch_bytes(), 1);
  void* const scratch = scratch_.reserve(scratch_bytes);
  const BoundPlan job = plan.bind(buffers, cuda::wrap(device, scratch, scratch_bytes));
  const double seconds = card_.time([&] { cuda::enqueue(job, card_.stream()); });
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (plan.arguments()[i].written) require_right(plan.arguments()[i], cuda::pointer(buffers[i]));
  }
  return seconds;
}

double SortContest::vulkan_seconds(const VulkanClock& clock, const Device& device) {
  const Plan plan = plan_sort(spec_, device);
  Allocation staging(Allocation::Place::pinned_host);
  std::vector<Buffer> buffers;
  for (const Argument& argument : plan.arguments()) {
    buffers.push_back(device.allocate(argument.bytes));
    if (argument.written) continue;
    card_.copy(staging.reserve(argument.bytes), array_of(argument), argument.bytes);
    buffers.back().upload({staging.data(), argument.bytes});
  }
  const Buffer scratch = device.allocate(std::max<std::size_t>(plan.scratch_bytes(), 1));
  const double seconds = clock.seconds(plan.bind(buffers, scratch));
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Argument& argument = plan.arguments()[i];
    if (!argument.written) continue;
    buffers[i].download({staging.reserve(argument.bytes), argument.bytes});
    card_.copy(results_[0].reserve(argument.bytes), staging.data(), argument.bytes);
    require_right(argument, results_[0].data());
  }
  return seconds;
}

}  // namespace ringlet::bench
