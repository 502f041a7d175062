// A validated problem made ready for one device: the seam between the CPU and the GPUs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cpu/job.hpp"
#include "ringlet/plan.hpp"
#include "runtime/executor.hpp"
#include "runtime/tuner.hpp"

namespace ringlet::detail {

// The most arguments, temporaries and constants that a job may have together.
inline constexpr std::size_t max_arrays = 64;

// Its arguments have been checked against the plan's.
class Job {
 public:
  // Is told of each further number of items that are done.
  using Advance = std::function<void(std::int64_t)>;

  virtual ~Job() = default;

  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
  // Whether its scratch holds only counters, which a caller of `bind` need not provide.
  [[nodiscard]] virtual bool only_counters() const { return false; }
  [[nodiscard]] virtual std::string explain(const ExplainOptions& options) const = 0;
  virtual void run_on_host(std::span<std::byte* const> arguments, const Advance& advance) const = 0;
  // If it is a plain transform on the CPU that takes mere nanoseconds.
  [[nodiscard]] virtual const cpu::Shortcut* shortcut() const { return nullptr; }
  // False if its arrays are too wide for the device, so that it runs only on host arrays.
  [[nodiscard]] virtual bool can_bind() const { return true; }
  // The result needs this job to stay alive.
  [[nodiscard]] virtual std::unique_ptr<runtime::Commands> bind(
      std::span<const runtime::Placement> arguments, const runtime::Placement& scratch) const = 0;
};

// The problems run one after another, on the same scratch.
std::unique_ptr<Job> make_cpu_job(const std::vector<runtime::Problem>& problems,
                                  const cpu::Options& options);
std::unique_ptr<Job> make_gpu_job(const std::vector<runtime::Problem>& problems,
                                  std::shared_ptr<runtime::Executor> executor,
                                  const plan::Options& options,
                                  const std::optional<runtime::Tuning>& tuning = {});

// Wraps the job of a task's problems, and gives it the task's own arrays as further arguments. On
// a GPU, which `executor` is null without, host arrays cross once if the whole task fits.
struct Task;
std::unique_ptr<Job> make_sequence_job(const Task& task, std::unique_ptr<Job> problems,
                                       std::shared_ptr<runtime::Executor> executor);

// The CPU's device memory.
std::shared_ptr<runtime::Memory> allocate_on_host(std::int64_t bytes);

}  // namespace ringlet::detail
