#include "bench/benchmark.hpp"

#include <algorithm>
#include <exception>
#include <iostream>

#include "bench/report.hpp"
#include "bench/selection.hpp"
#include "bench/subject.hpp"
#include "bench/timing.hpp"

namespace ringlet::bench {
namespace {

constexpr int mebibytes_without_gpu = 16;

// Runs `step` unless an earlier one has failed.
void attempt(Outcome& outcome, const std::function<void()>& step) {
  if (!outcome.failure.empty()) return;
  try {
    step();
  } catch (const std::exception& error) {
    outcome.failure = error.what();
  }
}

class Benchmark {
 public:
  explicit Benchmark(const Settings& settings) : settings_(settings) {
    const std::vector<Device> devices = select_devices(settings.devices);
    const int usual = is_real_gpu(devices[0].info()) ? full_mebibytes : mebibytes_without_gpu;
    report_.mebibytes = settings.mebibytes > 0 ? settings.mebibytes : usual;
    report_.plan_threads = settings.plan_threads;
    std::size_t capacity = 0;
    for (const Case& test : select_cases(settings, report_.mebibytes)) {
      capacity = std::max({capacity, test.bytes(test.input()), test.bytes(test.output())});
      entries_.push_back({.row = {.test = test, .ringlet = std::vector<Outcome>(devices.size())},
                          .plans = std::vector<std::optional<Plan>>(devices.size())});
    }
    yardstick_ = select_yardstick(devices[0].info(), capacity);
    report_.yardstick = yardstick_->description();
    report_.peer = yardstick_->peer_name();
    for (const Device& device : devices) {
      report_.devices.push_back(device.info());
      subjects_.emplace_back(device, capacity);
    }
  }

  int run() {
    save();
    print_heading(std::cout, report_);
    plan_all();
    for (Entry& entry : entries_) {
      measure(entry);
      report_.rows.push_back(entry.row);
      print_row(std::cout, report_, entry.row);
      save();
    }
    print_summary(std::cout, report_);
    return report_.failures();
  }

 private:
  struct Entry {
    Row row;
    std::unique_ptr<Peer> peer;
    std::vector<std::optional<Plan>> plans;  // For each device.
  };

  void save() const {
    if (!settings_.json_path.empty()) write_json(settings_.json_path, report_);
  }

  // A device that nobody named takes only the marked cases of the suite.
  [[nodiscard]] bool wanted_on(std::size_t device, const Case& test) const {
    return device == 0 || !settings_.devices.empty() || !test.in_group("suite") ||
           test.in_group("vulkan-suite");
  }

  // One library at a time, so that none is slowed by another's planning.
  void plan_all() {
    const auto each_entry = [&](const std::function<void(Entry&)>& work) {
      in_parallel(entries_.size(), settings_.plan_threads,
                  [&](std::size_t i) { work(entries_[i]); });
    };
    const auto plan = [](Outcome& outcome, const std::function<void()>& make) {
      attempt(outcome, [&] { outcome.plan_seconds = clock_once(make); });
    };
    each_entry([&](Entry& entry) {
      plan(entry.row.peer, [&] { entry.peer = yardstick_->plan_peer(entry.row.test); });
    });
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      each_entry([&](Entry& entry) {
        if (!wanted_on(i, entry.row.test)) return;
        plan(entry.row.ringlet[i], [&] { entry.plans[i] = subjects_[i].plan(entry.row.test); });
      });
    }
  }

  void measure(Entry& entry) {
    Row& row = entry.row;
    Outcome preparation;
    attempt(preparation, [&] {
      yardstick_->prepare(row.test);
      row.copy_seconds = yardstick_->copy_seconds(row.test);
    });
    if (entry.peer) attempt(row.peer, [&] { row.peer.seconds = entry.peer->seconds(); });
    for (std::size_t i = 0; i < subjects_.size(); ++i) {
      if (!entry.plans[i]) continue;
      Outcome& outcome = row.ringlet[i];
      outcome.failure = preparation.failure;
      attempt(outcome, [&] {
        const double seconds = subjects_[i].seconds(row.test, *entry.plans[i], *yardstick_);
        outcome.error = subjects_[i].check(row.test, *yardstick_);
        outcome.seconds = seconds;
      });
    }
    if (!preparation.failure.empty()) row.peer.seconds.reset();
  }

  const Settings& settings_;
  Report report_;
  std::unique_ptr<Yardstick> yardstick_;
  std::vector<Subject> subjects_;
  std::vector<Entry> entries_;
};

}  // namespace

int run_benchmarks(const Settings& settings) { return Benchmark(settings).run(); }

}  // namespace ringlet::bench
