#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/region.hpp"

namespace ringlet::runtime {

// Copies `count` items, from number `first` in C order of the batch, between regions with the same
// lengths. It touches no byte of their gaps.
void copy_items(const std::byte* source, const Region& source_region, std::byte* target,
                const Region& target_region, std::int64_t first, std::int64_t count);

}  // namespace ringlet::runtime
