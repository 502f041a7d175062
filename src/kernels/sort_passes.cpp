// The kernels that sort long runs, a digit at a time. plan/sort_pass.hpp describes the two ways.
#include "kernels/sort_mover.hpp"

namespace ringlet::kernels {
namespace {

using ir::BufferId;
using ir::LocalId;
using ir::Op;
using ir::Space;
using ir::Value;
using plan::SortExtent;

constexpr std::uint32_t complete_flag = 1U << plan::sort_count_bits;

// A part of a run. Empty ones may stand among a run's spans.
struct Span {
  SortRun keys;
  Value run_begin;
  SortRun spans;  // The numbers of all of its run's.
};

Value all_spans(const SortFrame& frame) { return frame.numbers.rows * frame.numbers.spans_per_row; }

Span span_of_row(SortFrame& frame, Value number) {
  const plan::SortNumbers<Value>& numbers = frame.numbers;
  const Value row = number / numbers.spans_per_row;
  const Value first = row * numbers.spans_per_row;
  const Value skipped = (number - first) * numbers.span;
  const Value begin = row * numbers.length + skipped;
  return {{begin, begin + min(excess(frame.row_length(), skipped), numbers.span)},
          row * numbers.length,
          {first, first + numbers.spans_per_row}};
}

// The row is cut into windows as long as a span. Each meets at most two longer segments, and has a
// span for each: for the one that holds its first key, and for one that starts later.
Span span_of_segment(SortFrame& frame, Value number) {
  const Value size = frame.numbers.span;
  const Value window = number / 2 * size;
  const Value second = number % 2 > 0;
  const SortRun run = frame.segment_at(select(second, window + size - 1, window));
  const Value wanted = (run.end - run.begin > size) & ((run.begin > window) | !second);
  const auto if_wanted = [&](Value value) { return select(wanted, value, frame.word(0)); };
  return {{if_wanted(max(run.begin, window)), if_wanted(min(run.end, window + size))},
          run.begin,
          {if_wanted(run.begin / size * 2 + min(run.begin % size, frame.word(1))),
           if_wanted((run.end - 1) / size * 2 + 1)}};
}

Span listed_span(SortFrame& frame, BufferId counters) {
  const auto field = [&](int number) {
    return frame.get(counters, frame.group * plan::sort_span_words, number);
  };
  return {{field(0), field(1)}, field(2), {field(3), field(4)}};
}

// Listed: where a digit's counts start among the counters.
Value counts_of(const SortFrame& frame, Value digit) {
  return all_spans(frame) * plan::sort_span_words + digit * (all_spans(frame) + 1);
}

// Chained: where a row's totals start. The spans' counts follow those of the last row.
Value totals_of(const SortFrame& frame, Value row) {
  return row * (frame.pass.places * frame.pass.tile.digits()) + plan::sort_tickets;
}

// Finds where each tile's digits belong.
class Scatter {
 public:
  explicit Scatter(SortFrame& frame)
      : frame_(frame),
        builder_(frame.builder),
        pass_(frame.pass),
        ranking_(frame),
        mover_(frame, ranking_) {}

  void write_listed() {
    counters_ = frame_.bind_counters(Space::read_only);
    const Span span = listed_span(frame_, counters_);
    builder_.when(span.keys.begin < span.keys.end, [&] {
      std::vector<LocalId> next;
      for (const Value target : listed_targets(span)) next.push_back(builder_.add_local(target));
      frame_.repeat(span.keys.begin, span.keys.end, pass_.tile.keys(), [&](Value begin) {
        mover_.move(span.run_begin, begin, span.keys.end - begin, {},
                    [&](Value, int own, Value count) {
                      const Value target = builder_.read(next[own]);
                      builder_.write(next[own], target + count);
                      return target;
                    });
      });
    });
  }

