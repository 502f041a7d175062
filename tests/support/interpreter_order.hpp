// Decides which of a kernel's accesses come before which, and so which of them race.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "ir/kernel.hpp"

namespace ringlet::testing::interpreter {

// For each workgroup, a time of its own before which all its accesses are known. May be null.
using Knowledge = std::shared_ptr<const std::vector<std::uint32_t>>;

Knowledge joined(const Knowledge& a, const Knowledge& b);

// Accesses of one workgroup, by its own time.
struct Stamp {
  enum class Spread : std::uint8_t { thread, subgroup, group };

  std::uint32_t group = 0;
  std::uint32_t time = 0;  // 0 if there is no access.
  std::uint16_t thread = 0;
  Spread spread = Spread::thread;  // Around `thread`.
  bool coherent = false;
};

// What one workgroup knows. Its time starts at 1, and every kind of barrier moves it on.
class Clock {
 public:
  // What a workgroup tells the rest of its cluster at a barrier.
  struct Arrival {
    std::uint32_t time = 0;  // 0 if it orders nothing.
    Knowledge knowledge;
  };

  Clock(const ir::Kernel& kernel, std::uint32_t group, std::uint32_t subgroup_width);

  [[nodiscard]] std::uint32_t group() const { return group_; }
  [[nodiscard]] Stamp stamp(std::uint32_t thread, bool coherent) const {
    return {group_, now_, static_cast<std::uint16_t>(thread), Stamp::Spread::thread, coherent};
  }
  [[nodiscard]] bool one_subgroup(const Stamp& a, const Stamp& b) const {
    return a.spread != Stamp::Spread::group && (a.thread ^ b.thread) < subgroup_width_;
  }
  // Whether `earlier` comes before this workgroup's access `next`.
  [[nodiscard]] bool ordered(const Stamp& earlier, const Stamp& next, bool shared) const {
    if (earlier.time == 0) return true;
    if (earlier.group != group_) return ordered_across(earlier, next, shared);
    return earlier.time < (shared ? shared_time_ : global_time_) ||
           (earlier.spread == Stamp::Spread::thread && earlier.thread == next.thread) ||
           (shared && earlier.time < now_ && one_subgroup(earlier, next));
  }
  [[nodiscard]] bool peers_have_started() const { return peers_have_started_; }

  void subgroup_barrier() { ++now_; }
  void barrier(bool order_buffers);
  Arrival arrive(bool orders);
  // One arrival for each workgroup of the cluster.
  void wait(const std::vector<Arrival>& arrivals);

  void fence(std::uint32_t thread);
  // A thread reads an atomic element whose writers had this knowledge.
  void observe(std::uint32_t thread, const Knowledge& knowledge);
  // What a thread passes on by changing an atomic element.
  [[nodiscard]] const Knowledge& released(std::uint32_t thread) const { return released_[thread]; }

 private:
  [[nodiscard]] bool ordered_across(const Stamp& earlier, const Stamp& next, bool shared) const;
  [[nodiscard]] Knowledge with_own(const Knowledge& others, std::uint32_t time) const;

  std::uint32_t group_;
  std::uint32_t subgroup_width_;
  std::uint32_t now_ = 1;
  // Accesses before these times come before those of every thread.
  std::uint32_t shared_time_ = 1;
  std::uint32_t global_time_ = 1;
  std::vector<std::uint32_t> peer_times_;
  bool peers_have_started_ = false;
  Knowledge known_;                  // To every thread.
  Knowledge acquired_;               // By some thread's fence.
  std::vector<Knowledge> observed_;  // By each thread.
  std::vector<Knowledge> released_;
};

enum class Touch : std::uint8_t { read_constant, read, write, atomic };

// The accesses to one place that a later access could race with. Reads do not race with reads, nor
// atomic accesses with atomic ones, so those are kept side by side as visits.
class History {
 public:
  struct Visit {
    Stamp stamp;
    std::uint32_t next = 0;  // One more than its place among the `others`, or 0.
  };
  // The visits that did not fit their histories.
  using Visits = std::vector<Visit>;

  // Says what is wrong with the access, if anything.
  const char* touch(Touch kind, const Stamp& stamp, const Clock& clock, bool shared,
                    Visits& others);

 private:
  [[nodiscard]] const char* check_visits(const Stamp& stamp, const Clock& clock, bool shared,
                                         const Visits& others) const;
  void add_visit(const Stamp& stamp, const Clock& clock, bool shared, Visits& others);

  Stamp write_;
  Visit last_;
  bool atomic_ = false;  // The kind of the visits.
  bool read_as_constant_ = false;
};

}  // namespace ringlet::testing::interpreter
