#include "cpu/transfer.hpp"

#include <algorithm>

#include "core/numbers.hpp"
#include "cpu/fusion.hpp"

namespace ringlet::cpu {
namespace {

// Only an interleaved array can move both parts at once, and a real one has no imaginary part. A
// step takes and gives whole entries, whatever the array.
LineMap suited_to(const LineMap& map, const LineStorage& storage, Occasion occasion) {
  if (storage.fusion != nullptr) return occasion == Occasion::load ? map : without_corrections(map);
  const Form form = storage.form;
  if (form == Form::interleaved) return map;
  LineMap suited = unpaired(map);
  if (form == Form::real) {
    std::erase_if(suited, [](const Segment& segment) { return segment.entry_part == Part::imag; });
  }
  return suited;
}

}  // namespace

struct Transfer::Patch {
  std::int64_t first_row;
  std::int64_t end_row;
  int first_lane;
  int lanes;
};

// Cuts the rows wherever some lane enters or leaves the segment. Between two cuts the lanes inside
// it are neighbours, since the index grows with the lane. A segment's residues, if it has any,
// count either the view's rows or its positions.
std::vector<Transfer::Patch> Transfer::patches(const TileView& view, const Segment& segment,
                                               std::int64_t first_position, int lanes) {
  const auto index = [&](int lane, std::int64_t row) {
    return (first_position + lane) * view.position_step + row * view.row_step;
  };
  std::vector<std::int64_t> cuts;
  for (int lane = 0; lane < lanes; ++lane) {
    for (const std::int64_t bound : {segment.begin, segment.end}) {
      const std::int64_t distance = std::max<std::int64_t>(bound - index(lane, 0), 0);
      cuts.push_back(std::min(divide_up(distance, view.row_step), view.rows));
    }
  }
  for (const std::int64_t bound : {segment.residues.begin, segment.residues.end}) {
    if (segment.residues.modulus > 1 && view.row_step == 1) cuts.push_back(bound);
  }
  std::sort(cuts.begin(), cuts.end());
  std::vector<Patch> found;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    if (cuts[i - 1] == cuts[i]) continue;
    Patch patch{cuts[i - 1], cuts[i], 0, 0};
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int64_t at = index(lane, patch.first_row);
      if (at < segment.begin || at >= segment.end || !segment.residues.hold(at)) continue;
      if (patch.lanes++ == 0) patch.first_lane = lane;
    }
    if (patch.lanes > 0) found.push_back(patch);
  }
  return found;
}

Transfer::Piece Transfer::piece(const TileView& view, const Segment& segment,
                                std::int64_t first_position, const Patch& patch) const {
  // Start from the row that is lowest in memory, since vectors move only ascending lines.
  const std::int64_t index_stride = segment.step * storage_.entry_stride;
  const std::int64_t index_place = segment.step * storage_.place_stride;
  const std::int64_t way = index_stride < 0 ? -1 : 1;
  const std::int64_t row = way < 0 ? patch.end_row - 1 : patch.first_row;
  const std::int64_t index =
      (first_position + patch.first_lane) * view.position_step + row * view.row_step;
  return {segment.entry_part == Part::imag ? 1 : 0,
          segment.origin * storage_.entry_stride + index * index_stride,
          row * tile_step_ + (segment.element_part == Part::imag ? vector_bytes_ : 0),
          {.lane_step = view.position_step * index_stride,
           .row_step = way * view.row_step * index_stride,
           .tile_step = way * tile_step_,
           .rows = patch.end_row - patch.first_row,
           .first_lane = patch.first_lane,
           .lanes = patch.lanes,
           .pairs = segment.entry_part == Part::both,
           .factors = segment.factors},
          {(segment.origin + segment.step * index) * storage_.place_stride,
           patch.end_row - patch.first_row > 1 ? way * view.row_step * index_place : 0,
           patch.lanes > 1 ? view.position_step * index_place : 0}};
}

Transfer::Transfer(const Kernels& kernels, const TileView& view, Positions positions,
                   const LineStorage& storage, Occasion occasion)
    : mover_(kernels, storage.scalar,
             occasion == Occasion::store ? Direction::scatter : Direction::gather),
      occasion_(occasion),
      storage_(storage),
      vector_bytes_(kernels.vector_bytes),
      tile_step_(view.real ? kernels.vector_bytes : kernels.row_bytes),
      view_rows_(view.rows),
      positions_in_lanes_(positions.per_block > 1) {
  const LineMap map = suited_to(view.map, storage, occasion);
  for (std::int64_t first = 0; first < positions.count; first += positions.per_block) {
    const auto lanes =
        static_cast<int>(std::min<std::int64_t>(positions.per_block, positions.count - first));
    Block& block = blocks_.emplace_back();
    std::int64_t numbers = 0;
    for (const Segment& segment : map) {
      for (const Patch& patch : patches(view, segment, first, lanes)) {
        const Rectangle& area = block.pieces.emplace_back(piece(view, segment, first, patch)).area;
        const std::int64_t entries = area.factors[0] != 0 ? area.rows * area.lanes : 0;
        const int parts = area.pairs ? 2 : 1;
        numbers += entries * parts;
        line_bytes_ +=
            entries * (storage.fusion != nullptr ? storage.sum.length * storage.entry_bytes()
                                                 : parts * bytes_of(storage.scalar));
      }
    }
    block.covered = numbers * vector_bytes_ == tile_bytes() * positions.per_block;
  }
}

void Transfer::run(const Frame& frame, const LaneRun& lines, const Tile& tile) const {
  for (const Piece& piece : blocks_[tile.block].pieces) {
    Rectangle area = piece.area;
    area.memory = frame[storage_.slot][piece.part] + (lines.offset + piece.memory_offset);
    area.tile = tile.rows + piece.tile_offset;
    if (!positions_in_lanes_) {
      area.lane_step = lines.stride;
      area.first_lane = lines.first_lane;
      area.lanes = lines.lanes;
    }
    // A source's segment for an imaginary part alone sets it to zero.
    storage_.fusion == nullptr || piece.part == 1 ? mover_(area) : fuse(frame, lines, piece, area);
  }
}

void Transfer::fuse(const Frame& frame, const LaneRun& lines, const Piece& piece,
                    const Rectangle& area) const {
  const auto [real, imag] = frame[storage_.slot];
  Entries entries{area, imag - real, piece.places};
  entries.places.first += frame.place + lines.place;
  if (!positions_in_lanes_) entries.places.per_lane = lines.place_stride;
  if (occasion_ == Occasion::load) return storage_.fusion->load(frame, entries, storage_.sum);
  if (occasion_ == Occasion::store) return storage_.fusion->store(frame, entries);
  storage_.fusion->filter(frame, entries);
}

}  // namespace ringlet::cpu
