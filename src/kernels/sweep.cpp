#include "kernels/sweep.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "kernels/stages.hpp"

namespace ringlet::kernels {

SweepBuilder::SweepBuilder(std::string name, const plan::Sweep& sweep)
    : sweep_(sweep), group_(std::move(name), sweep.precision, sweep.resources) {
  ir::Builder& builder = group_.builder();
  for (const plan::BoundBuffer& buffer : sweep.buffers) {
    buffers_.push_back(
        builder.add_buffer({concat(buffer.written ? "output" : "input", buffers_.size()),
                            buffer.written ? ir::Space::writable : ir::Space::read_only,
                            buffer.scalar, buffer.lanes}));
  }
  first_group_ = builder.add_parameter("first_group", ir::Type::u32);
  count_ = builder.add_parameter("count", ir::Type::u32);
  scale_ = builder.add_parameter("scale", group_.real_type());
  place_tile();
}

void SweepBuilder::place_tile() {
  const auto zero = [](int) { return 0; };
  for (const plan::Dimension& dimension : sweep_.dimensions) tile_.shape.push_back(dimension.tile);
  tile_.origin.resize(tile_.rank());
  ir::Value rest = group_.builder().group_index() + first_group_;
  number_ = rest;
  std::int64_t tiles_in_item = 1;
  for (const int d : sweep_.group_order) {
    const int tile = tile_.shape[d];
    const std::int64_t tiles =
        divide_up(d == 0 ? plan::max_count : sweep_.dimensions[d].extent, tile);
    const ir::Value number = d == 0 ? rest : rest % static_cast<double>(tiles);
    tile_.origin[d] = Index(number, tiles - 1, zero) * tile;
    if (d == 0) break;
    rest = rest / static_cast<double>(tiles);
    tiles_in_item *= tiles;
  }
  number_ = number_ % static_cast<double>(tiles_in_item);
}

ir::Value SweepBuilder::exists(const plan::Port& port, const Point& point, bool imaginary) {
  ir::Builder& builder = group_.builder();
  ir::Value mask = point.present;
  if (tile_.shape[0] > 1) mask = mask & (point.at[0].value(builder) < count_);
  for (int d = 1; d < tile_.rank(); ++d) {
    const bool short_by_one = imaginary && d == port.odd_dimension;
    mask = mask & within(builder, point.at[d], port.limits[d] - (short_by_one ? 1 : 0));
  }
  return mask;
}

std::vector<Access> SweepBuilder::accesses(const plan::Port& port, const Points& points,
                                           bool writing) {
  const int lanes = sweep_.buffers[port.real_buffer].lanes;
  const ir::Type type = sweep_.wide ? ir::Type::u64 : ir::Type::u32;
  std::vector<Access> all;
  for (const Point& point : points) {
    Index element;
    for (int d = 0; d < tile_.rank(); ++d)
      element = element + point.at[d] * (port.strides[d] / lanes);
    const ir::Value allowed = writing ? point.owner : group_.truth(true);
    all.emplace_back(buffers_[port.real_buffer], element, allowed & exists(port, point, false),
                     type);
    if (lanes == 2 || port.imag_buffer < 0) continue;
    all.emplace_back(buffers_[port.imag_buffer], element + port.imag_offset,
                     allowed & exists(port, point, true), type);
  }
  return all;
}

Source SweepBuilder::loader() {
  return [this](const Points& points) {
    const plan::Port& port = sweep_.load;
    std::vector<ir::Value> parts;
    for (const Lanes& lanes : load_all(accesses(port, points, false))) {
      for (const ir::Value lane : lanes) parts.push_back(convert(lane, group_.real_type()));
      if (port.imag_buffer < 0) parts.push_back(group_.real(0));
    }
    if (sweep_.buffers[port.real_buffer].written) group_.expect_overwrite();
    Values values(points.size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = {parts[2 * i], parts[2 * i + 1]};
    return values;
  };
}

void SweepBuilder::store(const Held& held) {
  const plan::Port& port = sweep_.store;
  const ir::Buffer buffer = group_.builder().buffer(buffers_[port.real_buffer]);
  std::vector<Lanes> parts;
  for (Complex value : held.values) {
    if (sweep_.scaled) value = value * scale_;
    const ir::Value imag = convert(value.imag, buffer.value_type());
    parts.push_back({convert(value.real, buffer.value_type())});
    if (buffer.lanes == 2) {
      parts.back().push_back(imag);
    } else if (port.imag_buffer >= 0) {
      parts.push_back({imag});
    }
  }
  group_.prepare_overwrite();
  store_all(accesses(port, held.points, true), parts);
}

Held SweepBuilder::run_stages(Source source) {
  Flow flow(group_, tile_, std::move(source));
  apply(flow, sweep_.stages);
  ensure(flow.is_held(), "a sweep that brings its tile into registers");
  return flow.held();
}

GeneratedKernel build(const plan::Sweep& sweep, const DeviceProfile& /*profile*/) {
  SweepBuilder builder("sweep", sweep);
  builder.store(builder.run_stages(builder.loader()));
  return builder.group().finish();
}

}  // namespace ringlet::kernels
