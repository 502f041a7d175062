// Taking a batch of items, or of lines, a few at a time through several passes. A chunk stays in
// the cache between them if it is small, and bounds the scratch if it is large.
#pragma once

#include <functional>

#include "cpu/task.hpp"

namespace ringlet::cpu {

// A chunk up to this size lies in its thread's own memory between passes, and needs no scratch.
constexpr std::int64_t largest_own_room = std::int64_t{512} << 10;

// What is to be cut into chunks.
struct Units {
  std::int64_t count = 1;
  std::int64_t bytes = 0;     // Of one, in the working precision.
  std::int64_t together = 1;  // How many a chunk should hold, to fill the lanes.
  bool need_room = false;     // The output cannot hold them between passes.
  std::int64_t own_room = largest_own_room;

  [[nodiscard]] std::int64_t least_scratch() const;
};

struct Chunking {
  std::int64_t units = 1;       // The most in a chunk.
  std::int64_t room_bytes = 0;  // For a chunk between passes.
  bool in_scratch = false;      // Otherwise that room is cache-sized, and each thread's own.

  [[nodiscard]] std::int64_t scratch_bytes() const { return in_scratch ? room_bytes : 0; }
};

// `scratch_budget` is at least `units.least_scratch()`.
Chunking choose_chunking(const Units& units, std::int64_t scratch_budget);

struct ChunkedLoops {
  Loops loops;
  Slot in;
  Slot out;
  Chunking chunking;
  Storage room;
  std::int64_t scratch_offset = 0;
};

// Appends tasks that run those of `build` on each chunk. `build` gets the loops within a chunk,
// once for the full chunks and once for any remainder.
void add_chunked(Tasks& tasks, const ChunkedLoops& whole,
                 const std::function<void(Tasks&, const Loops&)>& build);

}  // namespace ringlet::cpu
