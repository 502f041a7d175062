// What every sort kernel has: its launch arguments, its arrays, and the order of its keys.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/builder.hpp"
#include "plan/sort_pass.hpp"

namespace ringlet::kernels {

// Values of type u32. A record is its key's words, from the lowest, and then its payload's word.
using SortWords = std::vector<ir::Value>;

// The keys from `begin` up to `end`.
struct SortRun {
  ir::Value begin;
  ir::Value end;
};

// An element of an array, which may be there or not. Accesses that share `index` share an address.
struct SortPlace {
  ir::Value index;
  int offset = 0;
  ir::Value valid;

  [[nodiscard]] ir::Value position() const { return index + offset; }
};

class SortFrame {
 public:
  explicit SortFrame(const plan::SortPass& pass);

  ir::Value word(std::int64_t number) { return builder.integer(ir::Type::u32, number); }
  ir::Value always() { return builder.integer(ir::Type::boolean, 1); }
  ir::BufferId share(const char* name, int length, int lanes = 1);
  ir::Value get(ir::BufferId buffer, ir::Value index, int offset = 0);
  void put(ir::BufferId buffer, ir::Value index, int offset, ir::Value value);
  // The `count` words that `make` gives if `condition` holds, and otherwise zeros.
  SortWords guarded(ir::Value condition, int count, const std::function<SortWords()>& make);
  // Runs `body` for `first`, `first + step` and so on, below `end`.
  void repeat(ir::Value first, ir::Value end, int step, const std::function<void(ir::Value)>& body);
  // Runs `body` for each number below `count`, shared out among the threads.
  void spread(int count, const std::function<void(ir::Value, int)>& body);
  // A barrier for the whole cluster, if there is one.
  void meet(bool order_buffers = false);

  // A kernel calls those that it needs, in this order.
  void bind_records();
  void bind_bounds();
  ir::BufferId bind_counters(ir::Space space, ir::Use use = ir::Use::plain);

  // The keys to sort in each row.
  ir::Value row_length();
  // The segment that holds `position`, or else an empty run. It lies within the row, whatever the
  // offsets are.
  SortRun segment_at(ir::Value position);

  SortWords load_key(const SortPlace& place);
  ir::Value load_payload(const SortPlace& place, ir::Value row_begin);
  SortWords load(const SortPlace& place, ir::Value row_begin);
  // Each takes its own end of the records. In place, all threads of the cluster call it together.
  void store_keys(const std::vector<SortWords>& records, const std::vector<SortPlace>& places);
  void store_payloads(const std::vector<SortWords>& records, const std::vector<SortPlace>& places);
  void store(const std::vector<SortWords>& records, const std::vector<SortPlace>& places);

  // `KeyOrder::rank` of a record's key, but with its bits left where they are.
  SortWords rank_of(const SortWords& record);
  ir::Value digit_of(const SortWords& record, ir::Value place);

  const plan::SortPass& pass;
  ir::Builder builder;
  plan::SortNumbers<ir::Value> numbers;
  ir::Value thread;
  ir::Value group;

 private:
  ir::BufferId bind(const char* name, ir::Space space, int bytes, ir::Use use = ir::Use::plain);
  [[nodiscard]] ir::Value address(ir::Value index) const;
  void store_words(ir::BufferId array, SortWords words, const SortPlace& place);
  void move_values(const std::vector<SortWords>& records, const std::vector<SortPlace>& places);

  ir::BufferId keys_;
  ir::BufferId sorted_keys_;
  ir::BufferId payload_;
  ir::BufferId sorted_payload_;
  ir::BufferId bounds_;
};

inline ir::Value shift_left(ir::Value bits, ir::Value count) {
  return bits.builder().compute(ir::Op::shift_left, {bits, count});
}
inline ir::Value shift_right(ir::Value bits, ir::Value count) {
  return bits.builder().compute(ir::Op::shift_right, {bits, count});
}
// a − b, or 0 if that would be negative.
inline ir::Value excess(ir::Value a, ir::Value b) { return max(a, b) - b; }

// Each writes the kernel of its `plan::SortPass::Step`.
void write_compare(SortFrame& frame);
void write_on_chip(SortFrame& frame);
void write_clear(SortFrame& frame);
void write_list(SortFrame& frame);
void write_count(SortFrame& frame);
void write_scan(SortFrame& frame);
void write_scatter(SortFrame& frame);

}  // namespace ringlet::kernels
