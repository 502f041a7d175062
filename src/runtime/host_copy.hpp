#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/region.hpp"

namespace ringlet::runtime {

// The largest box of the batch that starts at item `first` and holds at most `most` items.
struct Box {
  std::vector<std::int64_t> start;
  std::vector<std::int64_t> lengths;
  std::int64_t items = 1;
};
Box box_at(const std::vector<Extent>& batch, std::int64_t first, std::int64_t most);

// Copies `count` items, from number `first` in C order of the batch, between regions with the same
// lengths. It touches no byte of their gaps.
void copy_items(const std::byte* source, const Region& source_region, std::byte* target,
                const Region& target_region, std::int64_t first, std::int64_t count);

// Copies every element within the windows of `from`.
void copy_existing(const std::byte* source, Region from, std::byte* target, Region to);

}  // namespace ringlet::runtime
