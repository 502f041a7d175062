#include "kernels/workgroup.hpp"

#include <algorithm>

#include "kernels/access.hpp"
#include "kernels/shared_layout.hpp"

namespace ringlet::kernels {

Workgroup::Workgroup(std::string name, Scalar precision, const plan::Resources& resources)
    : builder_(std::move(name), resources.threads),
      tables_(builder_, precision),
      resources_(resources),
      thread_(builder_.thread_index(), resources.threads - 1,
              [&](int thread) { return std::min(thread, resources.threads - 1); }) {}

ir::Type Workgroup::real_type() const {
  return tables_.precision() == Scalar::f64 ? ir::Type::f64 : ir::Type::f32;
}

Values Workgroup::as_values(const std::vector<Lanes>& loaded, bool complex) {
  std::vector<ir::Value> parts;
  for (const Lanes& lanes : loaded) {
    for (const ir::Value lane : lanes) parts.push_back(convert(lane, real_type()));
    if (!complex) parts.push_back(real(0));
  }
  Values values(parts.size() / 2);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {parts[2 * i], parts[2 * i + 1]};
  return values;
}

Points Workgroup::deal(const Tile& tile, const plan::Order& order) {
  Points points;
  for (int first = 0; first < tile.size(); first += threads()) {
    Point point{tile.origin, truth(true), within(builder_, thread_, tile.size() - first)};
    Index rest = at_most(builder_, thread_ + first, tile.size() - 1);
    for (const int d : order) {
      point.at[d] = point.at[d] + rest % tile.shape[d];
      rest = rest / tile.shape[d];
    }
    points.push_back(std::move(point));
  }
  return points;
}

Values Workgroup::exchange(const Tile& tile, const Held& held, const Points& wanted) {
  const int lanes = resources_.sliced ? 1 : 2;
  if (!exchange_buffer_) {
    exchange_buffer_ =
        builder_.add_buffer({"exchange", ir::Space::shared, tables_.precision(), lanes});
  }
  const ir::BufferId buffer = *exchange_buffer_;
  const std::vector<int> strides =
      choose_shared_strides(tile, held.points, wanted, builder_.buffer(buffer).element_bytes(),
                            resources_.exchange_length);
  builder_.reserve(buffer, shared_length(tile, strides));

  std::vector<Access> writes;
  for (const Point& point : held.points) {
    writes.emplace_back(buffer, tile.address(point, strides), point.present & point.owner);
  }
  std::vector<Access> reads;
  for (const Point& point : wanted) {
    reads.emplace_back(buffer, tile.address(point, strides), point.present);
  }
  const auto pass = [&](const std::function<Lanes(const Complex&)>& part) {
    std::vector<Lanes> sent(held.values.size());
    std::transform(held.values.begin(), held.values.end(), sent.begin(), part);
    if (exchange_in_use_) barrier();
    store_all(writes, sent);
    barrier();
    exchange_in_use_ = true;
    return load_all(reads);
  };

  const std::vector<Lanes> first = pass([&](const Complex& value) {
    return resources_.sliced ? Lanes{value.real} : Lanes{value.real, value.imag};
  });
  const std::vector<Lanes> last =
      resources_.sliced ? pass([](const Complex& value) { return Lanes{value.imag}; }) : first;
  Values values(wanted.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {first[i].front(), last[i].back()};
  return values;
}

void Workgroup::barrier() {
  builder_.barrier(loads_unordered_);
  loads_unordered_ = false;
  exchange_in_use_ = false;
}

void Workgroup::prepare_overwrite() {
  if (loads_unordered_) barrier();
}

GeneratedKernel Workgroup::finish() {
  return {builder_.finish(resources_.resident_groups), tables_.bytes()};
}

}  // namespace ringlet::kernels
