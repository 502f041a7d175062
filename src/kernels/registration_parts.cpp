#include "kernels/registration_parts.hpp"

#include <limits>

namespace ringlet::kernels {
namespace {

ir::Value counts(const Point& point) { return point.present & point.owner; }

// The sums, with one point's terms added only where it counts.
template <std::size_t Count, class Add>
void add_where(std::array<ir::Value, Count>& sums, ir::Value condition, Add add) {
  if (never(condition)) return;
  std::array<ir::Value, Count> added = sums;
  add(added);
  for (std::size_t i = 0; i < Count; ++i) sums[i] = select(condition, added[i], sums[i]);
}

template <class Sums>
Sums zeros(Workgroup& group) {
  Sums sums;
  sums.fill(group.real(0));
  return sums;
}

// The product over the frame's axes of `factor(axis, position)`.
template <class Factor>
auto product_at(const method::Frame& frame, const Point& point, const Factor& factor) {
  auto product = factor(frame.first, along(point, frame.first));
  for (int axis = frame.first + 1; axis < method::axis_count; ++axis) {
    product = product * factor(axis, along(point, axis));
  }
  return product;
}

}  // namespace

Variables::Variables(const std::vector<ir::Value>& initial) : builder_(initial.front().builder()) {
  for (const ir::Value value : initial) locals_.push_back(builder_.add_local(value));
}

std::vector<ir::Value> Variables::read() const {
  std::vector<ir::Value> values;
  values.reserve(locals_.size());
  for (const ir::LocalId local : locals_) values.push_back(builder_.read(local));
  return values;
}

void Variables::write(const std::vector<ir::Value>& values) const {
  for (std::size_t i = 0; i < locals_.size(); ++i) builder_.write(locals_[i], values[i]);
}

RegistrationParts::RegistrationParts(Workgroup& group, const plan::RegistrationJob& job,
                                     const DeviceProfile& profile)
    : group_(group), builder_(group.builder()), job_(job), frame_(job), reducer_(group, profile) {}

ir::Value RegistrationParts::as_float(const Index& index) {
  // A thread's points differ by constants, so they share one conversion, which is slow.
  const std::int64_t low = index.low();
  return convert((index - low).value(builder_), ir::Type::f32) + static_cast<double>(low);
}

std::vector<ir::Value> RegistrationParts::totals(const std::vector<ir::Value>& sums) {
  std::vector<Partial> partials;
  partials.reserve(sums.size());
  for (const ir::Value sum : sums) partials.push_back({sum});
  return reducer_.reduce(partials);
}

void RegistrationParts::bind_images() {
  images_ = {builder_.add_buffer({"reference", ir::Space::read_only, job_.reference.scalar}),
             builder_.add_buffer({"moved", ir::Space::read_only, job_.moved.scalar})};
}

void RegistrationParts::bind_results() {
  results_ = builder_.add_buffer({"results", ir::Space::writable, Scalar::f32});
}

AlongAxis<Complex> RegistrationParts::windows(ir::Value round, const Shift& shift) {
  return [this, round, shift](int axis, const Index& position) {
    const auto weight = [&](method::Image image) {
      return method::window_weight(frame_[axis], round, image, as_float(position), shift[axis]);
    };
    return Complex{weight(method::Image::reference), weight(method::Image::moved)};
  };
}

AlongAxis<Line> RegistrationParts::lines(ir::Value round) {
  return [this, round](int axis, const Index& position) {
    return method::line_at(frame_, axis, round, as_float(position));
  };
}

AlongAxis<Complex> RegistrationParts::ramps(const AlongAxis<Line>& lines, const Shift& shift) {
  return [lines, shift](int axis, const Index& position) {
    return method::phase_ramp(lines(axis, position), shift[axis]);
  };
}

Values RegistrationParts::load_pixels(const Points& points) {
  // The padding counts as the pivot's equal, so the pivots come first.
  Point pivot = points.front();
  pivot.present = group_.truth(true);
  for (int axis = 0; axis < method::axis_count; ++axis) pivot.at[axis + 1] = frame_[axis].centre();
  Points wanted{pivot};
  wanted.insert(wanted.end(), points.begin(), points.end());
  const std::array starts{start_of_pair(job_.reference, job_.batch, pivot.at[0]),
                          start_of_pair(job_.moved, job_.batch, pivot.at[0])};
  const std::array strides{method::on_all_axes(job_.reference.strides, 0),
                           method::on_all_axes(job_.moved.strides, 0)};
  std::vector<Access> accesses;
  for (const Point& point : wanted) {
    for (std::size_t image = 0; image < images_.size(); ++image) {
      ir::Value inside = point.present;
      Index element = starts[image];
      for (int axis = frame_.first; axis < method::axis_count; ++axis) {
        inside = inside & within(builder_, along(point, axis), frame_[axis].length);
        element = element + along(point, axis) * strides[image][axis];
      }
      accesses.emplace_back(images_[image], element, inside,
                            job_.wide ? ir::Type::u64 : ir::Type::u32);
    }
  }
  const std::vector<Lanes> loaded = load_all(accesses);
  const auto from_pivot = [&](std::size_t i) {
    // float64 pixels keep their precision until the offset is gone.
    const ir::Type type = loaded[i][0].type() == ir::Type::f64 ? ir::Type::f64 : ir::Type::f32;
    const ir::Value difference = convert(loaded[i][0], type) - convert(loaded[i % 2][0], type);
    return select(accesses[i].mask, convert(difference, ir::Type::f32), group_.real(0));
  };
  Values pixels;
  for (std::size_t i = 2; i < loaded.size(); i += 2)
    pixels.push_back({from_pivot(i), from_pivot(i + 1)});
  return pixels;
}

Complex RegistrationParts::weight_at(const Point& point, const AlongAxis<Complex>& windows) const {
  const auto of = [&](ir::Value Complex::*image) {
    return product_at(frame_, point,
                      [&](int axis, const Index& at) { return windows(axis, at).*image; });
  };
  return {of(&Complex::real), of(&Complex::imag)};
}

std::vector<ir::Value> RegistrationParts::pixel_sums(const Points& points, const Values& pixels,
                                                     const AlongAxis<Complex>& windows) {
  const ir::Value zero = group_.real(0);
  auto reference = zeros<method::PixelSums<ir::Value>>(group_);
  auto moved = reference;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex weight = select(counts(points[i]), weight_at(points[i], windows), {zero, zero});
    method::add_pixel(reference, pixels[i].real, zero, weight.real);
    method::add_pixel(moved, pixels[i].imag, zero, weight.imag);
  }
  return {reference[0], reference[1], reference[2], moved[0], moved[1], moved[2]};
}

