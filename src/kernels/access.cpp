#include "kernels/access.hpp"

#include <algorithm>

namespace ringlet::kernels {
namespace {

std::vector<std::vector<std::size_t>> group_by_mask(const std::vector<Access>& accesses) {
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& members) {
      return accesses[members.front()].mask.id() == accesses[i].mask.id();
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(i);
  }
  return groups;
}

Lanes load(const Access& access) {
  return access.mask.builder().load(access.buffer, access.base, access.offset, access.peer);
}

Lanes zeros(const Access& access) {
  ir::Builder& builder = access.mask.builder();
  const ir::Buffer& buffer = builder.buffer(access.buffer);
  Lanes lanes(buffer.lanes, builder.constant(buffer.value_type(), 0));
  return lanes;
}

void load_in_branch(const std::vector<Access>& accesses, const std::vector<std::size_t>& group,
                    std::vector<Lanes>& values) {
  const ir::Value mask = accesses[group.front()].mask;
  ir::Builder& builder = mask.builder();
  std::vector<ir::LocalId> locals;
  for (const std::size_t i : group) {
    for (const ir::Value zero : zeros(accesses[i])) locals.push_back(builder.add_local(zero));
  }
  builder.when(mask, [&] {
    for (const std::size_t i : group) values[i] = load(accesses[i]);
    auto local = locals.begin();
    for (const std::size_t i : group) {
      for (const ir::Value lane : values[i]) builder.write(*local++, lane);
    }
  });
  auto local = locals.begin();
  for (const std::size_t i : group) {
    for (ir::Value& lane : values[i]) lane = builder.read(*local++);
  }
}

}  // namespace

Access::Access(ir::BufferId buffer, const Index& element, ir::Value mask, ir::Type type)
    : buffer(buffer), mask(mask) {
  const Index compact = element.compacted();
  offset = compact.constant_part();
  base = (compact - offset).value(mask.builder(), type);
}

std::vector<Lanes> load_all(const std::vector<Access>& accesses) {
  std::vector<Lanes> values(accesses.size());
  for (const std::vector<std::size_t>& group : group_by_mask(accesses)) {
    const std::optional<double> known = accesses[group.front()].mask.constant();
    if (!known) {
      load_in_branch(accesses, group, values);
      continue;
    }
    for (const std::size_t i : group)
      values[i] = *known != 0 ? load(accesses[i]) : zeros(accesses[i]);
  }
  return values;
}

void store_all(const std::vector<Access>& accesses, const std::vector<Lanes>& values) {
  for (const std::vector<std::size_t>& group : group_by_mask(accesses)) {
    const ir::Value mask = accesses[group.front()].mask;
    mask.builder().when(mask, [&] {
      for (const std::size_t i : group) {
        mask.builder().store(accesses[i].buffer, accesses[i].base, accesses[i].offset, values[i],
                             accesses[i].peer);
      }
    });
  }
}

}  // namespace ringlet::kernels
