#pragma once

#include <cstddef>
#include <functional>

namespace ringlet::runtime {

// Calls `work` with each number below `count`, on as many threads as there are numbers or cores.
// When all have ended, it throws what one of them threw.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

// As memcpy. One core alone copies more slowly than a GPU's bus.
void copy_bytes(std::byte* target, const std::byte* source, std::size_t bytes);

}  // namespace ringlet::runtime
