#include "kernels/workgroup.hpp"

#include <algorithm>
#include <utility>

#include "kernels/shared_layout.hpp"

namespace ringlet::kernels {
namespace {

bool reaches_peers(const std::vector<Access>& accesses) {
  return std::any_of(accesses.begin(), accesses.end(),
                     [](const Access& access) { return access.peer.has_value(); });
}

}  // namespace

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

ir::BufferId Workgroup::exchange_buffer() {
  if (!exchange_buffer_) {
    exchange_buffer_ = builder_.add_buffer(
        {"exchange", ir::Space::shared, tables_.precision(), resources_.slices > 1 ? 1 : 2});
  }
  return *exchange_buffer_;
}

void Workgroup::claim_exchange() {
  if (std::exchange(peers_reading_, false)) builder_.effect(ir::Op::cluster_wait);
  if (exchange_in_use_) barrier();
}

Values Workgroup::exchange(const Tile& tile, const Held& held, const Points& wanted) {
  const ir::BufferId buffer = exchange_buffer();
  const SharedLayout layout(tile, held.points, wanted, builder_.buffer(buffer).element_bytes(),
                            resources_.exchange_length, std::max(1, resources_.slices / 2));
  builder_.reserve(buffer, layout.length());

  Values values(wanted.size());
  const auto pass = [&](int part, std::initializer_list<ir::Value Complex::*> members) {
    std::vector<Access> writes;
    std::vector<Lanes> sent(held.values.size());
    for (std::size_t i = 0; i < sent.size(); ++i) {
      const Point& point = held.points[i];
      writes.emplace_back(buffer, layout.address(point, part),
                          point.present & point.owner & layout.holds(point, part));
      for (const auto member : members) sent[i].push_back(held.values[i].*member);
    }
    std::vector<Access> reads;
    for (const Point& point : wanted) {
      reads.emplace_back(buffer, layout.address(point, part),
                         point.present & layout.holds(point, part));
    }
    claim_exchange();
    store_all(writes, sent);
    barrier();
    exchange_in_use_ = true;
    const std::vector<Lanes> received = load_all(reads);
    for (std::size_t i = 0; i < values.size(); ++i) {
      auto lane = received[i].begin();
      for (const auto member : members) {
        values[i].*member = part == 0 ? *lane++ : select(reads[i].mask, *lane++, values[i].*member);
      }
    }
  };
  if (resources_.slices == 1) {
    pass(0, {&Complex::real, &Complex::imag});
    return values;
  }
  for (const auto member : {&Complex::real, &Complex::imag}) {
    for (int part = 0; part < layout.parts(); ++part) pass(part, {member});
  }
  return values;
}

std::vector<Access> Workgroup::spread_accesses(const plan::Spread& spread, const Index& rank,
                                               const std::vector<Index>& elements,
                                               const Points& points, bool writing) {
  builder_.reserve(exchange_buffer(), spread.length);
  std::vector<Access> accesses;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Index within_period = elements[i] % spread.period;
    const Index owner = within_period / spread.width;
    const Index place = elements[i] / spread.period * spread.width + within_period % spread.width;
    Access& access =
        accesses.emplace_back(exchange_buffer(), place,
                              writing ? points[i].present & points[i].owner : points[i].present);
    if (owner != rank) access.peer = owner.value(builder_, ir::Type::u32);
  }
  return accesses;
}

void Workgroup::store_spread(const plan::Spread& spread, const Index& rank,
                             const std::vector<Index>& elements, const Held& held) {
  const std::vector<Access> writes = spread_accesses(spread, rank, elements, held.points, true);
  if (reaches_peers(writes) && !peers_reading_) arrive();
  claim_exchange();
  std::vector<Lanes> values;
  for (const Complex& value : held.values) values.push_back({value.real, value.imag});
  store_all(writes, values);
  arrive();
  claim_exchange();
}

Values Workgroup::load_spread(const plan::Spread& spread, const Index& rank,
                              const std::vector<Index>& elements, const Points& points) {
  const std::vector<Access> reads = spread_accesses(spread, rank, elements, points, false);
  Values values = as_values(load_all(reads), true);
  exchange_in_use_ = true;
  if (reaches_peers(reads)) arrive();
  return values;
}

void Workgroup::arrive() {
  builder_.effect(ir::Op::cluster_arrive);
  peers_reading_ = true;
  start_afresh();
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
  // A workgroup's shared memory ends with it.
  if (peers_reading_) claim_exchange();
  return {builder_.finish(resources_.resident_groups), tables_.bytes()};
}

}  // namespace ringlet::kernels
