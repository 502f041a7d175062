// The kernels that sort whole runs.
#include "kernels/sort_ranking.hpp"

namespace ringlet::kernels {
namespace {

using ir::BufferId;
using ir::Value;
using plan::SortExtent;

// Whether a key with rank `other` goes before one with `own`, which it does on a tie if `earlier`.
Value precedes(const SortWords& other, const SortWords& own, Value earlier) {
  Value result = earlier;
  for (std::size_t i = 0; i < own.size(); ++i) {
    result = (other[i] < own[i]) | (result & equal(other[i], own[i]));
  }
  return result;
}

// The tiny run that holds `position` and starts in the workgroup's span, or else an empty one.
SortRun tiny_run_at(SortFrame& frame, Value span_begin, Value position) {
  const plan::SortNumbers<Value>& numbers = frame.numbers;
  SortRun run;
  Value wanted;
  if (frame.pass.extent == SortExtent::segments) {
    run = frame.segment_at(position);
    wanted = run.end - run.begin <= plan::tiny_run;
  } else {
    run.begin = position - (position - span_begin) % numbers.length;
    run.end = run.begin + numbers.length;
    wanted = position < numbers.rows * numbers.length;
  }
  wanted = wanted & (run.begin - span_begin < numbers.span);
  return {run.begin, select(wanted, run.end, run.begin)};
}

// Where each of this thread's digits starts, with the tiles of a cluster taken in order.
SortWords cluster_starts(SortFrame& frame, SortRanking& ranking, BufferId published,
                         const SortWords& counts) {
  ranking.each_digit([&](Value digit, int own) { frame.put(published, digit, 0, counts[own]); });
  frame.meet();
  const Value rank = frame.group % frame.pass.cluster;
  std::vector<ir::LocalId> earlier(counts.size());
  for (ir::LocalId& local : earlier) local = frame.builder.add_local(frame.word(0));
  SortWords starts = ranking.before(ranking.per_digit([&](Value digit, int own) {
    Value total = frame.word(0);
    Value lower = total;
    for (int peer = 0; peer < frame.pass.cluster; ++peer) {
      lower = select(equal(rank, frame.word(peer)), total, lower);
      total = total + frame.builder.load(published, digit, 0, frame.word(peer))[0];
    }
    frame.builder.write(earlier[own], lower);
    return total;
  }));
  for (std::size_t own = 0; own < starts.size(); ++own) {
    starts[own] = starts[own] + frame.builder.read(earlier[own]);
  }
  return starts;
}

void sort_run(SortFrame& frame, const SortRun& run, Value row_begin) {
  const plan::SortPass& pass = frame.pass;
  SortRanking ranking(frame);
  const BufferId published = frame.share("published", pass.cluster > 1 ? pass.tile.digits() : 0);
  const Value skipped = frame.group % pass.cluster * pass.tile.keys();
  const std::vector<SortPlace> places = ranking.places(
      run.begin + skipped,
      pass.full ? std::nullopt : std::optional(excess(run.end - run.begin, skipped)));
  SortShelf shelf(frame, pass.records.words());
  const std::vector<SortPlace> own = ranking.places(frame.word(0), {});
  const auto take = [&] {
    std::vector<SortWords> records;
    records.reserve(own.size());
    for (const SortPlace& place : own) records.push_back(shelf.read(place.index, place.offset));
    return records;
  };
  std::vector<SortWords> loaded;
  loaded.reserve(places.size());
  for (const SortPlace& place : places) loaded.push_back(frame.load(place, row_begin));
  for (std::size_t i = 0; i < own.size(); ++i) shelf.write(loaded[i], own[i].index, own[i].offset);
  frame.repeat(frame.word(0), frame.word(pass.places), 1, [&](Value place) {
    const std::vector<SortWords> records = take();
    const SortWords digits = ranking.digits_of(records, places, place);
    const SortWords counts = ranking.count(digits);
    ranking.set_starts(pass.cluster > 1 ? cluster_starts(frame, ranking, published, counts)
                                        : ranking.before(counts));
    ranking.rank(digits, [&](int item, Value rank) {
      if (pass.cluster == 1) return shelf.write(records[item], rank);
      shelf.write(records[item], rank % pass.tile.keys(), 0, rank / pass.tile.keys());
    });
    frame.meet();
  });
  frame.store(take(), places);
}

}  // namespace

void write_compare(SortFrame& frame) {
  frame.bind_records();
  frame.bind_bounds();
  ir::Builder& builder = frame.builder;
  const plan::SortTile& tile = frame.pass.tile;
  const BufferId ranks = frame.share("ranks", tile.keys(), frame.pass.records.key_words());
  const Value span_begin = frame.group * frame.numbers.span;
  const bool in_rows = frame.pass.extent == SortExtent::rows;
  std::vector<SortRun> runs;
  std::vector<SortPlace> places;
  std::vector<SortWords> records;
  for (int offset = 0; offset < tile.keys(); offset += tile.threads) {
    const Value first = span_begin + frame.thread;
    const SortRun& run = runs.emplace_back(tiny_run_at(frame, span_begin, first + offset));
    places.push_back({first, offset, run.begin < run.end});
    records.push_back(frame.load(places.back(), in_rows ? run.begin : frame.word(0)));
  }
  for (int item = 0; item < tile.items; ++item) {
    builder.store(ranks, frame.thread, places[item].offset, frame.rank_of(records[item]));
  }
  builder.barrier(frame.pass.records.in_place);
  for (int item = 0; item < tile.items; ++item) {
    const SortWords own = frame.rank_of(records[item]);
    const Value own_index = frame.thread + places[item].offset;
    const ir::LocalId target = builder.add_local(runs[item].begin);
    frame.repeat(runs[item].begin - span_begin, runs[item].end - span_begin, 1, [&](Value other) {
      const Value goes_first = precedes(builder.load(ranks, other), own, other < own_index);
      builder.write(target,
                    builder.read(target) + select(goes_first, own[0].like(1), own[0].like(0)));
    });
    places[item] = {builder.read(target), 0, places[item].valid};
  }
  frame.store(records, places);
}

void write_on_chip(SortFrame& frame) {
  frame.bind_records();
  frame.bind_bounds();
  if (frame.pass.extent != SortExtent::segments) {
    const Value begin = frame.group / frame.pass.cluster * frame.numbers.length;
    return sort_run(frame, {begin, begin + frame.row_length()}, begin);
  }
  // A segment longer than a span holds a multiple of it, and the first one names its workgroup.
  const Value span = frame.numbers.span;
  const Value position = frame.group * span;
  const SortRun run = frame.segment_at(position);
  const Value length = run.end - run.begin;
  frame.builder.when(
      (length > span) & (length <= frame.pass.tile.keys()) & (position - run.begin < span),
      [&] { sort_run(frame, run, frame.word(0)); });
}

}  // namespace ringlet::kernels
