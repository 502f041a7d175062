#include "kernels/sort_frame.hpp"

#include <array>

#include "kernels/sort.hpp"

namespace ringlet::kernels {
namespace {

using ir::BufferId;
using ir::Space;
using ir::Type;
using ir::Value;
using Payload = plan::SortRecords::Payload;

constexpr std::uint32_t all_ones = 0xffffffff;

struct Writer {
  const char* name;
  void (*write)(SortFrame&);
};

const Writer& writer_of(const plan::SortPass& pass) {
  static constexpr auto writers = std::to_array<Writer>({{"sort_compare", write_compare},
                                                         {"sort_on_chip", write_on_chip},
                                                         {"sort_clear", write_clear},
                                                         {"sort_list", write_list},
                                                         {"sort_count", write_count},
                                                         {"sort_scan", write_scan},
                                                         {"sort_scatter", write_scatter}});
  return writers.at(static_cast<std::size_t>(pass.step));
}

// `KeyOrder::ordered`, on the key's words.
SortWords ordered(const KeyOrder& order, SortWords key) {
  const int below = key.size() == 2 ? 32 : 0;
  const auto sign = static_cast<std::uint32_t>(order.sign_bit() >> below);
  Value& top = key.back();
  if (order.kind == KeyKind::signed_integer) top = top ^ sign;
  if (order.kind != KeyKind::floating) return key;

  // Of the lower word it matters only whether it is zero.
  const Value sticky = below == 0 ? top : top | min(key[0], top.like(1));
  const Value is_nan =
      (sticky & (sign - 1)) > static_cast<std::uint32_t>(order.infinity() >> below);
  const Value negative = sticky > sign;
  const Value top_ones = top.like(2 * sign - 1);
  if (below != 0) key[0] = select(is_nan, top_ones, select(negative, !key[0], key[0]));
  top = select(is_nan, top_ones, select(negative, top ^ top_ones, top | sign));
  return key;
}

}  // namespace

SortFrame::SortFrame(const plan::SortPass& pass)
    : pass(pass), builder(writer_of(pass).name, pass.tile.threads) {
  const auto number = [&](const char* name) { return builder.add_parameter(name, Type::u32); };
  numbers = {number("first_group"), number("rows"),         number("length"),
             number("segments"),    number("span"),         number("spans_per_row"),
             number("place"),       number("window_begin"), number("window_end")};
  thread = builder.thread_index();
  group = builder.group_index() + numbers.first_group;
  builder.set_cluster(pass.cluster);
}

BufferId SortFrame::share(const char* name, int length, int lanes) {
  return builder.add_buffer({name, Space::shared, Scalar::u32, lanes, length});
}

Value SortFrame::get(BufferId buffer, Value index, int offset) {
  return builder.load(buffer, index, offset)[0];
}

void SortFrame::put(BufferId buffer, Value index, int offset, Value value) {
  builder.store(buffer, index, offset, {&value, 1});
}

SortWords SortFrame::guarded(Value condition, int count, const std::function<SortWords()>& make) {
  if (condition.constant() == 1) return make();
  std::vector<ir::LocalId> locals(count);
  for (ir::LocalId& local : locals) local = builder.add_local(word(0));
  builder.when(condition, [&] {
    const SortWords made = make();
    for (int i = 0; i < count; ++i) builder.write(locals[i], made[i]);
  });
  SortWords words;
  for (const ir::LocalId local : locals) words.push_back(builder.read(local));
  return words;
}

void SortFrame::repeat(Value first, Value end, int step, const std::function<void(Value)>& body) {
  if (first.constant() == 0 && end.constant() == 1) return body(first);
  const ir::LocalId next = builder.add_local(first);
  builder.loop([&] {
    const Value current = builder.read(next);
    builder.break_if(current >= end);
    body(current);
    builder.write(next, current + step);
  });
}

void SortFrame::spread(int count, const std::function<void(Value, int)>& body) {
  for (int done = 0; done < count; done += builder.threads()) {
    builder.when(count - done < builder.threads() ? thread < count - done : always(),
                 [&] { body(thread, done); });
  }
}

void SortFrame::meet(bool order_buffers) {
  if (pass.cluster == 1) return builder.barrier(order_buffers);
  builder.effect(ir::Op::cluster_arrive);
  builder.effect(ir::Op::cluster_wait);
}

BufferId SortFrame::bind(const char* name, Space space, int bytes, ir::Use use) {
  const Scalar scalar = bytes == 1 ? Scalar::u8 : bytes == 2 ? Scalar::u16 : Scalar::u32;
  return builder.add_buffer({name, space, scalar, std::max(bytes / 4, 1), 0, use});
}

void SortFrame::bind_records() {
  const plan::SortRecords& records = pass.records;
  const Space input = records.in_place ? Space::writable : Space::read_only;
  sorted_keys_ = keys_ = bind("keys", input, records.order.bytes);
  if (records.writes_keys && !records.in_place) {
    sorted_keys_ = bind("sorted_keys", Space::writable, records.order.bytes);
  }
  if (records.payload == Payload::none) return;
  if (records.reads_payload()) {
    sorted_payload_ = payload_ =
        bind("payload", input, records.payload == Payload::word ? 4 : records.unit_bytes);
    if (records.in_place) return;
  }
  sorted_payload_ = bind("sorted_payload", Space::writable, records.unit_bytes);
}

void SortFrame::bind_bounds() {
  if (pass.reads_bounds()) bounds_ = bind("bounds", Space::read_only, 4);
}

BufferId SortFrame::bind_counters(Space space, ir::Use use) {
  return bind("counters", space, 4, use);
}

Value SortFrame::row_length() {
  if (pass.extent != plan::SortExtent::counted) return numbers.length;
  return min(get(bounds_, word(0)), numbers.length);
}

SortRun SortFrame::segment_at(Value position) {
  const auto offset = [&](Value segment) { return get(bounds_, segment * pass.offset_words); };
  const ir::LocalId low = builder.add_local(word(0));
  const ir::LocalId left = builder.add_local(numbers.segments);
  builder.loop([&] {
    const Value count = builder.read(left);
    builder.break_if(count <= 1);
    const Value middle = builder.read(low) + count / 2;
    builder.write(low, select(offset(middle) <= position, middle, builder.read(low)));
    builder.write(left, count - count / 2);
  });
  const Value segment = builder.read(low);
  const Value begin = offset(segment);
  const Value end = min(offset(segment + 1), numbers.length);
  const Value inside = (begin <= position) & (position < end);
  return {select(inside, begin, word(0)), select(inside, end, word(0))};
}

Value SortFrame::address(Value index) const {
  return pass.records.wide ? convert(index, Type::u64) : index;
}

SortWords SortFrame::load_key(const SortPlace& place) {
  const Value index = address(place.index);
  return guarded(place.valid, pass.records.key_words(),
                 [&] { return builder.load(keys_, index, place.offset); });
}

Value SortFrame::load_payload(const SortPlace& place, Value row_begin) {
  if (pass.records.payload == Payload::position) return place.index - row_begin + place.offset;
  if (pass.records.payload == Payload::value) return place.position();
  const Value index = address(place.index);
  return guarded(place.valid, 1, [&] { return builder.load(payload_, index, place.offset); })[0];
}

SortWords SortFrame::load(const SortPlace& place, Value row_begin) {
  SortWords record = load_key(place);
  if (pass.records.payload != Payload::none) record.push_back(load_payload(place, row_begin));
  return record;
}

void SortFrame::store_words(BufferId array, SortWords words, const SortPlace& place) {
  words.resize(builder.buffer(array).lanes, word(0));
  const Value index = address(place.index);
  builder.when(place.valid, [&] { builder.store(array, index, place.offset, words); });
}

void SortFrame::store_keys(const std::vector<SortWords>& records,
                           const std::vector<SortPlace>& places) {
  for (std::size_t i = 0; i < records.size() && pass.records.writes_keys; ++i) {
    store_words(sorted_keys_, records[i], places[i]);
  }
}

void SortFrame::store_payloads(const std::vector<SortWords>& records,
                               const std::vector<SortPlace>& places) {
  if (pass.records.payload == Payload::value) return move_values(records, places);
  for (std::size_t i = 0; i < records.size() && pass.records.payload != Payload::none; ++i) {
    store_words(sorted_payload_, {records[i].back()}, places[i]);
  }
}

void SortFrame::store(const std::vector<SortWords>& records, const std::vector<SortPlace>& places) {
  store_keys(records, places);
  store_payloads(records, places);
}

// One unit of every value at a time, so that in place all are read before any is overwritten.
void SortFrame::move_values(const std::vector<SortWords>& records,
                            const std::vector<SortPlace>& places) {
  const int units = pass.records.units;
  const int lanes = builder.buffer(payload_).lanes;
  // Out of place, few at once will do, and wide units would not all fit in registers.
  const std::size_t batch = pass.records.in_place ? records.size() : 16 / lanes;
  for (std::size_t first = 0; first < records.size(); first += batch) {
    const std::size_t end = std::min(first + batch, records.size());
    repeat(word(0), word(units), 1, [&](Value unit) {
      const auto unit_of = [&](Value position) {
        return address(position) * units + address(unit);
      };
      std::vector<SortWords> held;
      for (std::size_t i = first; i < end; ++i) {
        held.push_back(guarded(places[i].valid, lanes,
                               [&] { return builder.load(payload_, unit_of(records[i].back())); }));
      }
      if (pass.records.in_place) meet(true);
      for (std::size_t i = first; i < end; ++i) {
        builder.when(places[i].valid, [&] {
          builder.store(sorted_payload_, unit_of(places[i].position()), 0, held[i - first]);
        });
      }
    });
  }
}

SortWords SortFrame::rank_of(const SortWords& record) {
  const KeyOrder& order = pass.records.order;
  SortWords rank = ordered(order, {record.begin(), record.begin() + pass.records.key_words()});
  const int width = order.end_bit - order.begin_bit;
  std::uint64_t counted = order.all_bits() >> (order.bits() - width) << order.begin_bit;
  for (Value& part : rank) {
    if (order.descending) part = !part;
    if (static_cast<std::uint32_t>(counted) != all_ones) {
      part = part & static_cast<std::uint32_t>(counted);
    }
    counted >>= 32;
  }
  return rank;
}

Value SortFrame::digit_of(const SortWords& record, Value place) {
  const KeyOrder& order = pass.records.order;
  const SortWords rank = rank_of(record);
  // A place beyond the last sorts by the top bit again, which changes nothing.
  const Value shift = min(place * pass.tile.digit_bits + order.begin_bit, word(order.end_bit - 1));
  const int mask = pass.tile.digits() - 1;
  if (rank.size() == 1) return shift_right(rank[0], shift) & mask;
  const Value low = shift < 32;
  const Value bits = shift_right(select(low, rank[0], rank[1]), shift & 31);
  if (order.begin_bit % pass.tile.digit_bits == 32 % pass.tile.digit_bits) {
    return bits & mask;  // No digit straddles the words.
  }
  return (bits | shift_left(select(low, rank[1], word(0)) << 1, 31 - (shift & 31))) & mask;
}

GeneratedKernel build(const plan::SortPass& pass, const DeviceProfile& /*profile*/) {
  SortFrame frame(pass);
  writer_of(pass).write(frame);
  return {frame.builder.finish(pass.tile.resident_groups)};
}

}  // namespace ringlet::kernels
