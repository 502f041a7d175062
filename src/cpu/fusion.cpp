#include "cpu/fusion.hpp"

#include <algorithm>

#include "core/numbers.hpp"

namespace ringlet::cpu {
namespace {

// Lanes count from the rectangle's first.
struct Region {
  std::int64_t first_row;
  std::int64_t end_row;
  int first_lane;
  int lanes;
};

Ramp along(const PlacedIndex& index, const Ramp& places) {
  return {index.at(places.first), index.change(places.per_row), index.change(places.per_lane)};
}

// Keeps the rows where 0 ≤ first + row · pace < limit.
void narrow(Region& region, std::int64_t first, std::int64_t pace, std::int64_t limit) {
  if (pace < 0) return narrow(region, limit - 1 - first, -pace, limit);
  const auto rows_below = [&](std::int64_t bound) {
    if (first >= bound) return std::int64_t{0};
    return pace == 0 ? region.end_row : divide_up(bound - first, pace);
  };
  region.first_row = std::max(region.first_row, rows_below(0));
  region.end_row = std::min(region.end_row, rows_below(limit));
}

Rectangle part_of(Rectangle area, const Region& region) {
  area.memory += region.first_row * area.row_step + region.first_lane * area.lane_step;
  area.tile += region.first_row * area.tile_step;
  area.rows = region.end_row - region.first_row;
  area.first_lane += region.first_lane;
  area.lanes = region.lanes;
  return area;
}

}  // namespace

// A few rows of some entries. Registers hold them in the lanes that they have in the tile.
class Fusion::Strip {
 public:
  Strip(const Fusion& fusion, const Frame& frame, const Entries& entries)
      : fusion_(fusion),
        kernels_(fusion.kernels_),
        frame_(frame),
        entries_(entries),
        whole_{0, entries.area.rows, 0, entries.area.lanes},
        registers_(kernels_, fusion.formula_.register_count()) {}

  void load(const Loop& sum) {
    for (std::int64_t term = 0; term < sum.length; ++term) {
      find_regions();
      if (sum.length == 1 && all_exist_) return to_tile(loaded(), 1);
      if (term == 0) registers_.clear(Registers::total);
      if (region_count_ > 0) add_to_total(loaded());
      entries_.area.memory += sum.in_stride;
      entries_.places.first += sum.place_stride;
    }
    to_tile(registers_.pair(Registers::total), 1);
  }

  void store() {
    find_regions();
    if (region_count_ == 0) return;
    const Columns results = from_tile();
    const bool interleaved = fusion_.array_.form == Form::interleaved;
    move(fusion_.array_, entries_.area, entries_.imag_offset,
         interleaved ? staged(results) : results);
  }

  void filter() {
    find_regions();
    to_tile(from_tile(), -1);
    if (!entries_.area.pairs) copy(tile()[1], tile()[1], whole_, 0);
  }

 private:
  // Where the windows leave entries: neighbouring lanes with the same rows make one region.
  void find_regions() {
    region_count_ = 0;
    all_exist_ = std::all_of(fusion_.windows_.begin(), fusion_.windows_.end(),
                             [&](const Bound& window) { return covers(window); });
    if (all_exist_) regions_[region_count_++] = whole_;
    for (int lane = 0; lane < whole_.lanes && !all_exist_; ++lane) {
      Region region{0, whole_.end_row, lane, 1};
      for (const Bound& window : fusion_.windows_) {
        const Ramp index = along(window.index, entries_.places);
        narrow(region, index.first + lane * index.per_lane, index.per_row, window.limit);
      }
      if (region.first_row < region.end_row) add_region(region);
    }
  }

  [[nodiscard]] bool covers(const Bound& window) const {
    const Ramp index = along(window.index, entries_.places);
    const std::int64_t down = index.per_row * (whole_.end_row - 1);
    const std::int64_t across = index.per_lane * (whole_.lanes - 1);
    const auto corners = {index.first, index.first + down, index.first + across,
                          index.first + down + across};
    return std::min(corners) >= 0 && std::max(corners) < window.limit;
  }

  void add_region(const Region& region) {
    Region& last = regions_[std::max(region_count_, 1) - 1];
    if (region_count_ > 0 && last.first_row == region.first_row && last.end_row == region.end_row &&
        last.first_lane + last.lanes == region.first_lane) {
      ++last.lanes;
    } else {
      regions_[region_count_++] = region;
    }
  }

  [[nodiscard]] std::span<const Region> regions() const {
    return {regions_.data(), static_cast<std::size_t>(region_count_)};
  }

  [[nodiscard]] Columns tile() const {
    const Rectangle& area = entries_.area;
    return {{{area.tile, area.tile_step}, {area.tile + kernels_.vector_bytes, area.tile_step}}};
  }

  [[nodiscard]] Rectangle tied_to(Column column, std::byte* memory, std::int64_t row_step,
                                  std::int64_t lane_step) const {
    return {memory,
            lane_step,
            row_step,
            column.first,
            column.step,
            whole_.end_row,
            entries_.area.first_lane,
            whole_.lanes};
  }

  void copy(Column from, Column to, const Region& region, double factor = 1) const {
    const std::int64_t scalar = bytes_of(kernels_.precision);
    Rectangle area = tied_to(to, from.first + entries_.area.first_lane * scalar, from.step, scalar);
    area.factors[0] = factor;
    fusion_.copier_(part_of(area, region));
  }

