#include "ringlet/device.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>
#include <optional>

#include "api/failure.hpp"
#include "api/host_memory.hpp"
#include "api/layout.hpp"
#include "api/state.hpp"
#include "backends/cuda/backend.hpp"
#include "backends/opencl/backend.hpp"
#include "backends/vulkan/backend.hpp"
#include "backends/webgpu/backend.hpp"

namespace ringlet {
namespace {

using detail::Access;
using detail::DeviceState;
using detail::refuse;

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

DeviceInfo cpu_info() {
  return {.id = "cpu",
          .backend = Backend::cpu,
          .name = processor_name() + " (" + cpu::instruction_set() + ")",
          .float64 = true,
          .memory_bytes = detail::installed_memory()};
}

struct DeviceName {
  Backend backend = Backend::cpu;
  int index = 0;
};

constexpr std::array<std::string_view, 5> backend_names{"cpu", "cuda", "vulkan", "opencl",
                                                        "webgpu"};

struct GpuBackend {
  Backend backend;
  std::vector<DeviceInfo> (*list_devices)();  // The best first.
  std::shared_ptr<runtime::Gpu> (*open)(int index);
};

// In the order in which "auto" prefers them.
constexpr std::array gpu_backends{
    GpuBackend{Backend::cuda, backends::cuda::list_devices, backends::cuda::open},
    GpuBackend{Backend::vulkan, backends::vulkan::list_devices, backends::vulkan::open},
    GpuBackend{Backend::opencl, backends::opencl::list_devices, backends::opencl::open},
    GpuBackend{Backend::webgpu, backends::webgpu::list_devices, backends::webgpu::open},
};

DeviceName resolve(const std::string& name);

DeviceName best_device(int index) {
  for (const GpuBackend& candidate : gpu_backends) {
    const std::vector<DeviceInfo> devices = candidate.list_devices();
    if (devices.empty() || devices.front().software) continue;
    if (index >= std::ssize(devices)) return {candidate.backend, index};
    const DeviceInfo& chosen = devices[static_cast<std::size_t>(index)];
    if (chosen.software) {
      fail(ErrorCode::device_unavailable, "'auto:", index, "' would be a software driver. Use '",
           name_of(candidate.backend), ":", index, "' to ask for it");
    }
    return resolve(chosen.id);  // A list leaves out the devices that cannot be used.
  }
  return {Backend::cpu, index};
}

DeviceName resolve(const std::string& name) {
  const std::size_t colon = name.find(':');
  const std::string kind = name.substr(0, colon);
  int index = 0;
  if (colon != std::string::npos) {
    const char* end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + colon + 1, end, index);
    if (parsed.ec != std::errc() || parsed.ptr != end || index < 0) {
      refuse("the device '", name, "' has no valid index. Use a form such as '", kind, ":0'");
    }
  }
  if (kind == "auto") return best_device(index);
  const auto* const known = std::ranges::find(backend_names, kind);
  if (known == backend_names.end()) {
    refuse("there is no device named '", name,
           "'. Use auto, cpu, cuda, vulkan, opencl or webgpu, with an optional :index");
  }
  return {static_cast<Backend>(known - backend_names.begin()), index};
}

std::shared_ptr<DeviceState> open_cpu(int index, const DeviceOptions& options) {
  if (index != 0) {
    fail(ErrorCode::device_unavailable, "there is no device cpu:", index, ". Use 'cpu'");
  }
  if (!options.profile.empty() || options.memory_limit != 0) {
    refuse(options.profile.empty() ? "memory_limit" : "profile",
           " applies to GPUs, not to the CPU. Leave it unset, or choose a GPU");
  }
  if (options.threads < 0) {
    refuse("threads is ", options.threads, ". Use a positive number, or 0 for one on each core");
  }
  auto state = std::make_shared<DeviceState>();
  state->info = cpu_info();
  state->threads = cpu::make_thread_pool(options.threads);
  return state;
}

std::shared_ptr<DeviceState> open_device(const DeviceName& name, const DeviceOptions& options) {
  if (name.backend == Backend::cpu) return open_cpu(name.index, options);
  const auto* const found = std::ranges::find(gpu_backends, name.backend, &GpuBackend::backend);
  if (found == gpu_backends.end()) {
    fail(ErrorCode::device_unavailable, "this build has no ", name_of(name.backend),
         " back end. Use a device that `ringlet devices` lists");
  }
  return Access::state(detail::make_device(found->open(name.index), options));
}

bool is_lost(const DeviceState& device) {
  try {
    if (device.executor) device.executor->gpu().wait();
    return false;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::device_failure) throw;
    return true;
  }
}