  void write_chained() {
    frame_.bind_bounds();
    counters_ = frame_.bind_counters(Space::writable, ir::Use::atomic);
    const Value number = draw_ticket();
    const Span span = span_of_row(frame_, number);
    const Value keys = span.keys.end - span.keys.begin;
    const Value is_first = equal(number, span.spans.begin);
    const auto move = [&](std::optional<Value> some_keys) {
      SortWords starts;
      const auto publish = [&](const SortWords& counts) {
        starts = row_starts(is_first, number / frame_.numbers.spans_per_row);
        ranking_.each_digit([&](Value digit, int own) {
          const Value flag = select(is_first, frame_.word(complete_flag), frame_.word(0));
          set_status(number, digit, (starts[own] + counts[own]) | flag);
        });
      };
      mover_.move(span.run_begin, span.keys.begin, some_keys, publish,
                  [&](Value digit, int own, Value count) {
                    return span.run_begin + starts[own] + frame_.guarded(!is_first, 1, [&] {
                      const Value earlier = look_back(span, number, digit);
                      set_status(number, digit, (earlier + count) | complete_flag);
                      return SortWords{earlier};
                    })[0];
                  });
    };
    builder_.when(
        keys >= pass_.tile.keys(), [&] { move({}); },
        [&] { builder_.when(keys > 0, [&] { move(keys); }); });
  }

 private:
  // The scan ran over the spans of all runs, so only differences within this run mean anything.
  SortWords listed_targets(const Span& span) {
    const auto since_run_began = [&](Value number) {
      return ranking_.per_digit([&](Value digit, int) {
        const Value counts = counts_of(frame_, digit);
        return frame_.get(counters_, counts + number) -
               frame_.get(counters_, counts + span.spans.begin);
      });
    };
    SortWords targets = ranking_.before(since_run_began(span.spans.end));
    const SortWords earlier = since_run_began(frame_.group);
    for (std::size_t own = 0; own < targets.size(); ++own) {
      targets[own] = targets[own] + earlier[own] + span.run_begin;
    }
    return targets;
  }

  // Spans are taken in the order that workgroups start, so every earlier one is under way.
  Value draw_ticket() {
    const BufferId ticket = frame_.share("ticket", 1);
    builder_.when(frame_.thread < 1, [&] {
      frame_.put(
          ticket, frame_.word(0), 0,
          builder_.atomic(Op::atomic_add, counters_, frame_.numbers.place, 0, frame_.word(1)));
    });
    builder_.barrier();
    return frame_.get(ticket, frame_.word(0));
  }

  // A row's first span counts in all the keys with lower digits. For the others, zeros.
  SortWords row_starts(Value is_first, Value row) {
    return frame_.guarded(is_first, pass_.tile.digits_per_thread(), [&] {
      const Value totals = totals_of(frame_, row) + frame_.numbers.place * pass_.tile.digits();
      SortWords starts = ranking_.before(ranking_.per_digit(
          [&](Value digit, int) { return frame_.get(counters_, totals + digit); }));
      builder_.barrier();
      return starts;
    });
  }

  // The top flag alternates, so that one pass's counts need no clearing before the next.
  Value fresh_flag() { return (frame_.numbers.place + 1) << 31; }
  Value status_index(Value number, Value digit) {
    return totals_of(frame_, frame_.numbers.rows) + digit + number * pass_.tile.digits();
  }
  void set_status(Value number, Value digit, Value status) {
    frame_.put(counters_, status_index(number, digit), 0, status | fresh_flag());
  }

  // Adds up earlier spans' counts until one is complete: it has all before it counted in. Reading
  // several at once hides the latency that would otherwise bound the whole pass.
  Value look_back(const Span& span, Value number, Value digit) {
    const Value first = status_index(span.spans.begin, digit);
    const int digits = pass_.tile.digits();
    const LocalId next = builder_.add_local(status_index(number - 1, digit));
    const LocalId sum = builder_.add_local(frame_.word(0));
    builder_.loop([&] {
      const Value start = builder_.read(next);
      SortWords statuses;
      for (int back = 0; back < pass_.look_back; ++back) {
        const Value index = max(start, first + back * digits) - back * digits;
        statuses.push_back(frame_.get(counters_, index) ^ fresh_flag());
      }
      Value going = frame_.always();
      Value total = builder_.read(sum);
      Value reached = start;
      Value last = frame_.word(0);
      for (const Value status : statuses) {
        last = select(going, status, last);
        going = going & (status < complete_flag);
        total = select(going, total + status, total);
        reached = select(going, reached - digits, reached);
      }
      const Value done = last - complete_flag < complete_flag;
      builder_.write(sum, select(done, total + last - complete_flag, total));
      builder_.write(next, reached);
      builder_.break_if(done);
      builder_.when(!going, [&] { builder_.effect(Op::pause); });
    });
    return builder_.read(sum);
  }

