// Sharing a loop among threads.
#pragma once

#include <atomic>
#include <cstdint>

namespace ringlet::cpu {

// Tens of microseconds of work, which is what waking threads costs.
constexpr std::int64_t least_shared_points = 65536;
constexpr std::int64_t least_points_per_thread = 16384;

// A borrowed `void(std::int64_t begin, std::int64_t end, int worker)`. Unlike std::function it
// never allocates.
class LoopBody {
 public:
  template <class Function>
  LoopBody(const Function& function)  // NOLINT(google-explicit-constructor)
      : function_(&function),
        call_([](const void* erased, std::int64_t begin, std::int64_t end, int worker) {
          (*static_cast<const Function*>(erased))(begin, end, worker);
        }) {}

  void operator()(std::int64_t begin, std::int64_t end, int worker) const {
    call_(function_, begin, end, worker);
  }

 private:
  const void* function_;
  void (*call_)(const void*, std::int64_t, std::int64_t, int);
};

// In the child of a fork it starts new workers.
class ThreadPool {
 public:
  // `threads` counts the caller's.
  explicit ThreadPool(int threads) : threads_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int threads() const { return threads_; }
  // How many workers any loop has needed so far.
  [[nodiscard]] int started_workers() const;
  // As `parallel_for`, on at most `threads` threads.
  void run(std::int64_t count, int threads, LoopBody body);

 private:
  class Crew;
  Crew& crew();

  int threads_;
  std::atomic<Crew*> crew_ = nullptr;
};

// 1 for no pool.
inline int thread_count(const ThreadPool* pool) { return pool != nullptr ? pool->threads() : 1; }

// Calls `body` on ranges that cover 0 to `count` once. Within this call no two threads share a
// `worker`, which is below `thread_count(pool)`. An item holds about `points_per_item` points to
// transform; a loop too small to repay waking a worker stays on the caller. So does one that finds
// the pool busy, which makes nested and simultaneous calls safe. The first exception ends the loop
// early and is thrown to the caller.
void parallel_for(ThreadPool* pool, std::int64_t count, std::int64_t points_per_item,
                  LoopBody body);

}  // namespace ringlet::cpu
