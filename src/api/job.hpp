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

namespace ringlet::detail {

// Its arguments have been checked against the plan's.
class Job {
 public:
  // Is told of each further number of items that are done.
  using Advance = std::function<void(std::int64_t)>;

  virtual ~Job() = default;

  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
  [[nodiscard]] virtual std::string explain(const ExplainOptions& options) const = 0;
  virtual void run_on_host(std::span<std::byte* const> arguments, const Advance& advance) const = 0;
  // The result needs this job to stay alive.
  [[nodiscard]] virtual std::unique_ptr<runtime::Commands> bind(
      std::span<const runtime::Placement> arguments, const runtime::Placement& scratch) const = 0;
};

// The problems run one after another, on the same scratch.
std::unique_ptr<Job> make_cpu_job(const std::vector<runtime::Problem>& problems,
                                  const cpu::Options& options);
std::unique_ptr<Job> make_gpu_job(const std::vector<runtime::Problem>& problems,
                                  std::shared_ptr<runtime::Executor> executor,
                                  const plan::Options& options);

// The CPU's device memory.
std::shared_ptr<runtime::Memory> allocate_on_host(std::int64_t bytes);

}  // namespace ringlet::detail
