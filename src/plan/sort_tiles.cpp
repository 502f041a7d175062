#include "plan/sort_tiles.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/numbers.hpp"

namespace ringlet::plan {
namespace {

constexpr int widest_digit = 8;
constexpr int portable_team = 32;  // A bit of a word for each thread.
constexpr int most_teams = 16;     // Each adds to the work for every digit.
constexpr int most_items = 16;

SortTile tile_of(const DeviceProfile& profile, int threads, int digit_bits) {
  const bool ballots = profile.ballot_width > 0;
  const int team = ballots ? profile.ballot_width : portable_team;
  SortTile tile{.threads = std::min({threads, profile.max_threads, most_teams * team}),
                .digit_bits = digit_bits,
                .team = team,
                .ballots = ballots};
  // The counters should leave most of the shared memory to the records.
  while (tile.teams() * tile.digits() * 4 > profile.max_shared_bytes / 3 && tile.teams() > 1) {
    tile.threads /= 2;
  }
  return tile;
}

// An upper bound.
int shared_bytes(const SortTile& tile, int words) {
  const int counters = tile.teams() * tile.counters_per_team();
  const int portable = tile.ballots ? 0 : counters + tile.threads;
  constexpr int rounding = 32;
  return 4 *
         (tile.keys() * words + counters + portable + tile.digits() + tile.threads / 4 + rounding);
}

int items_that_fit(const DeviceProfile& profile, SortTile tile, int words) {
  tile.items = 0;
  const int items =
      (profile.max_shared_bytes - shared_bytes(tile, words)) / (4 * words * tile.threads);
  ensure(items >= 1, "shared memory for a sort's smallest tile");
  // Beyond this, a small device is slow to compile a kernel and has no registers for it.
  return std::min(items, profile.comfortable_registers / 8);
}

// A thread holds its records and their digits.
SortTile with_items(const DeviceProfile& profile, SortTile tile, int words, std::int64_t items) {
  tile.items = static_cast<int>(items);
  const int registers = tile.items * (words + 1) + 24;
  tile.resident_groups =
      std::max(std::min({profile.registers_per_unit / (registers * tile.threads),
                         profile.shared_bytes_per_unit / (shared_bytes(tile, words) + 1024),
                         profile.threads_per_unit / tile.threads, 32}),
               1);
  return tile;
}

int power_above(std::int64_t count) {
  return static_cast<int>(
      std::bit_ceil(static_cast<std::uint64_t>(std::min<std::int64_t>(count, 1 << 20))));
}

}  // namespace

int on_chip_capacity(const DeviceProfile& profile, int words) {
  const SortTile tile = tile_of(profile, profile.max_threads, widest_digit);
  return tile.threads * std::min(items_that_fit(profile, tile, words), most_items);
}

std::optional<OnChipTile> on_chip_tile(const DeviceProfile& profile, int words, std::int64_t length,
                                       std::int64_t runs, int digit_bits) {
  // With few runs the time is that of one, so it is spread as widely as possible.
  const bool few = runs < profile.compute_units;
  const int capacity = on_chip_capacity(profile, words);
  int cluster = 1;
  if (length > (few ? std::min(capacity, 4096) : capacity) && profile.max_cluster > 1) {
    cluster = few ? std::min(power_above(length / 1024), profile.max_cluster)
                  : power_above(divide_up(length, capacity));
    if (cluster > profile.max_cluster || length > 1 << 16) return std::nullopt;
  }
  const std::int64_t share = cluster > 1 ? power_above(divide_up(length, cluster)) : length;
  if (share > capacity) return std::nullopt;
  const int wanted_items = few ? 4 : most_items;
  for (int threads = std::max(power_above(divide_up(share, wanted_items)), portable_team);;
       threads *= 2) {
    const SortTile tile = tile_of(profile, threads, digit_bits);
    const std::int64_t items = divide_up(share, tile.threads);
    if (items <= items_that_fit(profile, tile, words)) {
      return OnChipTile{with_items(profile, tile, words, items), cluster};
    }
    if (tile.threads < threads) return std::nullopt;
  }
}

SortTile scatter_tile(const DeviceProfile& profile, int words, std::int64_t length,
                      std::int64_t runs, int digit_bits) {
  const SortTile tile = tile_of(profile, 256, digit_bits);
  const std::int64_t most =
      std::min(items_that_fit(profile, tile, words), words == 1 ? 24 : most_items);
  // Small jobs take small tiles, so as to reach every compute unit.
  const std::int64_t share =
      divide_up(length * runs, std::int64_t{tile.threads} * profile.compute_units);
  const std::int64_t items =
      std::min<std::int64_t>(std::max<std::int64_t>(power_above(share), 4), most);
  if (runs == 1) return with_items(profile, tile, words, items);
  const std::int64_t tiles = divide_up(length, items * tile.threads);
  return with_items(profile, tile, words, divide_up(length, tiles * tile.threads));
}

SortTile plain_tile(const DeviceProfile& profile, int items, int digit_bits) {
  SortTile tile = tile_of(profile, 256, 0);
  tile.items = items;
  tile.digit_bits = digit_bits;
  return tile;
}

}  // namespace ringlet::plan
