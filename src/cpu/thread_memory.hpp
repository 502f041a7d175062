// The cache-sized memory that each thread keeps from one job to the next.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ringlet::cpu {

// Each can be in use while those before it are.
enum class Purpose : std::uint8_t { spectra, work_array, work_lines, strip, tile };

// Aligned for any vector. It holds what earlier jobs left, and lasts until the next call for the
// same purpose.
std::byte* thread_memory(Purpose purpose, std::int64_t bytes);

// Fills all that this thread has, so that a test can show that no job relies on its contents.
void fill_thread_memory(std::byte value);

}  // namespace ringlet::cpu
