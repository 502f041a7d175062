#include "kernels/registration_parts.hpp"

#include <limits>

namespace ringlet::kernels {
namespace {

ir::Value counts(const Point& point) { return point.present & point.owner; }

// The sums, with one point's terms added only where it counts.
template <std::size_t Count, class Add>
void add_where(std::array<ir::Value, Count>& sums, ir::Value condition, Add add) {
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

Complex weight_at(const Point& point, const AlongAxis<Complex>& windows) {
  const Complex y = windows(row_axis, point.at[row_axis]);
  const Complex x = windows(column_axis, point.at[column_axis]);
  return {y.real * x.real, y.imag * x.imag};
}

}  // namespace

RegistrationParts::RegistrationParts(Workgroup& group, const plan::RegistrationJob& job,
                                     const DeviceProfile& profile)
    : group_(group),
      builder_(group.builder()),
      job_(job),
      frame_{method::Extent(job.rows), method::Extent(job.columns)},
      reducer_(group, profile) {}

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
      return method::window_weight(extent(axis), round, image, as_float(position),
                                   axis == row_axis ? shift.y : shift.x);
    };
    return Complex{weight(method::Image::reference), weight(method::Image::moved)};
  };
}

AlongAxis<Line> RegistrationParts::lines(ir::Value round) {
  return [this, round](int axis, const Index& position) {
    return axis == row_axis ? method::row_line(frame_.y, round, as_float(position))
                            : method::column_line(frame_.x, round, as_float(position));
  };
}

AlongAxis<Complex> RegistrationParts::ramps(const AlongAxis<Line>& lines, const Shift& shift) {
  return [lines, shift](int axis, const Index& position) {
    return method::phase_ramp(lines(axis, position), axis == row_axis ? shift.y : shift.x);
  };
}

Values RegistrationParts::load_pixels(const Points& points) {
  // The padding counts as the pivot's equal, so the pivots come first.
  Points wanted{
      points.front().with(row_axis, frame_.y.centre()).with(column_axis, frame_.x.centre())};
  wanted.front().present = group_.truth(true);
  wanted.insert(wanted.end(), points.begin(), points.end());
  std::vector<Access> accesses;
  for (const Point& point : wanted) {
    const ir::Value inside = point.present & within(builder_, point.at[row_axis], job_.rows) &
                             within(builder_, point.at[column_axis], job_.columns);
    for (const bool moved : {false, true}) {
      const ImageStack& image = moved ? job_.moved : job_.reference;
      accesses.emplace_back(images_[moved ? 1 : 0],
                            point.at[0] * image.pair_stride +
                                point.at[row_axis] * image.row_stride +
                                point.at[column_axis] * image.column_stride,
                            inside, job_.wide ? ir::Type::u64 : ir::Type::u32);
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

Bins RegistrationParts::whiten(const Points& points, const Source& spectrum, ir::Value round,
                               const AlongAxis<Line>& lines) {
  Points wanted = points;
  for (Point point : points) {
    for (const int axis : {row_axis, column_axis}) {
      point.at[axis] = opposite(builder_, point.at[axis], extent(axis).padded);
    }
    wanted.push_back(point);
  }
  const Values values = spectrum(wanted);
  Bins result{points};
  for (std::size_t i = 0; i < points.size(); ++i) {
    result.bins.push_back(method::whiten(round, values[i], values[points.size() + i],
                                         lines(row_axis, points[i].at[row_axis]),
                                         lines(column_axis, points[i].at[column_axis])));
  }
  return result;
}

std::vector<ir::Value> RegistrationParts::strength(const Bins& bins, const AlongAxis<Line>& lines) {
  auto sums = zeros<method::Strength<ir::Value>>(group_);
  for (std::size_t i = 0; i < bins.points.size(); ++i) {
    const Line column = lines(column_axis, bins.points[i].at[column_axis]);
    add_where(sums, counts(bins.points[i]),
              [&](auto& added) { method::add_strength(added, bins.bins[i], column); });
  }
  return {sums.begin(), sums.end()};
}

std::vector<ir::Value> RegistrationParts::newton_sums(const Bins& bins,
                                                      const AlongAxis<Line>& lines,
                                                      const AlongAxis<Complex>& ramps) {
  auto sums = zeros<method::NewtonSums<ir::Value>>(group_);
  for (std::size_t i = 0; i < bins.points.size(); ++i) {
    const Index& y = bins.points[i].at[row_axis];
    const Index& x = bins.points[i].at[column_axis];
    add_where(sums, counts(bins.points[i]), [&](auto& added) {
      method::add_newton_terms(added, bins.bins[i], ramps(row_axis, y) * ramps(column_axis, x),
                               lines(row_axis, y), lines(column_axis, x));
    });
  }
  return {sums.begin(), sums.end()};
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
  const auto columns = static_cast<double>(frame_.x.padded);
  return {highest, convert(first / columns, ir::Type::f32),
          convert(first % columns, ir::Type::f32)};
}

Peak RegistrationParts::find_peak(const Held& surface, std::vector<ir::Value>& sums) {
  const ir::Value lowest = group_.real(std::numeric_limits<float>::lowest());
  std::vector<std::pair<ir::Value, ir::Value>> candidates;
  for (std::size_t i = 0; i < surface.points.size(); ++i) {
    const Point& point = surface.points[i];
    const Index place = point.at[row_axis] * frame_.x.padded + point.at[column_axis] * 2;
    const Complex heights = select(point.present, surface.values[i], {lowest, lowest});
    candidates.emplace_back(heights.real, place.value(builder_, ir::Type::u32));
    candidates.emplace_back(heights.imag, (place + 1).value(builder_, ir::Type::u32));
  }
  return find_peak(candidates, sums);
}

void RegistrationParts::store_result(const Index& pair,
                                     const method::Estimate<ir::Value>& estimate) {
  std::vector<Access> accesses;
  std::vector<Lanes> values;
  for (const ir::Value value :
       {estimate.shift.y, estimate.shift.x, estimate.confidence, estimate.reliable}) {
    accesses.emplace_back(results_, pair * RegistrationProblem::result_floats + std::ssize(values),
                          equals(builder_, group_.thread(), 0));
    values.push_back({value});
  }
  store_all(accesses, values);
}

}  // namespace ringlet::kernels
