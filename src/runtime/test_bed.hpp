// The tuner's own arrays for one problem, with random input and the default schedule's result.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/executor.hpp"

namespace ringlet::runtime {

class TestBed {
 public:
  // It keeps the first two. Refuses a problem whose arrays exceed the memory limit.
  TestBed(Executor& executor, const Problem& problem, const Program& standard);

  // How far its result is from the standard's. The accuracy promise allows 1.
  double disagreement(const Program& program);
  // Of one run: the median of several.
  double seconds(const Program& program);

 private:
  using Bytes = std::vector<std::byte>;

  void fill(bool only_written);
  void fill_moved_images();
  std::unique_ptr<Commands> bind(const Program& program, int runs);
  void compute(const Program& program, std::vector<Bytes>& results);

  Executor& executor_;
  const Problem& problem_;
  std::vector<Region> regions_;
  std::vector<Placement> arguments_;
  Placement scratch_;
  // The elements of each region that is written, with no gaps.
  std::vector<Bytes> expected_;
  std::vector<Bytes> found_;
};

}  // namespace ringlet::runtime
