#include "kernels/registration_rows.hpp"

namespace ringlet::kernels {
namespace {

constexpr int row_axis = method::last_axis - 1;

}  // namespace

// Where a tile is not finite the pair's scales become 0, and zeros keep that from giving a NaN.
RowPairs::RowPairs(const method::Frame& frame, const std::vector<ir::Value>& sums)
    : frame_(frame), finite_(sums[2] + sums[5] < method::largest_pixel_sum) {
  const ir::Value least = sums[2].like(1 / method::largest_pixel_sum);
  sizes_ = select(finite_, {max(sums[2], least), max(sums[5], least)}, {least, least});
}

ir::Value RowPairs::is_window_row(const Point& point) const {
  return equals(finite_.builder(), along(point, row_axis), frame_[row_axis].padded);
}

Values RowPairs::windowed(const Points& points, const Values& pixels,
                          const AlongAxis<Complex>& windows) const {
  const ir::Value zero = sizes_.real.like(0);
  Values values;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex across = windows(row_axis, along(points[i], row_axis));
    const Complex weight = windows(method::last_axis, along(points[i], method::last_axis));
    // The weights come first, since a pixel that they hide may be far larger than its tile's size.
    const Complex value{pixels[i].real * (across.real * weight.real) * (1 / sizes_.real),
                        pixels[i].imag * (across.imag * weight.imag) * (1 / sizes_.imag)};
    values.push_back(
        select(is_window_row(points[i]), weight, select(finite_, value, {zero, zero})));
  }
  return values;
}

Values RowPairs::parted(const Points& slots, const Values& bins) const {
  const ir::Value one = sizes_.real.like(1);
  Values values;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const ir::Value is_reference = equals(one.builder(), along(slots[i], method::last_axis) % 2, 0);
    const ir::Value size =
        select(is_window_row(slots[i]), one, select(is_reference, sizes_.real, sizes_.imag));
    values.push_back((bins[2 * i] + conj(bins[2 * i + 1]) * select(is_reference, one, -one)) *
                     (size * 0.5));
  }
  return values;
}

Values load_row_pairs(ir::BufferId rows, bool wide, const method::Frame& frame,
                      const Points& points, const AlongAxis<Complex>& windows,
                      const Normalizations& normalizations) {
  const std::int64_t window_row = frame[row_axis].padded;
  std::vector<Access> accesses;
  for (const Point& point : points) {
    for (const Index& row : {along(point, row_axis), Index(window_row)}) {
      const Index element =
          (point.at[0] * (window_row + 1) + row) * (frame[method::last_axis].padded / 2) +
          along(point, method::last_axis);
      accesses.emplace_back(rows, element, point.present, wide ? ir::Type::u64 : ir::Type::u32);
    }
  }
  const std::vector<Lanes> loaded = load_all(accesses);
  Values values(2 * points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Complex across = windows(row_axis, along(points[i], row_axis));
    const auto normalized = [&](std::size_t image, ir::Value weight) {
      const auto bin = [&](const Lanes& lanes) {
        return Complex{lanes[2 * image], lanes[2 * image + 1]};
      };
      const auto [mean, scale] = normalizations[image];
      return bin(loaded[2 * i]) * scale - bin(loaded[2 * i + 1]) * (mean * scale) * weight;
    };
    const Complex reference = normalized(0, across.real);
    const Complex moved = normalized(1, across.imag);
    values[i] = reference + moved;
    values[points.size() + i] = conj(reference - moved);
  }
  return values;
}

}  // namespace ringlet::kernels