struct SharedDevice {
  std::shared_ptr<DeviceState> state;
  const DeviceInfo& info;  // Unlike the state's, it outlasts a loss.
};

// Named devices stay open unless they are lost. Closing one while statics are destroyed would call
// a driver that may have shut down, and would break a caller's own static that still uses it.
SharedDevice shared_device(const std::string& name) {
  struct Entry {
    DeviceName name;
    std::shared_ptr<DeviceState> state;
    std::optional<DeviceInfo> info;
    std::uint64_t failures = 0;  // `device_failures` when it was last known to work.
  };
  struct Registry {
    std::mutex mutex;
    // By name and profile. The names of one device share its entry.
    std::map<std::pair<std::string, std::string>, std::shared_ptr<Entry>> entries;
  };
  static auto* const registry = new Registry;
  const std::string profile = variable("RINGLET_PROFILE");
  const std::lock_guard lock(registry->mutex);
  auto& entries = registry->entries;
  auto found = entries.find({name, profile});
  if (found == entries.end()) {
    const DeviceName resolved = resolve(name);
    const std::pair id{concat(name_of(resolved.backend), ':', resolved.index), profile};
    const auto own = entries.try_emplace(id, std::make_shared<Entry>(Entry{resolved})).first;
    found = entries.try_emplace({name, profile}, own->second).first;
  }

  Entry& entry = *found->second;
  const std::uint64_t failures = detail::device_failures();
  // It is closed first, since a driver may not recover while the old one is open.
  if (entry.state && entry.failures != failures && is_lost(*entry.state)) entry.state.reset();
  if (!entry.state) entry.state = open_device(entry.name, {});
  if (!entry.info) entry.info = entry.state->info;
  entry.failures = failures;
  return {entry.state, *entry.info};
}

SharedDevice default_device() {
  const std::string name = variable("RINGLET_DEVICE");
  if (name.empty()) return shared_device("auto");
  try {
    return shared_device(name);
  } catch (const Error& error) {
    fail(error.code(), "RINGLET_DEVICE is '", name, "': ", error.what());
  }
}

}  // namespace

std::string_view version() { return RINGLET_VERSION; }

std::string_view name_of(Backend backend) {
  return backend_names.at(static_cast<std::size_t>(backend));
}

std::vector<DeviceInfo> list_devices() try {
  std::vector<DeviceInfo> devices{cpu_info()};
  for (const GpuBackend& backend : gpu_backends) {
    const std::vector<DeviceInfo> gpus = backend.list_devices();
    devices.insert(devices.end(), gpus.begin(), gpus.end());
  }
  return devices;
} catch (...) {
  detail::rethrow_as_error();
}

Device::Device(const char* name) try : state_(shared_device(name == nullptr ? "" : name).state) {
} catch (...) {
  detail::rethrow_as_error();
}

Device::Device(const std::string& name) try : state_(shared_device(name).state) {
} catch (...) {
  detail::rethrow_as_error();
}

Device::Device(const std::string& name, const DeviceOptions& options) try
    : state_(open_device(resolve(name), options)) {
} catch (...) {
  detail::rethrow_as_error();
}

const DeviceInfo& Device::info() const try {
  return state_ ? state_->info : default_device().info;
} catch (...) {
  detail::rethrow_as_error();
}

void Device::wait() const try {
  if (const auto executor = Access::state(*this)->executor) executor->gpu().wait();
} catch (...) {
  detail::rethrow_as_error();
}

namespace detail {

std::shared_ptr<DeviceState> Access::state(const Device& device) {
  return device.state_ ? device.state_ : default_device().state;
}

Device make_device(std::shared_ptr<runtime::Gpu> gpu, const DeviceOptions& options) {
  auto state = std::make_shared<DeviceState>();
  state->info = gpu->info();
  if (options.threads != 0) {
    refuse("threads applies to the CPU, not to ", state->info.id, ". Leave it 0, or choose 'cpu'");
  }
  const std::string name = options.profile.empty() ? variable("RINGLET_PROFILE") : options.profile;
  const DeviceProfile profile =
      name.empty() ? gpu->profile() : narrowed(gpu->profile(), named_profile(name));
  state->info.float64 = profile.float64;
  const std::uint64_t limit =
      std::min<std::uint64_t>(options.memory_limit, std::numeric_limits<std::int64_t>::max());
  state->executor = std::make_shared<runtime::Executor>(std::move(gpu), profile,
                                                        static_cast<std::int64_t>(limit));
  return Access::device(std::move(state));
}

void require_backend(const DeviceInfo& device, Backend backend, const char* function) {
  if (device.backend == backend) return;
  refuse(name_of(backend), "::", function, " works on a ", name_of(backend), " device, not on ",
         device.id);
}

}  // namespace detail
}  // namespace ringlet