  SortFrame& frame_;
  ir::Builder& builder_;
  const plan::SortPass& pass_;
  SortRanking ranking_;
  SortMover mover_;
  BufferId counters_;
};

}  // namespace

void write_clear(SortFrame& frame) {
  const BufferId counters = frame.bind_counters(Space::writable);
  const plan::SortTile& tile = frame.pass.tile;
  frame.spread(tile.keys(), [&](Value index, int offset) {
    const Value first = frame.group * tile.keys() + index;
    frame.builder.when(first + offset < frame.numbers.span,
                       [&] { frame.put(counters, first, offset, frame.word(0)); });
  });
}

void write_list(SortFrame& frame) {
  frame.bind_bounds();
  const BufferId counters = frame.bind_counters(Space::writable);
  const Value number = frame.group * frame.builder.threads() + frame.thread;
  frame.builder.when(number < all_spans(frame), [&] {
    const Span span = frame.pass.extent == SortExtent::segments ? span_of_segment(frame, number)
                                                                : span_of_row(frame, number);
    int field = 0;
    for (const Value value :
         {span.keys.begin, span.keys.end, span.run_begin, span.spans.begin, span.spans.end}) {
      frame.put(counters, number * plan::sort_span_words, field++, value);
    }
  });
}

void write_count(SortFrame& frame) {
  ir::Builder& builder = frame.builder;
  const plan::SortTile& tile = frame.pass.tile;
  const bool chained = frame.pass.look_back > 0;
  const int places = chained ? frame.pass.places : 1;
  frame.bind_records();
  frame.bind_bounds();
  const BufferId counters = frame.bind_counters(Space::writable);
  const BufferId bins = frame.share("bins", places * tile.digits());
  const SortRun keys =
      (chained ? span_of_row(frame, frame.group) : listed_span(frame, counters)).keys;
  frame.spread(places * tile.digits(),
               [&](Value bin, int offset) { frame.put(bins, bin, offset, frame.word(0)); });
  builder.barrier();

  const auto add = [&](Value first, int items) {
    std::vector<SortWords> records;
    records.reserve(items);
    for (int item = 0; item < items; ++item) {
      records.push_back(frame.load_key({first, item * tile.threads, frame.always()}));
    }
    for (const SortWords& record : records) {
      for (int place = 0; place < places; ++place) {
        const Value digit =
            frame.digit_of(record, chained ? frame.word(place) : frame.numbers.place);
        builder.atomic(Op::atomic_add, bins, digit, std::int64_t{place} * tile.digits(),
                       frame.word(1));
      }
    }
  };
  const Value whole_end = keys.end - (keys.end - keys.begin) % tile.keys();
  frame.repeat(keys.begin, whole_end, tile.keys(),
               [&](Value first) { add(first + frame.thread, tile.items); });
  frame.repeat(whole_end + frame.thread, keys.end, tile.threads,
               [&](Value first) { add(first, 1); });
  builder.barrier();

  frame.spread(places * tile.digits(), [&](Value bin, int offset) {
    const Value count = frame.get(bins, bin, offset);
    if (!chained)
      return frame.put(counters, counts_of(frame, bin + offset) + frame.group, 0, count);
    const Value totals = totals_of(frame, frame.group / frame.numbers.spans_per_row);
    builder.atomic(Op::atomic_add, counters, totals + bin, offset, count);
  });
}

// A workgroup turns one digit's counts into the sums of those before them.
void write_scan(SortFrame& frame) {
  ir::Builder& builder = frame.builder;
  const int threads = builder.threads();
  const BufferId counters = frame.bind_counters(Space::writable);
  const BufferId carried = frame.share("carried", 1);
  SortScan scan(frame, threads);
  const Value counts = counts_of(frame, frame.group);
  const Value spans = all_spans(frame);
  const LocalId carry = builder.add_local(frame.word(0));
  frame.repeat(frame.word(0), spans + 1, threads, [&](Value first) {
    const Value number = first + frame.thread;
    const Value count = frame.guarded(number < spans, 1,
                                      [&] { return builder.load(counters, counts + number); })[0];
    const Value sum = builder.read(carry) + scan.before(count);
    builder.when(number <= spans, [&] { frame.put(counters, counts + number, 0, sum); });
    builder.when(frame.thread >= threads - 1,
                 [&] { frame.put(carried, frame.word(0), 0, sum + count); });
    builder.barrier();
    builder.write(carry, frame.get(carried, frame.word(0)));
  });
}

void write_scatter(SortFrame& frame) {
  frame.bind_records();
  Scatter scatter(frame);
  if (frame.pass.look_back > 0) return scatter.write_chained();
  scatter.write_listed();
}

}  // namespace ringlet::kernels
