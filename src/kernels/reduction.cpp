#include "kernels/reduction.hpp"

#include <algorithm>

#include "kernels/access.hpp"
#include "plan/reduction.hpp"

namespace ringlet::kernels {
namespace {

ir::Value combined(const Partial& partial, ir::Value other) {
  return other.builder().compute(partial.op, {partial.value, other});
}

// Shared memory holds the values' bits, so that floats and integers can share it.
ir::Value as(ir::Value value, ir::Type type) {
  return value.type() == type ? value : bitcast(value, type);
}

}  // namespace

std::vector<ir::Value> Reducer::reduce(std::vector<Partial> partials) {
  ir::Builder& builder = group_.builder();
  const int width = plan::shuffled_threads(group_.threads(), profile_);
  for (int mask = 1; mask < width; mask *= 2) {
    for (Partial& partial : partials) {
      partial.value = combined(partial, builder.shuffle_xor(partial.value, mask));
    }
  }

  if (!slots_) slots_ = builder.add_buffer({"partials", ir::Space::shared, Scalar::u32});
  const std::int64_t slots = plan::reduction_slots(group_.threads(), profile_);
  builder.reserve(*slots_, slots * std::ssize(partials));
  const auto publish = [&](const Index& slot, ir::Value mask) {
    std::vector<Access> accesses;
    std::vector<Lanes> values;
    for (const Partial& partial : partials) {
      accesses.emplace_back(*slots_, slot + slots * std::ssize(values), mask);
      values.push_back({as(partial.value, ir::Type::u32)});
    }
    store_all(accesses, values);
    group_.barrier();
  };
  // Combines the slots from `first` on, `step` apart, that are among the `count` from `level`.
  const auto collect = [&](int level, int count, const Index& first, int step) {
    for (int skipped = 0; skipped < count; skipped += step) {
      const Index slot = at_most(builder, first + skipped, count - 1) + level;
      for (std::size_t i = 0; i < partials.size(); ++i) {
        Partial& partial = partials[i];
        const Access access(*slots_, slot + slots * static_cast<std::int64_t>(i),
                            group_.truth(true));
        const ir::Value value = as(load_all({access})[0][0], partial.value.type());
        partial.value = skipped == 0 ? value
                                     : select(within(builder, first + skipped, count),
                                              combined(partial, value), partial.value);
      }
    }
  };

  const Index& thread = group_.thread();
  int level = 0;
  int count = group_.threads() / width;
  group_.barrier();  // The last reduction's slots may still be being read.
  publish(thread / width, equals(builder, thread % width, 0));
  while (count > plan::reduction_fan_in) {
    const auto fewer = static_cast<int>(divide_up(count, plan::reduction_fan_in));
    collect(level, count, thread % fewer, fewer);
    level += count;
    count = fewer;
    publish(thread % fewer + level, within(builder, thread, fewer));
  }
  collect(level, count, 0, 1);

  std::vector<ir::Value> results(partials.size());
  std::transform(partials.begin(), partials.end(), results.begin(),
                 [](const Partial& partial) { return partial.value; });
  return results;
}

}  // namespace ringlet::kernels
