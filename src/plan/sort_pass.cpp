#include "plan/sort_pass.hpp"

#include <array>

#include "core/error.hpp"

namespace ringlet::plan {
namespace {

std::string text_of(const SortRecords& records) {
  constexpr std::array kinds{"unsigned", "signed", "floating"};
  constexpr std::array payloads{"", " with words", " with positions", " with values"};
  const KeyOrder& order = records.order;
  return concat(
      order.descending ? "descending " : "", order.bits(), "-bit ",
      kinds[static_cast<std::size_t>(order.kind)], " keys",
      order.fraction_bits > 0 ? concat(" (", order.fraction_bits, " bits of fraction)") : "",
      ", bits ", order.begin_bit, " to ", order.end_bit,
      payloads[static_cast<std::size_t>(records.payload)],
      records.payload == SortRecords::Payload::none
          ? ""
          : concat(" of ", records.units, " x ", records.unit_bytes, " bytes"),
      records.writes_keys ? "" : ", keys not written", records.in_place ? ", in place" : "",
      records.wide ? ", 64-bit addresses" : "");
}

std::string text_of(const SortTile& tile) {
  return concat(tile.threads, " threads x ", tile.items, " keys, ", tile.resident_groups,
                " resident, digits of ", tile.digit_bits, " bits, teams of ", tile.team,
                tile.ballots ? " with ballots" : "");
}

}  // namespace

std::string text(const SortPass& pass) {
  using Step = SortPass::Step;
  constexpr std::array steps{"sort by comparing",   "sort on chip", "clear a sort's counters",
                             "list a sort's spans", "count digits", "scan a sort's counts",
                             "scatter by a digit"};
  constexpr std::array extents{"rows", "a counted row", "segments"};
  const bool has_keys =
      pass.step != Step::clear && pass.step != Step::list && pass.step != Step::scan;
  return concat(
      steps[static_cast<std::size_t>(pass.step)], has_keys ? ": " + text_of(pass.records) : "",
      ", in ", extents[static_cast<std::size_t>(pass.extent)],
      pass.offset_words > 1 ? " by 64-bit offsets" : "", pass.full ? " that fill their tiles" : "",
      pass.lines > 0 ? concat(", storing ", pass.lines, " lines at a time") : "",
      pass.windowed ? ", into a window" : "", "\n  ", text_of(pass.tile),
      pass.cluster > 1 ? concat(", clusters of ", pass.cluster) : "", ", ", pass.places, " places",
      pass.look_back > 0 ? concat(", looking back ", pass.look_back, " at a time") : "");
}

}  // namespace ringlet::plan
