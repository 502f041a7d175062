#include "cpu/thread_pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <latch>
#include <stdexcept>
#include <thread>

#include "cpu/job.hpp"

namespace ringlet::cpu {
namespace {

constexpr std::int64_t heavy = 1 << 20;

void expect_each_item_once(ThreadPool* pool, std::int64_t count, std::int64_t points) {
  std::vector<int> visits(count);
  std::vector<std::atomic<int>> users(thread_count(pool));
  parallel_for(pool, count, points, [&](std::int64_t begin, std::int64_t end, int worker) {
    EXPECT_EQ(users.at(worker)++, 0);
    for (std::int64_t item = begin; item < end; ++item) ++visits.at(item);
    --users.at(worker);
  });
  EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count);
}

TEST(ThreadPool, CoversEachItemOnce) {
  ThreadPool pool(4);
  for (const std::int64_t count : {0, 1, 2, 17, 1000}) {
    expect_each_item_once(&pool, count, heavy);
    expect_each_item_once(nullptr, count, heavy);
  }
  EXPECT_EQ(pool.started_workers(), 3);
  EXPECT_GE(make_thread_pool(0)->threads(), 1);
}

TEST(ThreadPool, SmallLoopsStartNoWorker) {
  ThreadPool pool(4);
  expect_each_item_once(&pool, 100, 64);
  EXPECT_EQ(pool.started_workers(), 0);
}

TEST(ThreadPool, AWorkersExceptionReachesTheCaller) {
  ThreadPool pool(2);
  std::latch both_running(2);
  const auto body = [&](std::int64_t, std::int64_t, int worker) {
    both_running.arrive_and_wait();
    if (worker == 1) throw std::range_error("from the worker");
  };
  EXPECT_THROW(parallel_for(&pool, 2, heavy, body), std::range_error);
  expect_each_item_once(&pool, 50, heavy);
}

TEST(ThreadPool, StartsNewWorkersAfterAFork) {
  auto pool = make_thread_pool(2);
  const auto meet = [&] {
    std::latch both_running(2);
    parallel_for(pool.get(), 2, heavy,
                 [&](std::int64_t, std::int64_t, int) { both_running.arrive_and_wait(); });
  };
  meet();
  for (const bool used : {true, false}) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      if (used) meet();
      pool.reset();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  meet();
}

TEST(ThreadPool, TakesNestedAndSimultaneousLoops) {
  ThreadPool pool(3);
  const auto nest = [&] {
    for (int round = 0; round < 20; ++round) {
      parallel_for(&pool, 8, heavy, [&](std::int64_t, std::int64_t, int) {
        expect_each_item_once(&pool, 9, heavy);
      });
    }
  };
  std::thread other(nest);
  nest();
  other.join();
}

}  // namespace
}  // namespace ringlet::cpu
