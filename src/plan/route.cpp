#include "plan/route.hpp"

#include <algorithm>
#include <numeric>

#include "core/numbers.hpp"

namespace ringlet::plan {
namespace {

using Side = Reach DraftDimension::*;

// The range of one part of a side's values, relative to the start of its argument.
Binding range_of(const Draft& draft, const Place& place, Side side, bool imaginary) {
  std::int64_t low = place.offset + (imaginary ? place.imag_offset : 0);
  std::int64_t high = low;
  for (const DraftDimension& dimension : draft.dimensions) {
    const Reach& reach = dimension.*side;
    const std::int64_t last = reach.limit - (imaginary && reach.odd ? 2 : 1);
    (reach.stride < 0 ? low : high) += reach.stride * last;
  }
  const int bytes = bytes_of(place.scalar);
  return {imaginary ? place.imag_argument : place.argument, low * bytes, (high + 1) * bytes,
          place.offset * bytes};
}

bool lies_in_pairs(const Draft& draft, const Place& place, Side side) {
  const auto even = [&](const DraftDimension& dimension) {
    return (dimension.*side).stride % 2 == 0 && !(dimension.*side).odd;
  };
  return place.imag_argument == place.argument && place.imag_offset == 1 && place.offset % 2 == 0 &&
         std::all_of(draft.dimensions.begin(), draft.dimensions.end(), even);
}

// Reuses the binding that starts at the same place, so that no buffer is bound twice.
int bind(Binder& binder, const Binding& range, BoundBuffer buffer) {
  std::vector<Binding>& bindings = binder.launch.bindings;
  const auto same = std::find_if(bindings.begin(), bindings.end(), [&](const Binding& other) {
    return other.argument == range.argument && other.origin == range.origin;
  });
  const auto index = static_cast<int>(same - bindings.begin());
  if (same == bindings.end()) {
    bindings.push_back(range);
    binder.sweep.buffers.push_back(buffer);
    return index;
  }
  same->begin = std::min(same->begin, range.begin);
  same->end = std::max(same->end, range.end);
  BoundBuffer& shared = binder.sweep.buffers[index];
  shared.lanes = std::min(shared.lanes, buffer.lanes);
  shared.written = shared.written || buffer.written;
  return index;
}

Port port_of(Binder& binder, const Draft& draft, bool storing, bool aligned) {
  const Place& place = storing ? draft.destination : draft.source;
  const Side side = storing ? &DraftDimension::store : &DraftDimension::load;
  const bool vectors =
      (aligned || place.argument == scratch_argument) && lies_in_pairs(draft, place, side);
  const BoundBuffer buffer{place.scalar, vectors ? 2 : 1, storing};

  Port port{.imag_offset = place.imag_offset};
  bool has_imaginary = place.is_complex();
  for (const DraftDimension& dimension : draft.dimensions) {
    const Reach& reach = dimension.*side;
    if (reach.odd) port.odd_dimension = static_cast<int>(port.strides.size());
    if (reach.odd && reach.limit == 1) has_imaginary = false;
    port.strides.push_back(reach.stride);
    port.limits.push_back(reach.limit);
  }
  port.limits.front() = 0;
  if (place.argument == Place::computed) return port;
  port.real_buffer = bind(binder, range_of(draft, place, side, false), buffer);
  if (has_imaginary) port.imag_buffer = bind(binder, range_of(draft, place, side, true), buffer);
  return port;
}

// Neighbouring workgroups take neighbouring tiles, which may share sectors and pages.
Order group_order(const Draft& draft) {
  Order order(draft.dimensions.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  const auto step = [&](int d) {
    return std::min(draft.dimensions[d].load.step, draft.dimensions[d].store.step);
  };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return step(a) < step(b); });
  order.push_back(0);
  return order;
}

}  // namespace

void Route::append(const Route& more) {
  steps.insert(steps.end(), more.steps.begin(), more.steps.end());
  cycles += more.cycles;
  scratch_bytes = std::max(scratch_bytes, more.scratch_bytes);
}

std::optional<Route> route_of(std::vector<Draft> drafts, const DeviceProfile& profile) {
  Route route;
  for (Draft& draft : drafts) {
    std::vector<Tiling> tilings = best_tilings(draft, profile);
    if (tilings.empty()) return std::nullopt;
    route.cycles += tilings.front().cycles;
    if (draft.destination.argument == scratch_argument) {
      const Binding range = range_of(draft, draft.destination, &DraftDimension::store,
                                     draft.destination.is_complex());
      route.scratch_bytes = std::max(route.scratch_bytes, range.end);
    }
    route.steps.push_back({std::move(draft), std::move(tilings.front())});
  }
  return route;
}

Binder::Binder(const TiledDraft& step, const DeviceProfile& profile, bool aligned) {
  const Draft& draft = step.draft;
  sweep.precision = draft.precision;
  sweep.scaled = draft.scale.has_value();
  sweep.resources = step.tiling.resources;
  sweep.stages = step.tiling.stages;
  sweep.group_order = group_order(draft);
  for (std::size_t d = 0; d < draft.dimensions.size(); ++d) {
    const std::int64_t extent = draft.dimensions[d].extent;
    sweep.dimensions.push_back({d == 0 ? 0 : extent, step.tiling.shape[d]});
    groups *= divide_up(extent, step.tiling.shape[d]);
  }
  sweep.load = port_of(*this, draft, false, aligned);
  sweep.store = port_of(*this, draft, true, aligned);
  for (std::size_t i = 0; i < sweep.buffers.size(); ++i) {
    const Binding& range = launch.bindings[i];
    const std::int64_t scalars = (range.end - range.begin) / bytes_of(sweep.buffers[i].scalar);
    sweep.wide = sweep.wide || (profile.int64 && scalars > std::int64_t{1} << 30);
  }
  launch.parameters = {0, static_cast<double>(draft.dimensions.front().extent),
                       draft.scale.value_or(1)};
  launch.traffic_bytes = draft.loaded_bytes() + draft.stored_bytes();
}

std::size_t add_pass(Schedule& schedule, const std::shared_ptr<const Pass>& pass) {
  const std::string name = describe(*pass);
  for (std::size_t i = 0; i < schedule.passes.size(); ++i) {
    if (describe(*schedule.passes[i]) == name) return i;
  }
  schedule.passes.push_back(pass);
  return schedule.passes.size() - 1;
}

void add_launches(Schedule& schedule, Pass pass, Launch launch, std::int64_t groups,
                  const DeviceProfile& profile) {
  launch.pass = add_pass(schedule, std::make_shared<const Pass>(std::move(pass)));
  std::int64_t traffic_left = launch.traffic_bytes;
  for (std::int64_t first = 0; first < groups; first += profile.max_groups) {
    launch.groups = static_cast<std::uint32_t>(std::min(profile.max_groups, groups - first));
    launch.parameters.front() = static_cast<double>(first);
    launch.traffic_bytes = first + launch.groups == groups
                               ? traffic_left
                               : traffic_left / (groups - first) * launch.groups;
    traffic_left -= launch.traffic_bytes;
    schedule.launches.push_back(launch);
  }
}

}  // namespace ringlet::plan
