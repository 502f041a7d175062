// Runs a kernel with no GPU, and watches every access.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#include "ir/kernel.hpp"

namespace ringlet::testing {

// Something that a kernel or a launch may not do. The message names the instruction.
class KernelFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Host memory for one bound buffer. The three positions count bytes from `data`.
struct HostBinding {
  std::byte* data = nullptr;
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t origin = 0;  // Where the kernel's element 0 lies.
  // If set, a flag for each byte from `data`. A store raises it, and a load needs it raised.
  std::uint8_t* written = nullptr;
};

template <class T>
HostBinding bind_whole(std::vector<T>& values) {
  return {.data = reinterpret_cast<std::byte*>(values.data()),
          .end = static_cast<std::int64_t>(values.size() * sizeof(T))};
}

// A launch argument as a kernel gets it.
std::uint64_t parameter_bits(double value, ir::Type type);

// Of global memory. Each access by a warp of 32 threads touches some sectors of 32 bytes.
struct Traffic {
  std::int64_t bytes_read = 0;
  std::int64_t bytes_written = 0;
  std::int64_t sectors = 0;
  std::int64_t ideal_sectors = 0;  // The fewest that could hold the same bytes.

  Traffic& operator+=(const Traffic& other);
};

struct Statistics {
  // Passes through shared memory's 32 banks of 4 bytes, and what they would be with no conflicts.
  std::int64_t wavefronts = 0;
  std::int64_t ideal_wavefronts = 0;
  std::vector<Traffic> traffic;  // For each binding.

  [[nodiscard]] Traffic total() const;
};

// The order in which workgroups, or clusters, start. Each runs to its end before the next starts,
// unless they are `interleaved`: then several run at once, and take random turns at every atomic
// access to a bound buffer and at every pause. Only that makes one wait for another's ticket.
enum class Order : std::uint8_t { forward, reverse, shuffled, interleaved };

struct Conditions {
  Order order = Order::forward;
  std::uint32_t ballot_width = 32;
};

// Runs a kernel that keeps to the types and nesting that `ir::verify` demands. No product is fused
// into a sum, as on the least accurate devices. Throws a KernelFault at:
// - a race on shared memory, or a read of it before any write;
// - a race on a bound buffer, within a workgroup or between two. Only cluster barriers order two
//   workgroups, and on coherent buffers the whole protocol of `ir::Op::fence`;
// - a wait that never ends, and an access to a peer that may not have started or may have ended;
// - bytes that are read through a read-only binding and written through another;
// - an access that is out of range, or whose host address is misaligned;
// - a barrier or a shuffle that only some threads reach;
// - an integer division by zero, too long a shift, or a float that does not fit an integer.
Statistics interpret(const ir::Kernel& kernel, std::uint32_t groups,
                     std::span<const HostBinding> bindings, std::span<const double> parameters = {},
                     const Conditions& conditions = {});

}  // namespace ringlet::testing
