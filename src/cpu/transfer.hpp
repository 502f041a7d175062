// A pass's load or store, worked out at planning time into rectangles.
#pragma once

#include <vector>

#include "cpu/line_plan.hpp"
#include "cpu/mover.hpp"
#include "cpu/task.hpp"

namespace ringlet::cpu {

class Fusion;

// The lines on one side of a pass.
struct LineStorage : Storage {
  std::int64_t entry_stride = 0;  // In bytes.
  std::int64_t place_stride = 0;
  const Fusion* fusion = nullptr;
  // These two are for an input. Lines are summed after the spectrum step, or with none, on loading.
  const Fusion* spectrum = nullptr;
  Loop sum;
};

// Evenly spaced lines in neighbouring lanes. A tile of positions has only the first.
struct LaneRun {
  std::int64_t offset = 0;
  std::int64_t stride = 0;
  std::int64_t place = 0;
  std::int64_t place_stride = 0;
  int first_lane = 0;
  int lanes = 0;
};

enum class Occasion : std::uint8_t { load, spectrum, store };

class Transfer {
 public:
  Transfer(const Kernels& kernels, const TileView& view, Positions positions,
           const LineStorage& storage, Occasion occasion);

  void run(const Frame& frame, const LaneRun& lines, const Tile& tile) const;

  // Whether its rectangles cover all of the view, so that a tile needs no zeros first.
  [[nodiscard]] bool covers(std::int64_t block) const { return blocks_[block].covered; }
  [[nodiscard]] std::int64_t tile_bytes() const { return view_rows_ * tile_step_; }
  // The memory that it touches in one line.
  [[nodiscard]] std::int64_t line_bytes() const { return line_bytes_; }

 private:
  struct Piece {
    int part;  // Of the array.
    std::int64_t memory_offset;
    std::int64_t tile_offset;
    Rectangle area;
    Ramp places;
  };
  struct Block {
    std::vector<Piece> pieces;
    bool covered = false;
  };
  struct Patch;

  static std::vector<Patch> patches(const TileView& view, const Segment& segment,
                                    std::int64_t first_position, int lanes);
  [[nodiscard]] Piece piece(const TileView& view, const Segment& segment,
                            std::int64_t first_position, const Patch& patch) const;

  void fuse(const Frame& frame, const LaneRun& lines, const Piece& piece,
            const Rectangle& area) const;

  Mover mover_;
  Occasion occasion_;
  LineStorage storage_;
  std::int64_t vector_bytes_;
  std::int64_t tile_step_;
  std::int64_t view_rows_;
  bool positions_in_lanes_;
  std::vector<Block> blocks_;
  std::int64_t line_bytes_ = 0;
};

}  // namespace ringlet::cpu
