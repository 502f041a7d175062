// Refuses what no amount of waiting could find room for. Systems grant more memory than they have,
// and end the process when it is used, so a failed allocation comes too late or never.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ringlet::detail {

// Any system has this much, so it is not asked.
inline constexpr double modest_bytes = 64 << 20;

// The least limit on the memory of this process's control group and of those above it, or infinity.
// The system's files lie under `root`.
double control_group_limit(const std::string& root = "");

// Within that limit. It is 0 if the system does not tell.
std::size_t installed_memory();

// The most that this process could hold, were it alone: RINGLET_MEMORY_MIB, or else the installed
// memory and swap.
double host_capacity();

// `what` starts the message, as in "the result".
#ifdef __wasm__
inline void require_host_memory(double, std::string_view) {}  // There, allocation itself fails.
#else
void require_host_memory(double bytes, std::string_view what);
#endif

}  // namespace ringlet::detail
