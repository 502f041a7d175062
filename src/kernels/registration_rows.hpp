// What the passes of a registration by rows leave for each other. See plan::RegistrationSweep.
//
// A row in scratch has, for each bin of the half spectrum, the reference's and i times the moved
// image's.
#pragma once

#include "kernels/registration_parts.hpp"

namespace ringlet::kernels {

// A tile's rows of both images, on their way through one complex transform. Each image is brought
// to the same size for that, or the rounding errors of one might drown the other.
class RowPairs {
 public:
  // `sums` are the tile's six.
  RowPairs(const method::Frame& frame, const std::vector<ir::Value>& sums);

  [[nodiscard]] Values windowed(const Points& points, const Values& pixels,
                                const AlongAxis<Complex>& windows) const;
  // `bins` has each slot's bin and then its mirror image.
  [[nodiscard]] Values parted(const Points& slots, const Values& bins) const;

 private:
  [[nodiscard]] ir::Value is_window_row(const Point& point) const;

  const method::Frame& frame_;
  ir::Value finite_;
  Complex sizes_;  // The reference's, and the moved image's.
};

// What the transform along the rows would have given for normalized images: the bins at the points,
// and then those at their mirror images along the rows.
Values load_row_pairs(ir::BufferId rows, bool wide, const method::Frame& frame,
                      const Points& points, const AlongAxis<Complex>& windows,
                      const Normalizations& normalizations);

}  // namespace ringlet::kernels
