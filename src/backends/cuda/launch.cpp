#include "backends/cuda/launch.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <string>
#include <utility>

#include "backends/cuda/backend.hpp"
#include "core/error.hpp"
#include "emit/ptx.hpp"
#include "ir/analysis.hpp"
#include "runtime/archive.hpp"

namespace ringlet::backends::cuda {
namespace {

static_assert(std::endian::native == std::endian::little,
              "a 32-bit parameter is read from the start of its 64 bits");

// A kernel may use this much shared memory without asking.
constexpr unsigned default_shared_bytes = 48 * 1024;

struct CudaKernel final : runtime::Kernel {
  ~CudaKernel() override {
    if (module != nullptr) context->clean_up([&] { driver().module_unload(module); });
  }

  std::shared_ptr<const Context> context;
  Module module = nullptr;
  Function function = nullptr;
  unsigned threads = 1;
  unsigned shared_bytes = 0;
};

struct Image {
  std::string name;
  int threads = 1;
  std::int64_t shared_bytes = 0;
  int cluster = 1;
  std::string cubin;  // A copy, since the driver needs it aligned.
};

// The linker is the one part of the driver that gives machine code back.
std::string assemble(std::string ptx) {
  std::string log(8192, '\0');
  std::array options{JitOption::error_log_buffer, JitOption::error_log_buffer_size_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  Linker linker = nullptr;
  check(driver().link_create(static_cast<unsigned>(options.size()), options.data(), values.data(),
                             &linker),
        "start its compiler");
  const std::unique_ptr<CUlinkState_st, Result (*)(Linker)> owner(linker, driver().link_destroy);
  Result result = driver().link_add(linker, JitInput::ptx, ptx.data(), ptx.size() + 1, "ringlet", 0,
                                    nullptr, nullptr);
  void* cubin = nullptr;
  std::size_t bytes = 0;
  if (result == success) result = driver().link_complete(linker, &cubin, &bytes);
  check(result, "compile a kernel", log.front() == '\0' ? "" : concat('\n', log.c_str()));
  return {static_cast<const char*>(cubin), bytes};
}

Address address_in(const runtime::Memory& memory, std::int64_t offset) {
  return memory.address + static_cast<Address>(offset);
}

class CudaCommands final : public runtime::Commands {
 public:
  CudaCommands(std::shared_ptr<const Stream> queue, std::vector<runtime::Dispatch> dispatches)
      : queue_(std::move(queue)), dispatches_(std::move(dispatches)) {
    for (const runtime::Dispatch& dispatch : dispatches_) {
      for (const runtime::Range& range : dispatch.ranges) {
        values_.push_back(address_in(*range.memory, range.origin));
      }
      values_.insert(values_.end(), dispatch.parameters.begin(), dispatch.parameters.end());
    }
    for (std::uint64_t& value : values_) pointers_.push_back(&value);
  }

  ~CudaCommands() override {
    if (started_) queue_->drain();
  }

  void run() const override {
    started_ = true;
    launch(queue_->handle());
  }

  void launch(StreamHandle stream) const {
    const Current current(queue_->context());
    // The driver only reads the parameters, and has copied them by the time it returns.
    auto** parameters = const_cast<void**>(pointers_.data());
    for (const runtime::Dispatch& dispatch : dispatches_) {
      const auto& kernel = static_cast<const CudaKernel&>(*dispatch.kernel);
      check(driver().launch_kernel(kernel.function, dispatch.groups, 1, 1, kernel.threads, 1, 1,
                                   kernel.shared_bytes, stream, parameters, nullptr),
            "launch a kernel");
      parameters += dispatch.ranges.size() + dispatch.parameters.size();
    }
  }

 private:
  std::shared_ptr<const Stream> queue_;
  std::vector<runtime::Dispatch> dispatches_;
  std::vector<std::uint64_t> values_;  // The parameters of all launches, in order.
  std::vector<void*> pointers_;        // To each of them.
  mutable std::atomic<bool> started_ = false;
};

class CudaLane final : public runtime::Lane {
 public:
  explicit CudaLane(std::shared_ptr<const Context> context) : stream_(std::move(context)) {}

  void start(std::span<const runtime::Copy> uploads, const runtime::Commands* commands,
             std::span<const runtime::Copy> downloads) override {
    const Current current(stream_.context());
    for (const runtime::Copy& copy : uploads) {
      check(driver().copy_to_device(address_in(*copy.target, copy.target_offset),
                                    copy.source->host + copy.source_offset,
                                    static_cast<std::size_t>(copy.bytes), stream_.handle()),
            "copy to the device");
    }
    if (commands != nullptr) enqueue(*commands, stream_.handle());
    for (const runtime::Copy& copy : downloads) {
      check(driver().copy_to_host(copy.target->host + copy.target_offset,
                                  address_in(*copy.source, copy.source_offset),
                                  static_cast<std::size_t>(copy.bytes), stream_.handle()),
            "copy from the device");
    }
  }

  void finish() override { stream_.wait(); }

 private:
  Stream stream_;
};

}  // namespace

std::string compile(const Context& context, const ir::Kernel& kernel, int code_level) {
  const Current current(context);
  return runtime::archived(Image{kernel.name, kernel.threads, ir::shared_bytes(kernel),
                                 kernel.cluster, assemble(emit::to_ptx(kernel, code_level))});
}

std::shared_ptr<const runtime::Kernel> load(std::shared_ptr<const Context> context,
                                            std::string_view image) {
  Image kernel;
  ensure(runtime::unarchive(image, kernel), "a kernel's image to be whole");
  auto compiled = std::make_shared<CudaKernel>();
  compiled->context = std::move(context);
  compiled->threads = static_cast<unsigned>(kernel.threads);
  compiled->shared_bytes = static_cast<unsigned>(kernel.shared_bytes);

  const Current current(*compiled->context);
  check(driver().module_load(&compiled->module, kernel.cubin.data(), 0, nullptr, nullptr),
        "load a kernel");
  check(driver().module_get_function(&compiled->function, compiled->module, kernel.name.c_str()),
        "find a kernel");
  if (compiled->shared_bytes > default_shared_bytes) {
    check(driver().function_set_attribute(compiled->function,
                                          FunctionAttribute::max_dynamic_shared_size_bytes,
                                          static_cast<int>(compiled->shared_bytes)),
          "give a kernel its shared memory");
  }
  if (kernel.cluster > portable_cluster) {
    check(driver().function_set_attribute(compiled->function,
                                          FunctionAttribute::non_portable_cluster_size_allowed, 1),
          "give a kernel its cluster");
  }
  return compiled;
}

std::unique_ptr<runtime::Commands> make_commands(std::shared_ptr<const Stream> queue,
                                                 std::vector<runtime::Dispatch> dispatches) {
  return std::make_unique<CudaCommands>(std::move(queue), std::move(dispatches));
}

std::unique_ptr<runtime::Lane> make_lane(std::shared_ptr<const Context> context) {
  return std::make_unique<CudaLane>(std::move(context));
}

void enqueue(const runtime::Commands& commands, StreamHandle stream) {
  static_cast<const CudaCommands&>(commands).launch(stream);
}

}  // namespace ringlet::backends::cuda