Normalizations RegistrationParts::normalizations(const std::vector<ir::Value>& sums) {
  return method::normalize<ir::Value>({sums[0], sums[1], sums[2]}, {sums[3], sums[4], sums[5]});
}

Values RegistrationParts::windowed(const Points& points, const Values& pixels,
                                   const AlongAxis<Complex>& windows,
                                   const Normalizations& normalizations) {
  const ir::Value zero = group_.real(0);
  Values values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex weight = weight_at(points[i], windows);
    values.push_back({method::windowed(pixels[i].real, zero, weight.real, normalizations[0]),
                      method::windowed(pixels[i].imag, zero, weight.imag, normalizations[1])});
  }
  return values;
}

Points RegistrationParts::with_mirrors(const Points& points, int first_axis) {
  Points all = points;
  for (Point point : points) {
    for (int axis = first_axis; axis < method::axis_count; ++axis) {
      point.at[axis + 1] = opposite(builder_, along(point, axis), frame_[axis].padded);
    }
    all.push_back(point);
  }
  return all;
}

Bins RegistrationParts::whiten(const Points& points, const Values& spectrum, ir::Value round,
                               const AlongAxis<Line>& lines) {
  const auto band = [&](int axis, const Index& at) { return lines(axis, at).band; };
  Bins result{points};
  for (std::size_t i = 0; i < points.size(); ++i) {
    result.bins.push_back(method::whiten(round, spectrum[i], spectrum[points.size() + i],
                                         product_at(frame_, points[i], band)));
  }
  return result;
}

std::vector<ir::Value> RegistrationParts::strength(const Bins& bins, const AlongAxis<Line>& lines) {
  auto sums = zeros<method::Strength<ir::Value>>(group_);
  for (std::size_t i = 0; i < bins.points.size(); ++i) {
    const Line last = lines(method::last_axis, along(bins.points[i], method::last_axis));
    add_where(sums, counts(bins.points[i]),
              [&](auto& added) { method::add_strength(added, bins.bins[i], last.share); });
  }
  return {sums.begin(), sums.end()};
}

