// Combines values across a workgroup.
#pragma once

#include <vector>

#include "kernels/workgroup.hpp"

namespace ringlet::kernels {

// A value of each thread, f32 or u32, and how they combine: by `add`, `minimum` or `maximum`.
struct Partial {
  ir::Value value;
  ir::Op op = ir::Op::add;
};

class Reducer {
 public:
  Reducer(Workgroup& group, const DeviceProfile& profile) : group_(group), profile_(profile) {}

  // Every thread gets the same results, and the order of combining is fixed.
  std::vector<ir::Value> reduce(std::vector<Partial> partials);

 private:
  Workgroup& group_;
  const DeviceProfile& profile_;
  std::optional<ir::BufferId> slots_;
};

}  // namespace ringlet::kernels
