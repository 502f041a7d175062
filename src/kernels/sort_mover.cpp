#include "kernels/sort_mover.hpp"

#include <array>

namespace ringlet::kernels {
namespace {

using ir::Value;

// All teams share a run of this many keys, so that none is left to store most of a tile.
constexpr int long_run = 512;

}  // namespace

SortMover::SortMover(SortFrame& frame, SortRanking& ranking)
    : frame_(frame),
      builder_(frame.builder),
      pass_(frame.pass),
      ranking_(ranking),
      shelf_(frame, pass_.records.key_words()),
      runs_(frame.share("runs", pass_.tile.digits(), pass_.lines > 0 ? 2 : 1)),
      long_runs_(frame.share("long_runs", pass_.lines > 0 ? 1 + pass_.tile.keys() / long_run : 0)),
      place_(frame.share("place", 1)) {
  builder_.when(frame.thread < 1,
                [&] { frame.put(place_, frame.word(0), 0, frame.numbers.place); });
}

void SortMover::move(Value run_begin, Value begin, std::optional<Value> keys,
                     const Publish& publish, const Target& target) {
  const bool has_payload = pass_.records.payload != plan::SortRecords::Payload::none;
  const std::vector<SortPlace> sources = ranking_.places(begin, keys);
  std::vector<SortWords> held;
  held.reserve(sources.size());
  for (const SortPlace& source : sources) held.push_back(frame_.load_key(source));
  const SortWords counts = ranking_.count(ranking_.digits_of(held, sources, frame_.numbers.place));
  if (publish) publish(counts);
  if (pass_.lines > 0) {
    builder_.when(frame_.thread < 1,
                  [&] { frame_.put(long_runs_, frame_.word(0), 0, frame_.word(0)); });
  }
  const SortWords starts = ranking_.before(counts);
  ranking_.set_starts(starts);

  // With a place that it cannot know, the compiler works the digits out again. Holding them all
  // would treble the registers.
  const Value place = frame_.get(place_, frame_.word(0));
  SortWords ranks;
  ranking_.rank(ranking_.digits_of(held, sources, place), [&](int item, Value rank) {
    shelf_.write(held[item], rank);
    ranks.push_back(rank);
  });
  const Value row_begin = pass_.extent == plan::SortExtent::segments ? frame_.word(0) : run_begin;
  // These arrive while the targets are found.
  for (std::size_t item = 0; item < held.size() && has_payload; ++item) {
    held[item].assign(held[item].size(), frame_.load_payload(sources[item], row_begin));
  }
  ranking_.each_digit([&](Value digit, int own) {
    const Value end = starts[own] + counts[own];
    note_run(digit, target(digit, own, counts[own]), starts[own], keys ? min(end, *keys) : end);
  });
  builder_.barrier();

  const std::vector<SortPlace> targets =
      pass_.lines > 0 ? std::vector<SortPlace>{} : targets_of_items(keys);
  const auto store = [&](Store part) {
    pass_.lines > 0 ? store_lines(part) : store_items(part, targets);
  };
  if (pass_.records.writes_keys) store(&SortFrame::store_keys);
  if (!has_payload) return;
  builder_.barrier();
  for (std::size_t item = 0; item < held.size(); ++item) shelf_.write(held[item], ranks[item]);
  builder_.barrier();
  store(&SortFrame::store_payloads);
}

// The run lies on the shelf from `start` up to `end`.
void SortMover::note_run(Value digit, Value target, Value start, Value end) {
  if (pass_.lines == 0) return frame_.put(runs_, digit, 0, target - start);
  builder_.store(runs_, digit, 0, std::array{target, start | ((end - start) << 16)});
  builder_.when(end - start >= long_run, [&] {
    const Value number =
        builder_.atomic(ir::Op::atomic_add, long_runs_, frame_.word(0), 0, frame_.word(1));
    frame_.put(long_runs_, number, 1, digit);
  });
}

SortPlace SortMover::target_at(Value position, int offset, Value valid) {
  // Bad offsets can make the counts wrong, so the window guards segments too.
  if (pass_.extent == plan::SortExtent::segments || pass_.windowed) {
    valid = valid & (position + offset >= frame_.numbers.window_begin) &
            (position + offset < frame_.numbers.window_end);
  }
  return {position, offset, valid};
}

std::vector<SortPlace> SortMover::targets_of_items(std::optional<Value> keys) {
  std::vector<SortPlace> targets;
  for (int offset = 0; offset < pass_.tile.keys(); offset += pass_.tile.threads) {
    const Value digit = frame_.digit_of(shelf_.read(frame_.thread, offset), frame_.numbers.place);
    targets.push_back(target_at(frame_.get(runs_, digit) + frame_.thread + offset, 0,
                                keys ? frame_.thread + offset < *keys : frame_.always()));
  }
  return targets;
}

void SortMover::store_items(Store store, const std::vector<SortPlace>& targets) {
  std::vector<SortWords> records;
  for (int offset = 0; offset < pass_.tile.keys(); offset += pass_.tile.threads) {
    records.push_back(shelf_.read(frame_.thread, offset));
  }
  (frame_.*store)(records, targets);
}

// A pass is bound by the number of stores that reach the cache, and one that ends within a line
// makes two of it. So each team takes whole runs, and stores them along the lines.
void SortMover::store_lines(Store store) {
  const plan::SortTile& tile = pass_.tile;
  const Value team = frame_.thread / tile.team;
  frame_.repeat(team, frame_.word(tile.digits()), tile.teams(), [&](Value digit) {
    const SortWords run = builder_.load(runs_, digit);
    builder_.when(run[1] < long_run << 16, [&] { store_run(store, run, frame_.word(0), 1); });
  });
  frame_.repeat(frame_.word(0), frame_.get(long_runs_, frame_.word(0)), 1, [&](Value number) {
    store_run(store, builder_.load(runs_, frame_.get(long_runs_, number, 1)), team, tile.teams());
  });
}

// As one of `teams` teams that take its lines in turn.
void SortMover::store_run(Store store, const SortWords& run, Value team, int teams) {
  const int line = pass_.tile.team;
  const int stretch = pass_.lines * line;
  const Value start = run[1] & 0xffff;
  const Value count = run[1] >> 16;
  // At first it may be below 0, and so wrap to beyond the count.
  const ir::LocalId next =
      builder_.add_local(team * stretch + frame_.thread % line - run[0] % line);
  builder_.loop([&] {
    const Value within = builder_.read(next);
    const Value source = start + within;
    std::vector<SortWords> records;
    std::vector<SortPlace> targets;
    for (int offset = 0; offset < stretch; offset += line) {
      targets.push_back(target_at(run[0] + within, offset, within + offset < count));
      records.push_back(frame_.guarded(targets.back().valid, pass_.records.key_words(),
                                       [&] { return shelf_.read(source, offset); }));
    }
    (frame_.*store)(records, targets);
    builder_.write(next, within + teams * stretch);
    builder_.break_if(within + teams * stretch >= count);
  });
}

}  // namespace ringlet::kernels
