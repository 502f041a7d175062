// The interpreter's buffers, with a history of who touched what.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "support/interpreter.hpp"
#include "support/interpreter_values.hpp"

namespace ringlet::testing::interpreter {

// Time is counted in epochs, from 1. A barrier or a new workgroup starts the next.
struct Clock {
  std::uint32_t now = 0;
  std::uint32_t group_start = 0;
};

// The accesses to one place that a later access could race with.
class History {
 public:
  // Each says what is wrong with the access, if anything.
  const char* read(const Clock& clock, std::uint32_t thread, ir::Space space);
  const char* write(const Clock& clock, std::uint32_t thread);

 private:
  static constexpr std::uint16_t several = 0xffff;

  std::uint32_t written_ = 0;
  std::uint32_t first_read_ = 0;
  std::uint32_t last_read_ = 0;
  std::uint16_t writer_ = 0;
  std::uint16_t last_reader_ = 0;
  bool read_as_constant_ = false;
};

class Memory {
 public:
  Memory(const ir::Kernel& kernel, std::span<const HostBinding> bindings);

  void start_group();
  void barrier(bool order_buffers);
  // Runs a load or a store.
  void access(ir::Id id, const Threads& threads, Registers& registers);
  [[nodiscard]] const Statistics& statistics() const { return statistics_; }

 private:
  struct Region {
    HostBinding binding;
    std::size_t traffic = 0;  // Its place in the statistics.
    bool watched = false;     // Whether anything may write it.
    std::vector<std::byte> shared_data;
    std::vector<History> shared_history;
  };

  void locate(const ir::Instruction& instruction, const Threads& threads, Column indices);
  void watch(const ir::Instruction& instruction, const Threads& threads);
  const char* watch_global(const ir::Instruction& instruction, std::uint32_t thread);
  History* global_history(const std::byte* address);
  void count(const ir::Instruction& instruction, const Threads& threads);

  const ir::Kernel& kernel_;
  std::vector<Region> regions_;
  std::vector<std::int64_t> offsets_;  // Of each thread's current access, in bytes from `data`.
  Clock shared_clock_;
  Clock global_clock_;
  // Global history goes by host address, since bindings may overlap, and in pages, since they may
  // be huge and sparse. One entry covers the smallest element that is watched.
  int granule_shift_ = 4;
  std::unordered_map<std::uintptr_t, std::vector<History>> pages_;
  std::uintptr_t last_page_ = 0;
  History* last_entries_ = nullptr;
  Statistics statistics_;
};

}  // namespace ringlet::testing::interpreter
