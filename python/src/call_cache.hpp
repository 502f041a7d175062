// Repeats a call without running any of the Python that checked and planned it.
#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "arrays.hpp"
#include "handles.hpp"

namespace ringlet::python {

struct Job {
  std::shared_ptr<Runner> runner;
  // Each makes a new array for one of the plan's results. Empty if the call has `out`.
  std::vector<nb::object> allocators;
  nb::object scratch_allocator;  // None, unless the arrays are on a GPU and the plan needs some.
};

// A call's key holds its settings, the variables that choose a device, and each array's framework,
// device and layout. The GIL guards the cache; a job that is running survives its eviction.
class CallCache {
 public:
  CallCache(std::size_t max_jobs, std::size_t max_bytes)
      : max_jobs_(max_jobs), max_bytes_(max_bytes) {}

  // The result, or a tuple of several. None if no such call has been added.
  nb::object run(nb::handle settings, const nb::tuple& inputs, nb::handle out);
  // Runs `job`, which must have been planned for these arrays, and keeps it unless `settings` hold
  // something other than plain values.
  nb::object add(nb::handle settings, const nb::tuple& inputs, nb::handle out, Job job);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  void clear();

 private:
  struct Entry {
    std::string key;
    std::shared_ptr<const Job> job;
    std::size_t bytes;
  };

  void evict();

  std::size_t max_jobs_;
  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  std::list<Entry> entries_;  // The latest first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_;
};

}  // namespace ringlet::python
