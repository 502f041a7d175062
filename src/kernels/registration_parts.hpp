// What the registration kernels have in common: the steps of math/registration.hpp, over the points
// that each thread holds. A complex pixel or weight is the reference's and the moved image's.
#pragma once

#include "kernels/access.hpp"
#include "kernels/reduction.hpp"
#include "math/registration.hpp"
#include "plan/registration_pass.hpp"

namespace ringlet::kernels {

namespace method = math::registration;

using Shift = method::Shift<ir::Value>;
using Line = method::Line<ir::Value>;
using Normalizations = std::array<method::Normalization<ir::Value>, 2>;

// Here a point's coordinates are always (pair, row, column).
inline constexpr int row_axis = plan::RegistrationOnChip::row;
inline constexpr int column_axis = plan::RegistrationOnChip::column;

// A value for each position along one of those two axes.
template <class T>
using AlongAxis = std::function<T(int axis, const Index& position)>;

// The whitened cross-power at some points.
struct Bins {
  Points points;
  std::vector<method::Bin<ir::Value>> bins;
};

struct Peak {
  ir::Value height;
  ir::Value row;
  ir::Value column;
};

class RegistrationParts {
 public:
  RegistrationParts(Workgroup& group, const plan::RegistrationJob& job,
                    const DeviceProfile& profile);

  [[nodiscard]] const method::Frame& frame() const { return frame_; }
  [[nodiscard]] const method::Extent& extent(int axis) const {
    return axis == row_axis ? frame_.y : frame_.x;
  }
  ir::Value as_float(const Index& index);
  // Sums over the workgroup.
  std::vector<ir::Value> totals(const std::vector<ir::Value>& sums);

  // Each adds the kernel's next buffers.
  void bind_images();
  void bind_results();

  AlongAxis<Complex> windows(ir::Value round, const Shift& shift);
  AlongAxis<Line> lines(ir::Value round);
  AlongAxis<Complex> ramps(const AlongAxis<Line>& lines, const Shift& shift);

  // Measured from their image's pivot. Points beyond the image give finite or unused values.
  Values load_pixels(const Points& points);
  // This thread's share of the six sums that `normalizations` takes.
  std::vector<ir::Value> pixel_sums(const Points& points, const Values& pixels,
                                    const AlongAxis<Complex>& windows);
  static Normalizations normalizations(const std::vector<ir::Value>& sums);
  Values windowed(const Points& points, const Values& pixels, const AlongAxis<Complex>& windows,
                  const Normalizations& normalizations);

  Bins whiten(const Points& points, const Source& spectrum, ir::Value round,
              const AlongAxis<Line>& lines);
  // This thread's shares. Newton's sums follow the strength, as `refine` takes them.
  std::vector<ir::Value> strength(const Bins& bins, const AlongAxis<Line>& lines);
  std::vector<ir::Value> newton_sums(const Bins& bins, const AlongAxis<Line>& lines,
                                     const AlongAxis<Complex>& ramps);
  method::Estimate<ir::Value> refine(ir::Value round, const Shift& windowed_at, const Shift& start,
                                     const std::vector<ir::Value>& sums);

  // The workgroup's highest, and the first in C order among equals. The sums are totalled on the
  // way.
  Peak find_peak(const std::vector<std::pair<ir::Value, ir::Value>>& heights_and_places,
                 std::vector<ir::Value>& sums);
  // The same for a surface whose values are pairs of neighbours.
  Peak find_peak(const Held& surface, std::vector<ir::Value>& sums);

  void store_result(const Index& pair, const method::Estimate<ir::Value>& estimate);

 private:
  Workgroup& group_;
  ir::Builder& builder_;
  const plan::RegistrationJob& job_;
  method::Frame frame_;
  Reducer reducer_;
  std::array<ir::BufferId, 2> images_;
  ir::BufferId results_;
};

}  // namespace ringlet::kernels
