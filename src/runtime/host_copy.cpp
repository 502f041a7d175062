#include "runtime/host_copy.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/parallel.hpp"

namespace ringlet::runtime {
namespace {

struct Loop {
  std::int64_t length;
  std::int64_t source_stride;
  std::int64_t target_stride;
};

// Where this is inlined with a constant `bytes`, each memcpy becomes one move.
inline void copy_line(const std::byte* source, std::byte* target, Loop loop, std::size_t bytes) {
  for (std::int64_t index = 0; index < loop.length; ++index) {
    std::memcpy(target + index * loop.target_stride, source + index * loop.source_stride, bytes);
  }
}

void copy_runs(const std::byte* source, std::byte* target, std::span<const Loop> loops,
               std::size_t run_bytes) {
  const Loop loop = loops.empty() ? Loop{1, 0, 0} : loops.front();
  if (loops.size() > 1) {
    for (std::int64_t index = 0; index < loop.length; ++index) {
      copy_runs(source + index * loop.source_stride, target + index * loop.target_stride,
                loops.subspan(1), run_bytes);
    }
  } else if (loops.empty()) {
    copy_bytes(target, source, run_bytes);
  } else if (run_bytes == 4) {
    copy_line(source, target, loop, 4);
  } else if (run_bytes == 8) {
    copy_line(source, target, loop, 8);
  } else {
    copy_line(source, target, loop, run_bytes);
  }
}

void copy_box(const std::byte* source, std::byte* target, std::vector<Loop> loops,
              std::int64_t element_bytes) {
  std::erase_if(loops, [](const Loop& loop) {
    return loop.length == 1 || (loop.source_stride == 0 && loop.target_stride == 0);
  });
  std::sort(loops.begin(), loops.end(), [](const Loop& a, const Loop& b) {
    return std::abs(a.target_stride) > std::abs(b.target_stride);
  });
  std::int64_t run_bytes = element_bytes;
  while (!loops.empty() && loops.back().source_stride == run_bytes &&
         loops.back().target_stride == run_bytes) {
    run_bytes *= loops.back().length;
    loops.pop_back();
  }
  copy_runs(source, target, loops, static_cast<std::size_t>(run_bytes));
}

}  // namespace

Box box_at(const std::vector<Extent>& batch, std::int64_t first, std::int64_t most) {
  Box box{std::vector<std::int64_t>(batch.size()), std::vector<std::int64_t>(batch.size(), 1)};
  bool whole = true;  // Whether the box spans all of the axes seen so far.
  for (std::size_t axis = batch.size(); axis-- > 0;) {
    const std::int64_t length = batch[axis].length;
    box.start[axis] = first % length;
    first /= length;
    if (!whole) continue;
    box.lengths[axis] = std::min(length - box.start[axis], most / box.items);
    box.items *= box.lengths[axis];
    whole = box.lengths[axis] == length;
  }
  return box;
}

void copy_items(const std::byte* source, const Region& source_region, std::byte* target,
                const Region& target_region, std::int64_t first, std::int64_t count) {
  const std::vector<Extent> from = source_region.steps();
  const std::vector<Extent> to = target_region.steps();
  for (std::int64_t done = 0; done < count;) {
    const Box box = box_at(source_region.batch, first + done, count - done);
    std::int64_t source_offset = source_region.offset;
    std::int64_t target_offset = target_region.offset;
    std::vector<Loop> loops;
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
      loops.push_back({from[axis].length, from[axis].stride, to[axis].stride});
      if (axis >= box.start.size()) continue;
      loops.back().length = box.lengths[axis];
      source_offset += box.start[axis] * from[axis].stride;
      target_offset += box.start[axis] * to[axis].stride;
    }
    copy_box(source + source_offset, target + target_offset, std::move(loops),
             source_region.element_bytes);
    done += box.items;
  }
}

// Halves the region until each part lies wholly inside or wholly outside the windows.
void copy_existing(const std::byte* source, Region from, std::byte* target, Region to) {
  for (Region* region : {&from, &to}) {
    region->item = region->steps();
    region->batch.clear();
  }
  std::size_t widest = 0;
  std::int64_t widest_span = 0;
  for (const Window& window : from.windows) {
    const Reach reach = reach_of(window.index, from.item);
    if (reach.most < 0 || reach.least >= window.limit) return;
    if (reach.least >= 0 && reach.most < window.limit) continue;
    for (std::size_t axis = 0; axis < from.item.size(); ++axis) {
      const std::int64_t span = std::abs(window.index.strides[axis]) * (from.item[axis].length - 1);
      if (span <= widest_span) continue;
      widest = axis;
      widest_span = span;
    }
  }
  if (widest_span == 0) return copy_items(source, from, target, to, 0, 1);
  const std::int64_t length = from.item[widest].length;
  const std::int64_t half = length / 2;
  from.item[widest].length = to.item[widest].length = half;
  copy_existing(source, from, target, to);
  for (Region* region : {&from, &to}) {
    region->item[widest].length = length - half;
    region->offset += half * region->item[widest].stride;
  }
  for (Window& window : from.windows) window.index.offset += half * window.index.strides[widest];
  copy_existing(source, std::move(from), target, std::move(to));
}

}  // namespace ringlet::runtime
