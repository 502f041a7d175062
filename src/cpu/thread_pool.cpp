#include "cpu/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <exception>
#include <memory>

#ifdef __linux__
#include <sched.h>
#endif

#include "core/numbers.hpp"
#include "cpu/job.hpp"

namespace ringlet::cpu {
namespace {

// Several, so that a thread that starts late or is held up leaves its share to the others.
constexpr std::int64_t ranges_per_thread = 4;

int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

struct ThreadPool::Loop {
  LoopBody body;
  std::int64_t count;
  std::int64_t range;
  int vacancies;  // Also the index of the next worker to join.
  int active_workers = 0;
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error = nullptr;

  void work(int worker) noexcept {
    try {
      while (!failed) {
        const std::int64_t begin = next.fetch_add(range);
        if (begin >= count) return;
        body(begin, std::min(count, begin + range), worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

// The child of a fork has every pool, but none of their workers.
struct ThreadPool::Registry {
  std::mutex mutex;
  std::vector<ThreadPool*> pools;

  static Registry& get() {
    static auto* const registry = new Registry;
    [[maybe_unused]] static const int hooked =
        pthread_atfork([] { registry->mutex.lock(); }, [] { registry->mutex.unlock(); },
                       [] {
                         for (ThreadPool* pool : registry->pools) pool->forget_workers();
                         registry->mutex.unlock();
                       });
    return *registry;
  }
};

ThreadPool::ThreadPool(int threads) : threads_(threads) {
  const std::lock_guard lock(Registry::get().mutex);
  Registry::get().pools.push_back(this);
}

// Builds over the old members, since waking, joining or destroying them would wait for ever.
void ThreadPool::forget_workers() {
  std::construct_at(&mutex_);
  std::construct_at(&wake_);
  std::construct_at(&finished_);
  std::construct_at(&workers_);
  loop_ = nullptr;
  busy_ = false;
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(Registry::get().mutex);
    std::erase(Registry::get().pools, this);
  }
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

int ThreadPool::started_workers() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(workers_.size());
}

void ThreadPool::start_workers(int count) {
  try {
    while (static_cast<int>(workers_.size()) < count) workers_.emplace_back([this] { serve(); });
  } catch (const std::exception&) {
    // The system has no more threads to give. Those that exist still finish the loop.
  }
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wake_.wait(lock, [this] { return stopping_ || (loop_ != nullptr && loop_->vacancies > 0); });
    if (stopping_) return;
    Loop& loop = *loop_;
    const int worker = loop.vacancies--;
    ++loop.active_workers;
    lock.unlock();
    loop.work(worker);
    lock.lock();
    if (--loop.active_workers == 0) finished_.notify_one();
  }
}

void ThreadPool::run(std::int64_t count, int threads, LoopBody body) {
  threads = std::min(threads, threads_);
  if (threads <= 1 || busy_.exchange(true)) return body(0, count, 0);
  Loop loop{body, count, divide_up(count, threads * ranges_per_thread), threads - 1};
  std::unique_lock lock(mutex_);
  start_workers(threads - 1);
  loop_ = &loop;
  lock.unlock();
  for (int worker = 1; worker < threads; ++worker) wake_.notify_one();
  loop.work(0);
  lock.lock();
  loop_ = nullptr;
  finished_.wait(lock, [&] { return loop.active_workers == 0; });
  busy_ = false;
  if (loop.error) std::rethrow_exception(loop.error);
}

void parallel_for(ThreadPool* pool, std::int64_t count, std::int64_t points_per_item,
                  LoopBody body) {
  if (count <= 0) return;
  if (pool == nullptr) return body(0, count, 0);
  const auto items = static_cast<double>(count);
  const double repaid = items * static_cast<double>(points_per_item) / least_points_per_thread;
  const double threads = std::min({repaid, items, static_cast<double>(pool->threads())});
  pool->run(count, static_cast<int>(threads), body);
}

std::shared_ptr<ThreadPool> make_thread_pool(int threads) {
  return std::make_shared<ThreadPool>(threads > 0 ? threads : usable_cores());
}

}  // namespace ringlet::cpu
