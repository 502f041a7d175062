#include "support/interpreter_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "support/narrow_floats.hpp"

namespace ringlet::testing::interpreter {
namespace {

using ir::Op;
using ir::Space;

constexpr int warp_threads = 32;
constexpr int wavefront_bytes = 128;
constexpr int sector_bytes = 32;
constexpr std::uintptr_t page_entries = 1024;
constexpr const char* changed_constant = "it is both read through a read-only binding and written";

template <class T>
T get(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void put(std::byte* address, std::uint64_t bits) {
  const auto value = static_cast<T>(bits);
  std::memcpy(address, &value, sizeof value);
}

std::uint64_t load_scalar(const std::byte* address, Scalar scalar) {
  if (bytes_of(scalar) == 4) return get<std::uint32_t>(address);
  if (scalar == Scalar::f64) return get<std::uint64_t>(address);
  if (scalar == Scalar::u8) return get<std::uint8_t>(address);
  const auto bits = get<std::uint16_t>(address);
  return scalar == Scalar::u16 ? bits : std::bit_cast<std::uint32_t>(widen_float(bits, scalar));
}

void store_scalar(std::byte* address, Scalar scalar, std::uint64_t bits) {
  if (bytes_of(scalar) == 4) return put<std::uint32_t>(address, bits);
  if (scalar == Scalar::f64) return put<std::uint64_t>(address, bits);
  const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  put<std::uint16_t>(address, scalar == Scalar::u16 ? bits : narrow_float(value, scalar));
}

bool overlap(const HostBinding& a, const HostBinding& b) {
  const std::less<> before;
  return before(a.data + a.begin, b.data + b.end) && before(b.data + b.begin, a.data + a.end);
}

// Calls `visit` with the distinct offsets, ascending, of each aligned run of `width` threads.
template <class Visit>
void for_each_run(const Threads& threads, const std::vector<std::int64_t>& offsets,
                  std::uint32_t width, Visit visit) {
  std::array<std::int64_t, warp_threads> run{};
  for (auto next = threads.begin(); next != threads.end();) {
    const std::uint32_t last = *next | (width - 1);
    std::int64_t* end = run.data();
    for (; next != threads.end() && *next <= last; ++next) *end++ = offsets[*next];
    if (!std::is_sorted(run.data(), end)) std::sort(run.data(), end);
    visit(std::span<const std::int64_t>(run.data(), std::unique(run.data(), end)));
  }
}

[[noreturn]] void object(std::uint32_t thread, std::int64_t byte, const std::string& fault) {
  throw KernelFault(concat("thread ", thread, ", at byte ", byte, ": ", fault));
}

}  // namespace

const char* History::read(const Clock& clock, std::uint32_t thread, Space space) {
  if (space == Space::shared && written_ == 0) return "it reads unwritten shared memory";
  if (space == Space::read_only) {
    read_as_constant_ = true;
    return written_ != 0 ? changed_constant : nullptr;
  }
  if (written_ != 0 && written_ < clock.group_start) return "it races with another group's write";
  if (written_ == clock.now && writer_ != thread) return "it races with another thread's write";
  last_reader_ = last_read_ == clock.now && last_reader_ != thread ? several : thread;
  last_read_ = clock.now;
  if (first_read_ == 0) first_read_ = clock.now;
  return nullptr;
}

const char* History::write(const Clock& clock, std::uint32_t thread) {
  if (read_as_constant_) return changed_constant;
  if (written_ != 0 && written_ < clock.group_start) return "it races with another group's write";
  if (first_read_ != 0 && first_read_ < clock.group_start) {
    return "it races with another group's read";
  }
  if (written_ == clock.now && writer_ != thread) return "it races with another thread's write";
  if (last_read_ == clock.now && last_reader_ != thread) {
    return "it races with another thread's read";
  }
  written_ = clock.now;
  writer_ = thread;
  return nullptr;
}

Memory::Memory(const ir::Kernel& kernel, std::span<const HostBinding> bindings)
    : kernel_(kernel), regions_(kernel.buffers.size()), offsets_(kernel.threads) {
  std::vector<HostBinding> writable;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const ir::Buffer& buffer = kernel.buffers[i];
    Region& region = regions_[i];
    if (buffer.space == Space::shared) {
      region.shared_data.resize(buffer.length * buffer.element_bytes());
      region.binding = bind_whole(region.shared_data);
      continue;
    }
    region.traffic = statistics_.traffic.size();
    region.binding = bindings[region.traffic];
    statistics_.traffic.emplace_back();
    if (buffer.space == Space::writable) writable.push_back(region.binding);
  }
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    Region& region = regions_[i];
    region.watched = std::any_of(writable.begin(), writable.end(), [&](const HostBinding& other) {
      return overlap(region.binding, other);
    });
    const auto bytes = static_cast<unsigned>(kernel.buffers[i].element_bytes());
    if (region.watched) granule_shift_ = std::min(granule_shift_, std::countr_zero(bytes));
  }
}

void Memory::start_group() {
  barrier(true);
  global_clock_.group_start = global_clock_.now;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    const ir::Buffer& buffer = kernel_.buffers[i];
    if (buffer.space == Space::shared) regions_[i].shared_history.assign(buffer.length, {});
  }
}

void Memory::barrier(bool order_buffers) {
  ++shared_clock_.now;
  if (order_buffers) ++global_clock_.now;
}