  // Between the entries that exist and `columns`, which are a pair for an interleaved array.
  void move(const Array& array, const Rectangle& source, std::int64_t imag_offset,
            const Columns& columns) const {
    for (int part = 0; part < (array.form == Form::split ? 2 : 1); ++part) {
      Rectangle area = tied_to(columns[part], source.memory + part * imag_offset, source.row_step,
                               source.lane_step);
      area.pairs = array.form == Form::interleaved;
      for (const Region& region : regions()) array.mover(part_of(area, region));
    }
  }

  // Lanes that get no entry are cleared, since stale subnormals would slow the others down.
  [[nodiscard]] Columns fresh(int pair) const {
    if (!all_exist_ || whole_.lanes < kernels_.lanes) registers_.clear(pair);
    return registers_.pair(pair);
  }

  void read(const Source& tap, const Columns& columns) const {
    Ramp index = along(tap.index, entries_.places);
    if (!tap.array) {
      index.first -= entries_.area.first_lane * index.per_lane;
      return kernels_.count(columns[0], index, whole_.end_row);
    }
    const std::int64_t element = tap.operand.element_bytes();
    std::byte* first = frame_.arguments[tap.operand.argument] + index.first * element;
    move(*tap.array, {first, index.per_lane * element, index.per_row * element}, 0, columns);
  }

  [[nodiscard]] Columns evaluate(bool real_value) const {
    int pair = Registers::first_tap;
    for (const Source& tap : fusion_.taps_) read(tap, fresh(pair++));
    return fusion_.formula_.evaluate(registers_, real_value, whole_.end_row);
  }

  [[nodiscard]] Columns loaded() const {
    move(fusion_.array_, entries_.area, entries_.imag_offset, fresh(Registers::value));
    return evaluate(fusion_.array_.form == Form::real);
  }

  [[nodiscard]] Columns from_tile() const {
    const Columns value = fresh(Registers::value);
    copy(tile()[0], value[0], whole_, entries_.area.factors[0]);
    if (entries_.area.pairs) copy(tile()[1], value[1], whole_, entries_.area.factors[1]);
    return evaluate(!entries_.area.pairs);
  }

  void to_tile(const Columns& results, double imag_sign) const {
    const Rectangle& area = entries_.area;
    copy(results[0], tile()[0], whole_, area.factors[0]);
    if (area.pairs) copy(results[1], tile()[1], whole_, area.factors[1] * imag_sign);
  }

  // As a pair, with zeros for the entries that do not exist.
  [[nodiscard]] Columns staged(const Columns& results) const {
    const Columns pair = fresh(Registers::staged);
    for (const Region& region : regions()) {
      for (const int part : {0, 1}) copy(results[part], pair[part], region);
    }
    return pair;
  }

  void add_to_total(const Columns& results) const {
    const Columns terms = all_exist_ ? results : staged(results);
    const Columns total = registers_.pair(Registers::total);
    for (int part = 0; part < (entries_.area.pairs ? 2 : 1); ++part) {
      kernels_.accumulate(terms[part], total[part], whole_.end_row);
    }
  }

  const Fusion& fusion_;
  const Kernels& kernels_;
  const Frame& frame_;
  Entries entries_;
  Region whole_;
  Registers registers_;
  std::array<Region, most_lanes> regions_;
  int region_count_ = 0;
  bool all_exist_ = false;
};

Fusion::Fusion(const Kernels& kernels, const Edge& edge, const Places& places,
               const Storage& storage, Direction direction)
    : kernels_(kernels),
      formula_(kernels, edge.step),
      array_{{kernels, storage.scalar, direction}, storage.form},
      copier_(kernels, kernels.precision, Direction::gather) {
  for (const Window& window : edge.windows) {
    windows_.push_back({places.placed(window.index), window.limit});
  }
  if (!edge.step) return;
  for (const Tap& tap : edge.step->taps) {
    Source& source = taps_.emplace_back(Source{places.placed(tap.index)});
    if (!tap.array) continue;
    source.operand = *tap.array;
    source.array = Array{{kernels, tap.array->scalar, Direction::gather}, tap.array->form};
  }
}

bool Fusion::ignores(std::int64_t step) const {
  const auto unmoved = [&](const auto& user) { return user.index.change(step) == 0; };
  return std::all_of(taps_.begin(), taps_.end(), unmoved) &&
         std::all_of(windows_.begin(), windows_.end(), unmoved);
}

template <class Visit>
void Fusion::for_each_strip(const Frame& frame, const Entries& entries, Visit visit) const {
  const std::int64_t rows = Registers::strip_rows(kernels_);
  for (std::int64_t row = 0; row < entries.area.rows; row += rows) {
    Entries some = entries;
    some.area = part_of(entries.area,
                        {row, std::min(row + rows, entries.area.rows), 0, entries.area.lanes});
    some.places.first += row * entries.places.per_row;
    Strip strip(*this, frame, some);
    visit(strip);
  }
}

void Fusion::load(const Frame& frame, const Entries& entries, const Loop& sum) const {
  for_each_strip(frame, entries, [&](Strip& strip) { strip.load(sum); });
}

void Fusion::store(const Frame& frame, const Entries& entries) const {
  for_each_strip(frame, entries, [](Strip& strip) { strip.store(); });
}

void Fusion::filter(const Frame& frame, const Entries& entries) const {
  for_each_strip(frame, entries, [](Strip& strip) { strip.filter(); });
}

}  // namespace ringlet::cpu
