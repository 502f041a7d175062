// The step and the windows that are fused to one port of a sweep.
#pragma once

#include "kernels/workgroup.hpp"

namespace ringlet::kernels {

class Fusion {
 public:
  // Adds the kernel's next launch arguments.
  Fusion(Workgroup& group, const plan::Fusion& fusion, std::vector<ir::BufferId> buffers,
         ir::Type address_type);

  // Whether every window admits the point, in the given term of a sum.
  ir::Value admits(const Point& point, const Index& term);
  // The step's results. Taps are read only for points that are present.
  Values apply(const Points& points, const Values& values, const Index& term);

 private:
  ir::Value index_as_real(std::size_t tap, const Point& point, const Index& term);
  Values read_tap(std::size_t tap, const Points& points, const Index& term);

  Workgroup& group_;
  const plan::Fusion& fusion_;
  std::vector<ir::BufferId> buffers_;
  ir::Type address_type_;
  std::vector<ir::Value> tap_offsets_;
  std::vector<std::pair<ir::Value, ir::Value>> window_offsets_and_limits_;
};

// Σ strides[d] · coordinate[d], in elements of `lanes` scalars.
Index linear(const Point& point, const std::vector<std::int64_t>& strides, int lanes = 1);

}  // namespace ringlet::kernels
