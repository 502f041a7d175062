/// Devices and their memory.
#pragma once

#include <cstddef>
#include <memory>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ringlet {

namespace detail {
class DeviceState;
class BufferState;
struct Access;
}  // namespace detail

/// The library's version, such as "0.1.0".
std::string_view version();

/// The interface through which a device is driven.
enum class Backend { cpu, cuda, vulkan, opencl, webgpu };

/// The enumerator's name, such as "cuda".
std::string_view name_of(Backend backend);

/// What a device is and what it can do.
struct DeviceInfo {
  std::string id;                  ///< What opens it: "cpu", "cuda:0", "vulkan:1".
  Backend backend = Backend::cpu;  ///< How it is driven.
  std::string name;                ///< The maker's name for it.
  bool software = false;           ///< A GPU driver that runs on the CPU. "auto" never takes one.
  bool float64 = false;            ///< Whether it has double precision.
  std::size_t memory_bytes = 0;    ///< The size of its memory, within a container's limit.
};

/// Every device of this machine. A back end whose driver is missing adds none.
std::vector<DeviceInfo> list_devices();

/// Settings for opening a device. One that does not apply to the device is refused.
struct DeviceOptions {
  /// CPU: the most threads that a job may use. 0 means one for each core.
  int threads = 0;
  /// GPU: narrows it to a named profile's limits, such as "android-baseline". Empty means the
  /// variable RINGLET_PROFILE, if set.
  std::string profile;
  /// GPU: the most device memory that a job on host arrays may take. A larger job streams through
  /// in chunks of its batch. 0 leaves the choice to Ringlet.
  std::size_t memory_limit = 0;
};

/// Host memory handed to a plan or a buffer: an address and a size, so that both can be checked.
class HostSpan {
 public:
  /// Memory that may be read and written.
  HostSpan(void* data, std::size_t bytes) : data_(data), bytes_(bytes), writable_(true) {}
  /// Memory that may only be read.
  HostSpan(const void* data, std::size_t bytes) : data_(data), bytes_(bytes), writable_(false) {}
  /// The elements of an Array, a vector or a span.
  template <std::ranges::contiguous_range R>
  requires std::is_trivially_copyable_v<std::ranges::range_value_t<R>> HostSpan(
      R&& range)  // NOLINT(google-explicit-constructor,bugprone-forwarding-reference-overload)
      : HostSpan(std::ranges::data(range),
                 std::ranges::size(range) * sizeof(std::ranges::range_value_t<R>)) {}

  /// Its start.
  [[nodiscard]] const void* data() const { return data_; }
  /// Its size.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// False if made from a pointer to const. Such a span is refused as an output.
  [[nodiscard]] bool writable() const { return writable_; }

 private:
  const void* data_;
  std::size_t bytes_;
  bool writable_;
};

/// A range of a device's memory. Copies share it, and the last one frees what Ringlet allocated.
class Buffer {
 public:
  /// No memory: the scratch of a plan that needs none.
  Buffer() = default;

  /// Its size.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  /// A part of this buffer.
  [[nodiscard]] Buffer slice(std::size_t offset, std::size_t bytes) const;
  /// Copies `source` to the start of this buffer, after the device's earlier work, and waits.
  void upload(HostSpan source) const;
  /// Fills `destination` from the start of this buffer, after the device's earlier work, and waits.
  void download(HostSpan destination) const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::BufferState> state_;
  std::size_t offset_ = 0;
  std::size_t bytes_ = 0;
};

/// A handle to an open device. Cheap to copy and safe to share between threads.
class Device {
 public:
  /// The device that RINGLET_DEVICE names, else "auto". Opened when it is first used.
  Device() = default;
  /// "auto" or a back end's name, with an optional ":index". "auto" takes a real GPU, else the
  /// CPU. Handles made from one name share one device, with its kernels and plans.
  Device(const char* name);         // NOLINT(google-explicit-constructor)
  Device(const std::string& name);  // NOLINT(google-explicit-constructor)
  /// Opens a device of its own, with `options`.
  Device(const std::string& name, const DeviceOptions& options);

  /// What it is and what it can do.
  [[nodiscard]] const DeviceInfo& info() const;
  /// New memory with unspecified contents.
  [[nodiscard]] Buffer allocate(std::size_t bytes) const;
  /// Waits for all that `BoundPlan::run` has started on this device.
  void wait() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::DeviceState> state_;
};

}  // namespace ringlet
