#include "kernels/flow.hpp"

#include <algorithm>
#include <utility>

namespace ringlet::kernels {

Source Flow::take_source() {
  if (!is_held()) return std::exchange(source_, nullptr);
  return [group = group_, tile = tile, held = std::exchange(held_, {})](const Points& wanted) {
    return group->exchange(tile, held, wanted);
  };
}

void Flow::resume(Source source) { source_ = std::move(source); }

void Flow::resume(Held held) {
  source_ = nullptr;
  held_ = {};
  // Dropping what no thread holds lets the builder drop the arithmetic behind it.
  for (std::size_t i = 0; i < held.points.size(); ++i) {
    if (!never(held.points[i].present)) held_.add(std::move(held.points[i]), held.values[i]);
  }
}

void Flow::gather(const plan::Order& order) {
  const Points points = group_->deal(tile, order);
  resume(Held{points, take_source()(points)});
}

void Flow::adjust(std::function<void(const Points&, Values&)> change) {
  if (is_held()) return change(held_.points, held_.values);
  source_ = [inner = std::move(source_), change = std::move(change)](const Points& points) {
    Values values = inner(points);
    change(points, values);
    return values;
  };
}

void Flow::adjust_each(std::function<Complex(const Point&, const Complex&)> change) {
  adjust([change = std::move(change)](const Points& points, Values& values) {
    std::transform(points.begin(), points.end(), values.begin(), values.begin(), change);
  });
}

void Flow::multiply(std::function<Values(const Points&)> factors) {
  adjust([factors = std::move(factors)](const Points& points, Values& values) {
    const Values by = factors(points);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = values[i] * by[i];
  });
}

void Flow::move(std::function<Point(const Point&)> place) {
  const auto moved = [place = std::move(place)](Points points) {
    std::transform(points.begin(), points.end(), points.begin(), place);
    return points;
  };
  if (is_held()) return resume(Held{moved(held_.points), held_.values});
  source_ = [inner = std::move(source_), moved](const Points& points) {
    return inner(moved(points));
  };
}

std::vector<Index> positions(const Points& points, int dimension) {
  std::vector<Index> along;
  along.reserve(points.size());
  for (const Point& point : points) along.push_back(point.at[dimension]);
  return along;
}

}  // namespace ringlet::kernels