void Memory::access(ir::Id id, const Threads& threads, Registers& registers) {
  const ir::Instruction& instruction = kernel_.code[id];
  locate(instruction, threads, registers.read(instruction.operands[0]));
  watch(instruction, threads);
  count(instruction, threads);
  const ir::Buffer& buffer = kernel_.buffers[instruction.target];
  std::byte* data = regions_[instruction.target].binding.data;
  for (int lane = 0; lane < buffer.lanes; ++lane, data += bytes_of(buffer.scalar)) {
    if (instruction.op == Op::load) {
      std::uint64_t* const out = registers.write(id, lane);
      for (const std::uint32_t t : threads) out[t] = load_scalar(data + offsets_[t], buffer.scalar);
    } else {
      const Column in = registers.read(instruction.operands[1 + lane]);
      for (const std::uint32_t t : threads) store_scalar(data + offsets_[t], buffer.scalar, in[t]);
    }
  }
}

void Memory::locate(const ir::Instruction& instruction, const Threads& threads, Column indices) {
  const HostBinding& binding = regions_[instruction.target].binding;
  const std::uint64_t bytes = kernel_.buffers[instruction.target].element_bytes();
  const bool wide = kernel_.code[instruction.operands[0]].type == ir::Type::u64;
  for (const std::uint32_t t : threads) {
    const std::uint64_t index = wide ? indices[t] : static_cast<std::int32_t>(indices[t]);
    const auto offset =
        static_cast<std::int64_t>(binding.origin + (index + instruction.immediate) * bytes);
    if (offset < binding.begin || offset > binding.end - static_cast<std::int64_t>(bytes)) {
      object(t, offset, concat("it is out of range, [", binding.begin, ", ", binding.end, ")"));
    }
    if ((reinterpret_cast<std::uintptr_t>(binding.data + offset) & (bytes - 1)) != 0) {
      object(t, offset, "it is misaligned");
    }
    offsets_[t] = offset;
  }
}

void Memory::watch(const ir::Instruction& instruction, const Threads& threads) {
  Region& region = regions_[instruction.target];
  const ir::Buffer& buffer = kernel_.buffers[instruction.target];
  const int shift = std::countr_zero(static_cast<unsigned>(buffer.element_bytes()));
  for (const std::uint32_t t : threads) {
    const char* fault = nullptr;
    if (buffer.space == Space::shared) {
      History& history = region.shared_history[offsets_[t] >> shift];
      fault = instruction.op == Op::load ? history.read(shared_clock_, t, buffer.space)
                                         : history.write(shared_clock_, t);
    } else {
      fault = watch_global(instruction, t);
    }
    if (fault != nullptr) object(t, offsets_[t], fault);
  }
}

const char* Memory::watch_global(const ir::Instruction& instruction, std::uint32_t thread) {
  const Region& region = regions_[instruction.target];
  const ir::Buffer& buffer = kernel_.buffers[instruction.target];
  const bool reads = instruction.op == Op::load;
  const int bytes = buffer.element_bytes();
  if (region.binding.written != nullptr) {
    std::uint8_t* const flags = region.binding.written + offsets_[thread];
    if (!reads) std::fill_n(flags, bytes, 1);
    if (std::memchr(flags, 0, bytes) != nullptr) return "it reads bytes that nothing has written";
  }
  if (!region.watched) return nullptr;
  // An aligned element lies within one page.
  History* const history = global_history(region.binding.data + offsets_[thread]);
  for (int i = 0; i < bytes >> granule_shift_; ++i) {
    const char* fault = reads ? history[i].read(global_clock_, thread, buffer.space)
                              : history[i].write(global_clock_, thread);
    if (fault != nullptr) return fault;
  }
  return nullptr;
}

History* Memory::global_history(const std::byte* address) {
  const std::uintptr_t entry = reinterpret_cast<std::uintptr_t>(address) >> granule_shift_;
  if (last_entries_ == nullptr || entry / page_entries != last_page_) {
    last_page_ = entry / page_entries;
    last_entries_ = pages_.try_emplace(last_page_, page_entries).first->second.data();
  }
  return last_entries_ + entry % page_entries;
}

void Memory::count(const ir::Instruction& instruction, const Threads& threads) {
  const ir::Buffer& buffer = kernel_.buffers[instruction.target];
  const int bytes = buffer.element_bytes();
  if (buffer.space == Space::shared) {
    // Wide elements are served half or a quarter of a warp at a time.
    for_each_run(threads, offsets_, wavefront_bytes / bytes, [&](auto offsets) {
      std::array<std::uint8_t, wavefront_bytes> depths{};
      std::uint8_t deepest = 0;
      for (const std::int64_t offset : offsets) {
        deepest = std::max(deepest, ++depths[offset % wavefront_bytes]);
      }
      statistics_.wavefronts += deepest;
      ++statistics_.ideal_wavefronts;
    });
    return;
  }
  Traffic& traffic = statistics_.traffic[regions_[instruction.target].traffic];
  (instruction.op == Op::load ? traffic.bytes_read : traffic.bytes_written) +=
      std::ssize(threads) * bytes;
  for_each_run(threads, offsets_, warp_threads, [&](auto offsets) {
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (i == 0 || offsets[i] / sector_bytes != offsets[i - 1] / sector_bytes) ++traffic.sectors;
    }
    traffic.ideal_sectors += divide_up(std::ssize(offsets) * bytes, sector_bytes);
  });
}

}  // namespace ringlet::testing::interpreter
