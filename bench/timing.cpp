#include "bench/timing.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace ringlet::bench {

double median(Samples samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

double clock_once(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double time_on_host(Clock clock, const std::function<void()>& start,
                    const std::function<void()>& wait) {
  const auto seconds_each = [&](int runs) {
    const double seconds = clock_once([&] {
      for (int run = 0; run < runs; ++run) {
        start();
        if (clock == Clock::waited) wait();
      }
      if (clock != Clock::waited) wait();
    });
    return seconds / runs;
  };
  double estimate = 0;
  for (int run = 0; run < warm_ups; ++run) estimate = seconds_each(1);
  constexpr double sample_seconds = 0.006;
  const double most = clock == Clock::device ? 16 : 200;
  const int runs = static_cast<int>(std::clamp(sample_seconds / estimate, 1.0, most));
  Samples samples{};
  for (double& sample : samples) sample = seconds_each(runs);
  return median(samples);
}

void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::thread> workers(threads);
  for (std::thread& worker : workers) {
    worker = std::thread([&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    });
  }
  for (std::thread& worker : workers) worker.join();
}

}  // namespace ringlet::bench
