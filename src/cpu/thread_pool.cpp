#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#if __has_include(<pthread.h>)
#include <pthread.h>
#endif
#ifdef __linux__
#include <sched.h>
#endif

#include "core/numbers.hpp"
#include "cpu/job.hpp"

namespace ringlet::cpu {
namespace {

// Several, so that a thread that starts late or is held up leaves its share to the others.
constexpr std::int64_t ranges_per_thread = 4;
// The passes of a job follow each other sooner than a sleeping thread can be woken.
constexpr std::chrono::microseconds patience{100};

// Grows in the child of each fork.
int process_generation() {
  static std::atomic<int> generation = 0;
#if __has_include(<pthread.h>)
  [[maybe_unused]] static const int watching =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
#endif
  return generation;
}

int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

enum class Duty : std::uint8_t { idle, invited, working, dismissed };

// One thread's place. Its share is the same in equal loops, so its data are still in its cache.
struct alignas(128) Seat {
  std::atomic<std::int64_t> next = 0;
  std::int64_t end = 0;
  std::atomic<Duty> duty = Duty::idle;
  std::mutex mutex;
  std::condition_variable changed;
  std::thread thread;

  void assign(Duty new_duty) {
    {
      const std::lock_guard lock(mutex);
      duty = new_duty;
    }
    changed.notify_one();
  }

  void await_duty() {
    const auto called = [this] { return duty != Duty::idle; };
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!called() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    if (called()) return;
    std::unique_lock lock(mutex);
    changed.wait(lock, called);
  }

  // Takes back an invitation, or waits for the work to end.
  void release() {
    Duty expected = Duty::invited;
    if (duty.compare_exchange_strong(expected, Duty::idle)) return;
    while (duty != Duty::idle) std::this_thread::yield();
  }
};

}  // namespace

class ThreadPool::Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    for (int worker = 1; worker <= workers_; ++worker) seats_[worker].assign(Duty::dismissed);
    for (int worker = 1; worker <= workers_; ++worker) seats_[worker].thread.join();
  }

  // A fork copies neither the threads nor a usable state of their locks.
  [[nodiscard]] bool is_inherited() const { return generation_ != process_generation(); }
  [[nodiscard]] int workers() const { return workers_; }

  void run(std::int64_t count, int threads, LoopBody body) {
    if (busy_.exchange(true)) return body(0, count, 0);
    start_workers(threads - 1);
    threads_ = std::min(threads, workers_ + 1);
    body_ = &body;
    range_ = divide_up(count, threads_ * ranges_per_thread);
    failed_ = false;
    for (int worker = 0; worker < threads_; ++worker) {
      seats_[worker].next = count * worker / threads_;
      seats_[worker].end = count * (worker + 1) / threads_;
    }
    for (int worker = 1; worker < threads_; ++worker) seats_[worker].assign(Duty::invited);
    work(0);
    for (int worker = 1; worker < threads_; ++worker) seats_[worker].release();
    const std::exception_ptr error = std::exchange(error_, nullptr);
    busy_ = false;
    if (error) std::rethrow_exception(error);
  }

 private:
  void start_workers(int count) {
    try {
      while (workers_ < count) {
        const int worker = workers_ + 1;
        if (std::ssize(seats_) == worker) seats_.emplace_back();
        Seat* seat = &seats_[worker];
        seat->thread = std::thread([this, seat, worker] { serve(*seat, worker); });
        ++workers_;
      }
    } catch (const std::exception&) {
      // The system has no more threads to give. Those that exist still finish the loop.
    }
  }

  void serve(Seat& seat, int worker) {
    while (seat.duty != Duty::dismissed) {
      seat.await_duty();
      Duty expected = Duty::invited;
      if (!seat.duty.compare_exchange_strong(expected, Duty::working)) continue;
      work(worker);
      seat.duty = Duty::idle;
    }
  }

  // Its own share first, and then what the others have left.
  void work(int worker) noexcept {
    try {
      for (int turn = 0; turn < threads_; ++turn) {
        Seat& share = seats_[(worker + turn) % threads_];
        while (!failed_ && share.next < share.end) {
          const std::int64_t begin = share.next.fetch_add(range_);
          if (begin < share.end) (*body_)(begin, std::min(share.end, begin + range_), worker);
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  int generation_ = process_generation();
  std::atomic<bool> busy_ = false;
  std::atomic<int> workers_ = 0;
  std::deque<Seat> seats_ = std::deque<Seat>(1);  // The first is the caller's.
  // The present loop.
  const LoopBody* body_ = nullptr;
  int threads_ = 1;
  std::int64_t range_ = 1;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

ThreadPool::~ThreadPool() {
  const Crew* crew = crew_;
  if (crew != nullptr && !crew->is_inherited()) delete crew;
}

ThreadPool::Crew& ThreadPool::crew() {
  Crew* crew = crew_;
  if (crew != nullptr && !crew->is_inherited()) return *crew;
  auto fresh = std::make_unique<Crew>();
  return crew_.compare_exchange_strong(crew, fresh.get()) ? *fresh.release() : *crew;
}

int ThreadPool::started_workers() const {
  const Crew* crew = crew_;
  return crew != nullptr && !crew->is_inherited() ? crew->workers() : 0;
}

void ThreadPool::run(std::int64_t count, int threads, LoopBody body) {
  threads = std::min(threads, threads_);
  threads <= 1 ? body(0, count, 0) : crew().run(count, threads, body);
}

void parallel_for(ThreadPool* pool, std::int64_t count, std::int64_t points_per_item,
                  LoopBody body) {
  if (count <= 0) return;
  if (pool == nullptr) return body(0, count, 0);
  const auto items = static_cast<double>(count);
  const double points = items * static_cast<double>(points_per_item);
  if (points < least_shared_points) return body(0, count, 0);
  const double threads =
      std::min({points / least_points_per_thread, items, static_cast<double>(pool->threads())});
  pool->run(count, static_cast<int>(threads), body);
}

std::shared_ptr<ThreadPool> make_thread_pool(int threads) {
  return std::make_shared<ThreadPool>(threads > 0 ? threads : usable_cores());
}

}  // namespace ringlet::cpu
