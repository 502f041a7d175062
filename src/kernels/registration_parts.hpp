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

using Position = method::PerAxis<ir::Value>;

// Here a point's coordinates are always the pair's number, then the frame's axes.
inline const Index& along(const Point& point, int axis) { return point.at[axis + 1]; }

// A value for each position along one of the frame's axes.
template <class T>
using AlongAxis = std::function<T(int axis, const Index& position)>;

// The whitened cross-power at some points.
struct Bins {
  Points points;
  std::vector<method::Bin<ir::Value>> bins;
};

struct Peak {
  ir::Value height;
  Position position;
};

// Values that a branch or a loop changes.
class Variables {
 public:
  explicit Variables(const std::vector<ir::Value>& initial);

  [[nodiscard]] std::vector<ir::Value> read() const;
  void write(const std::vector<ir::Value>& values) const;

 private:
  ir::Builder& builder_;
  std::vector<ir::LocalId> locals_;
};

class RegistrationParts {
 public:
  RegistrationParts(Workgroup& group, const plan::RegistrationJob& job,
                    const DeviceProfile& profile);

  [[nodiscard]] const method::Frame& frame() const { return frame_; }
  Shift no_shift() { return method::on_every_axis(group_.real(0)); }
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

  // The points, and then their mirror images along the axes from `first_axis` on.
  Points with_mirrors(const Points& points, int first_axis);
  // `spectrum` has the values at the points, and then at their mirror images.
  Bins whiten(const Points& points, const Values& spectrum, ir::Value round,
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
  // The same, within reach, for a surface whose values are pairs of neighbours.
  Peak find_peak(const Held& surface, std::vector<ir::Value>& sums);

  void store_result(const Index& pair, const method::Estimate<ir::Value>& estimate);

 private:
  Complex weight_at(const Point& point, const AlongAxis<Complex>& windows) const;
  ir::Value is_within_reach(const Point& point);

  Workgroup& group_;
  ir::Builder& builder_;
  const plan::RegistrationJob& job_;
  method::Frame frame_;
  Reducer reducer_;
  std::array<ir::BufferId, 2> images_;
  ir::BufferId results_;
};

}  // namespace ringlet::kernels