std::vector<ir::Value> RegistrationParts::newton_sums(const Bins& bins,
                                                      const AlongAxis<Line>& lines,
                                                      const AlongAxis<Complex>& ramps) {
  auto sums = zeros<method::NewtonSums<ir::Value>>(group_);
  for (std::size_t i = 0; i < bins.points.size(); ++i) {
    const Point& point = bins.points[i];
    add_where(sums, counts(point), [&](auto& added) {
      method::PerAxis<ir::Value> frequency;
      for (int axis = frame_.first; axis < method::axis_count; ++axis) {
        frequency[axis] = lines(axis, along(point, axis)).frequency;
      }
      method::add_newton_terms(added, frame_.first, bins.bins[i], product_at(frame_, point, ramps),
                               frequency);
    });
  }
  return {sums.begin(), sums.begin() + method::newton_sum_count(frame_.first)};
}

method::Estimate<ir::Value> RegistrationParts::refine(ir::Value round, const Shift& windowed_at,
                                                      const Shift& start,
                                                      const std::vector<ir::Value>& sums) {
  method::NewtonSums<ir::Value> newton;
  std::copy(sums.begin() + 2, sums.end(), newton.begin());
  return method::refine(frame_, round, windowed_at, start, {sums[0], sums[1]}, newton);
}

Peak RegistrationParts::find_peak(
    const std::vector<std::pair<ir::Value, ir::Value>>& heights_and_places,
    std::vector<ir::Value>& sums) {
  ir::Value highest = heights_and_places.front().first;
  for (const auto& [height, place] : heights_and_places) highest = max(highest, height);
  std::vector<Partial> partials;
  partials.reserve(sums.size() + 1);
  for (const ir::Value sum : sums) partials.push_back({sum});
  partials.push_back({highest, ir::Op::maximum});
  sums = reducer_.reduce(partials);
  highest = sums.back();
  sums.pop_back();

  const ir::Value nowhere = builder_.integer(ir::Type::u32, -1);
  ir::Value first = nowhere;
  for (const auto& [height, place] : heights_and_places) {
    first = min(first, select(equal(height, highest), place, nowhere));
  }
  first = reducer_.reduce({{first, ir::Op::minimum}}).front();
  Peak peak{highest, no_shift()};
  for (int axis = method::last_axis; axis >= frame_.first; --axis) {
    const auto length = static_cast<double>(frame_[axis].padded);
    peak.position[axis] = convert(axis == frame_.first ? first : first % length, ir::Type::f32);
    first = first / length;
  }
  return peak;
}

ir::Value RegistrationParts::is_within_reach(const Point& point) {
  ir::Value reached = point.present;
  for (int axis = frame_.first; axis < method::axis_count; ++axis) {
    const method::Extent& extent = frame_[axis];
    if (extent.excluded() == 0) continue;
    reached = reached & !within(builder_, along(point, axis) - extent.reach - 1, extent.excluded());
  }
  return reached;
}

Peak RegistrationParts::find_peak(const Held& surface, std::vector<ir::Value>& sums) {
  const ir::Value lowest = group_.real(std::numeric_limits<float>::lowest());
  std::vector<std::pair<ir::Value, ir::Value>> candidates;
  for (std::size_t i = 0; i < surface.points.size(); ++i) {
    for (const int odd : {0, 1}) {
      Point point = surface.points[i];
      point.at.back() = point.at.back() * 2 + odd;
      Index place;
      for (int axis = frame_.first; axis < method::axis_count; ++axis) {
        place = place * frame_[axis].padded + along(point, axis);
      }
      const ir::Value height = odd == 0 ? surface.values[i].real : surface.values[i].imag;
      candidates.emplace_back(select(is_within_reach(point), height, lowest),
                              place.value(builder_, ir::Type::u32));
    }
  }
  return find_peak(candidates, sums);
}

void RegistrationParts::store_result(const Index& pair,
                                     const method::Estimate<ir::Value>& estimate) {
  const auto row = method::result_row(estimate);
  const int floats = job_.result_floats();
  std::vector<Access> accesses;
  std::vector<Lanes> values;
  for (int i = 0; i < floats; ++i) {
    accesses.emplace_back(results_, pair * floats + i, equals(builder_, group_.thread(), 0));
    values.push_back({row[row.size() - floats + i]});
  }
  store_all(accesses, values);
}

}  // namespace ringlet::kernels
