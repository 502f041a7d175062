// The kernels of a sort.
//
// A run (a row or a segment) that is short enough is sorted by one kernel. A longer one takes a
// pass for each digit, from the lowest, and is cut into spans, one for each workgroup. A span
// learns where its keys go in one of two ways:
// - chained: it looks back at what the earlier spans publish in the same launch. One `clear` and
// one
//   `count` serve all passes, and each pass is one `scatter`;
// - listed: nothing waits. After one `list`, each pass is a `count`, a `scan` and a `scatter`.
#pragma once

#include <cstdint>
#include <string>

#include "core/sort_problem.hpp"

namespace ringlet::plan {

// What a kernel reads and writes. It binds those that it has of: keys, sorted keys, payload, sorted
// payload. In place, an input is its own output.
struct SortRecords {
  enum class Payload : std::uint8_t {
    none,
    word,      // Four bytes that travel with the key.
    position,  // Likewise, but there is no input: it is the key's position in its row.
    value,     // The position travels, and then the value is fetched from there.
  };

  KeyOrder order;
  Payload payload = Payload::none;
  // A value is so many units. A word or a position is stored as one unit, of 4 or 8 bytes.
  int unit_bytes = 4;
  int units = 1;
  bool writes_keys = true;
  bool in_place = false;
  bool wide = false;  // Addresses need 64 bits.

  [[nodiscard]] int key_words() const { return order.bytes == 8 ? 2 : 1; }
  [[nodiscard]] int words() const { return key_words() + (payload == Payload::none ? 0 : 1); }
  [[nodiscard]] bool reads_payload() const {
    return payload == Payload::word || payload == Payload::value;
  }
};

// The keys that a workgroup ranks at once. Each team of threads takes a stretch of them, and has a
// counter for each digit.
struct SortTile {
  int threads = 128;
  int items = 1;  // Of each thread.
  int digit_bits = 8;
  int team = 32;
  // Teams are subgroups, and find equal digits by ballots. Otherwise they do so in shared memory.
  bool ballots = false;
  int resident_groups = 1;

  [[nodiscard]] int keys() const { return threads * items; }
  [[nodiscard]] int digits() const { return 1 << digit_bits; }
  [[nodiscard]] int teams() const { return threads / team; }
  // Each of the first threads looks after this many consecutive digits.
  [[nodiscard]] int digits_per_thread() const {
    return digits() > threads ? digits() / threads : 1;
  }
  // Then a gap after every 32 counters keeps those threads on different banks.
  [[nodiscard]] int counters_per_team() const {
    return digits() + (digits_per_thread() > 1 ? digits() / 32 : 0);
  }
};

// Where runs start and end. The last two bind the count or the offsets after the records' arrays.
enum class SortExtent : std::uint8_t { rows, counted, segments };

struct SortPass {
  enum class Step : std::uint8_t {
    compare,  // Sorts tiny runs, many in a workgroup, by counting each key's lessers.
    on_chip,  // Sorts a run in a workgroup or a cluster.
    // These bind the counters last.
    clear,
    list,
    count,
    scan,
    scatter,
  };

  Step step = Step::on_chip;
  SortRecords records;
  SortTile tile;
  SortExtent extent = SortExtent::rows;
  int offset_words = 1;
  int cluster = 1;
  bool full = false;  // on_chip: every run fills its tiles.
  // scatter: if not 0, teams store digit by digit, this many lines of memory at a time.
  int lines = 0;
  // scatter: it stores only within a window, as the arrays are too long to bind whole.
  bool windowed = false;
  int places = 1;     // The digits of a key.
  int look_back = 0;  // Chained: the spans that it reads at once. Listed: 0.

  [[nodiscard]] bool reads_bounds() const {
    return extent != SortExtent::rows && (step <= Step::list || look_back > 0);
  }
};

// Every kernel's launch arguments, in order.
template <class Number>
struct SortNumbers {
  Number first_group{};
  Number rows{};
  Number length{};
  Number segments{};
  // compare: a workgroup takes the runs that start in so many keys. on_chip: it takes the segments
  // that are longer than this. clear: the counters. Otherwise the most keys in a span.
  Number span{};
  Number spans_per_row{};
  Number place{};  // The digit that a pass sorts by.
  Number window_begin{};
  Number window_end{};
};

// The longest run of `compare`.
inline constexpr int tiny_run = 64;

// Chained counters: a ticket for each place; a total for each row, place and digit; then for each
// span and digit a count below two flags.
inline constexpr int sort_tickets = 64;
inline constexpr int sort_count_bits = 30;
// Listed counters: this many words for each span; then for each digit a count for each span, and
// one more.
inline constexpr int sort_span_words = 5;

std::string text(const SortPass& pass);

}  // namespace ringlet::plan
