// Finds the slabs that consecutive drafts treat independently, from the addresses that they reach.
#pragma once

#include <span>

#include "plan/binder.hpp"

namespace ringlet::plan {

// What one side of a draft reaches of one argument.
struct Footprint {
  int argument = 0;
  bool written = false;
  std::int64_t begin = 0;  // In bytes, of the first slab.
  std::int64_t end = 0;
  std::int64_t stride = 0;  // From one slab to the next.

  [[nodiscard]] bool overlaps(const Footprint& other, std::int64_t slabs) const;
};

// One for each argument that holds a part of that side. None if the side is not in memory.
std::vector<Footprint> footprints_of(const Draft& draft, bool storing);

// The drafts with dimension 0 counting slabs, one to a tile. None if a slab of one draft might
// reach what another slab of another draft writes.
std::vector<Draft> by_slabs(std::span<const TiledDraft> steps);

// The same, with each of those slabs cut again along the outermost dimension of what lies between
// the drafts. The new slabs take at least a cache line of each row of memory.
std::vector<Draft> by_blocks(std::vector<Draft> drafts);

}  // namespace ringlet::plan
