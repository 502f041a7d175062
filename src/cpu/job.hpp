// The CPU back end, as the public interface sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "core/problem.hpp"

namespace ringlet::cpu {

// Workers that start when a job first needs them. Safe to share between threads.
class ThreadPool;

// 0 means one thread for each core that this process may use.
std::shared_ptr<ThreadPool> make_thread_pool(int threads);

// The instruction set that the codelets use on this processor, such as "AVX2".
std::string instruction_set();

// A job so short that the way to it counts. It takes the first argument and the last, and no
// scratch.
class Shortcut {
 public:
  virtual ~Shortcut() = default;
  virtual void run(const std::byte* in, std::byte* out) const = 0;
};

// A planned job. Immutable; its results do not depend on the number of threads.
class Job {
 public:
  virtual ~Job() = default;

  // For whole intermediate arrays. Each thread's cache-sized working tiles are not counted: they
  // are the thread's own, and grow only the first time that it meets a larger one.
  [[nodiscard]] virtual std::int64_t scratch_bytes() const = 0;
  // The passes and their memory traffic, for people to read.
  [[nodiscard]] virtual std::string explain() const = 0;
  // Arguments are aligned to their scalars, and scratch to 16 bytes.
  virtual void run(std::span<std::byte* const> arguments, std::byte* scratch) const = 0;
  // The same as `run`, or null. It lives as long as the job.
  [[nodiscard]] virtual const Shortcut* shortcut() const { return nullptr; }
};

struct Options {
  std::shared_ptr<ThreadPool> pool;
  std::optional<std::int64_t> max_scratch_bytes;
};

std::unique_ptr<Job> plan(const TransformProblem& problem, const Options& options);
std::unique_ptr<Job> plan(const RegistrationProblem& problem, const Options& options);

}  // namespace ringlet::cpu
