#include "kernels/fusion.hpp"

#include "kernels/access.hpp"
#include "kernels/expression.hpp"

namespace ringlet::kernels {

Index linear(const Point& point, const std::vector<std::int64_t>& strides, int lanes) {
  Index sum;
  for (std::size_t d = 0; d < strides.size(); ++d) sum = sum + point.at[d] * (strides[d] / lanes);
  return sum;
}

Fusion::Fusion(Workgroup& group, const plan::Fusion& fusion, std::vector<ir::BufferId> buffers,
               ir::Type address_type)
    : group_(group), fusion_(fusion), buffers_(std::move(buffers)), address_type_(address_type) {
  ir::Builder& builder = group.builder();
  const auto number = [&](const plan::TileIndex& index, const char* name, ir::Type type,
                          std::int64_t known) {
    return index.launched ? builder.add_parameter(name, type)
                          : builder.constant(type, static_cast<double>(known));
  };
  for (const plan::TileTap& tap : fusion.taps) {
    tap_offsets_.push_back(number(tap.index, "index_offset", group.real_type(), tap.index.offset));
  }
  for (const plan::TileWindow& window : fusion.windows) {
    const ir::Value offset =
        number(window.index, "window_offset", address_type, window.index.offset);
    window_offsets_and_limits_.emplace_back(
        offset, number(window.index, "window_limit", address_type, window.limit));
  }
}

ir::Value Fusion::admits(const Point& point, const Index& term) {
  ir::Builder& builder = group_.builder();
  ir::Value admitted = group_.truth(true);
  for (std::size_t i = 0; i < fusion_.windows.size(); ++i) {
    const plan::TileIndex& window = fusion_.windows[i].index;
    const auto [offset, limit] = window_offsets_and_limits_[i];
    const Index index = linear(point, window.strides) + term * window.term_stride;
    const std::int64_t constant = index.constant_part();
    // A negative index wraps to a large one, so one comparison serves.
    const ir::Value base = (index - constant).value(builder, address_type_) + offset;
    admitted = admitted & (base + builder.integer(address_type_, constant) < limit);
  }
  return admitted;
}

// Summed as reals, because it may be negative. A thread's points share the slow conversions.
ir::Value Fusion::index_as_real(std::size_t tap, const Point& point, const Index& term) {
  const plan::TileIndex& index = fusion_.taps[tap].index;
  ir::Value sum = tap_offsets_[tap];
  std::int64_t constant = 0;
  const auto add = [&](const Index& coordinate, std::int64_t stride) {
    if (stride == 0) return;
    const ir::Value above = (coordinate - coordinate.low()).value(group_.builder());
    sum = fma(convert(above, sum.type()), sum.like(static_cast<double>(stride)), sum);
    constant += coordinate.low() * stride;
  };
  for (std::size_t d = 0; d < index.strides.size(); ++d) add(point.at[d], index.strides[d]);
  add(term, index.term_stride);
  return sum + static_cast<double>(constant);
}

Values Fusion::read_tap(std::size_t tap, const Points& points, const Index& term) {
  const auto& [index, buffer, complex] = fusion_.taps[tap];
  if (buffer < 0) {
    Values indices;
    for (const Point& point : points)
      indices.push_back({index_as_real(tap, point, term), group_.real(0)});
    return indices;
  }
  const int lanes = group_.builder().buffer(buffers_[buffer]).lanes;
  std::vector<Access> accesses;
  for (const Point& point : points) {
    const Index element = linear(point, index.strides, lanes) + term * (index.term_stride / lanes) +
                          index.offset / lanes;
    accesses.emplace_back(buffers_[buffer], element, point.present, address_type_);
    if (complex && lanes == 1)
      accesses.emplace_back(buffers_[buffer], element + 1, point.present, address_type_);
  }
  return group_.as_values(load_all(accesses), complex);
}

Values Fusion::apply(const Points& points, const Values& values, const Index& term) {
  if (!fusion_.expression) return values;
  std::vector<Values> taps;
  for (std::size_t tap = 0; tap < fusion_.taps.size(); ++tap)
    taps.push_back(read_tap(tap, points, term));
  Values results;
  for (std::size_t i = 0; i < points.size(); ++i) {
    Values own;
    for (const Values& tap : taps) own.push_back(tap[i]);
    results.push_back(evaluate(*fusion_.expression, values[i], own));
  }
  return results;
}

}  // namespace ringlet::kernels
