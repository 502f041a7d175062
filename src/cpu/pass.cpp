#include "cpu/pass.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/numbers.hpp"
#include "cpu/fusion.hpp"
#include "cpu/thread_memory.hpp"
#include "cpu/thread_pool.hpp"

namespace ringlet::cpu {
namespace {

constexpr std::int64_t most_kept_bytes = std::int64_t{2} << 20;

std::int64_t spacing(const Loop& loop) {
  return std::abs(loop.in_stride) + std::abs(loop.out_stride);
}

// Removes and returns the loop whose lines should share tiles. That is the closest one if lines lie
// side by side, as they then share cache lines, and otherwise the one that fills most lanes.
Loop take_lane_loop(Loops& loops, std::int64_t entry_spacing, int lanes) {
  if (loops.empty()) return {};
  const auto fill = [&](const Loop& loop) {
    return static_cast<double>(loop.length) / static_cast<double>(round_up(loop.length, lanes));
  };
  std::int64_t best = std::ssize(loops) - 1;
  const bool side_by_side = spacing(loops.back()) <= entry_spacing;
  for (std::int64_t other = best - 1; other >= 0 && !side_by_side; --other) {
    if (fill(loops[other]) > 1.2 * fill(loops[best])) best = other;
  }
  const Loop taken = loops[best];
  loops.erase(loops.begin() + best);
  return taken;
}

// Removes and returns a loop over kernels that share one input, if the others can fill the lanes.
Loop take_bank_loop(Loops& loops, const LineStorage& in, int lines_per_tile) {
  const auto bank = std::find_if(loops.begin(), loops.end(), [&](const Loop& loop) {
    return loop.in_stride == 0 && (in.fusion == nullptr || in.fusion->ignores(loop.place_stride));
  });
  if (bank == loops.end() || 2 * iterations(loops) <= bank->length * lines_per_tile) return {};
  const Loop taken = *bank;
  loops.erase(bank);
  return taken;
}

// A pass with a turn does the summing itself.
LineStorage to_load(LineStorage in, const LinePass& pass) {
  if (pass.turn) in.sum = {};
  return in;
}

// The spectrum lies only in tiles, so the array that stands for it is never touched.
LineStorage spectrum_of(const LineStorage& in) {
  return {{in.slot, in.scalar}, 0, in.place_stride, in.spectrum};
}

class Pass final : public Task {
 public:
  Pass(const Kernels& kernels, const LinePass& pass, const LineStorage& in, const LineStorage& out,
       const Loops& lines)
      : kernels_(kernels),
        steps_(pass.steps),
        load_(kernels, pass.load, steps_->positions(), to_load(in, pass), Occasion::load),
        store_(kernels, pass.store, steps_->positions(), out, Occasion::store),
        line_count_(iterations(lines)),
        outer_(simplified(lines)),
        sum_(pass.turn ? in.sum : Loop{}),
        tile_bytes_(std::max(
            {load_.tile_bytes(), store_.tile_bytes(), steps_->rows() * kernels.row_bytes})),
        work_rows_(steps_->work_rows()) {
    describe(pass, in, out);
    if (pass.turn) {
      back_ = pass.turn->steps;
      spectrum_.emplace(kernels, pass.turn->spectrum, steps_->positions(), spectrum_of(in),
                        Occasion::spectrum);
      tile_bytes_ = std::max(tile_bytes_, back_->rows() * kernels.row_bytes);
      work_rows_ = std::max(work_rows_, back_->work_rows());
    }
    tile_bytes_ = round_up(tile_bytes_, kernels.row_bytes);
    if (steps_->positions().per_block == 1) lines_per_tile_ = kernels.lanes;
    if (pass.turn && sum_.length * tile_bytes_ <= most_kept_bytes) {
      bank_ = take_bank_loop(outer_, in, static_cast<int>(lines_per_tile_));
    }
    if (steps_->positions().per_block == 1) {
      lanes_ =
          take_lane_loop(outer_, spacing({1, in.entry_stride, out.entry_stride}), kernels.lanes);
      if (2 * lanes_.length <= kernels.lanes && !outer_.empty()) {
        runs_ = outer_.back();
        runs_per_tile_ = kernels.lanes / lanes_.length;
        outer_.pop_back();
      }
    }
    counts_ = {bank_.length, divide_up(lanes_.length, lines_per_tile_),
               divide_up(runs_.length, runs_per_tile_), steps_->positions().blocks()};
    tiles_ = counts_[0] * counts_[1] * counts_[2] * counts_[3] * iterations(outer_);
  }

  void run(const Frame& frame) const override {
    parallel_for(frame.pool, tiles_, tile_points(),
                 [&](std::int64_t begin, std::int64_t end, int) { run_tiles(frame, begin, end); });
  }

  [[nodiscard]] std::int64_t points() const override { return tiles_ * tile_points(); }
  [[nodiscard]] std::int64_t scratch_end() const override { return 0; }

  [[nodiscard]] std::string explain(const std::string& indent,
                                    std::int64_t repeats) const override {
    const std::int64_t lines = repeats * line_count_;
    return concat(indent, "pass: ", description_, "; ", repeats * tiles_, " tiles; reads ",
                  lines / bank_.length * sum_.length * load_.line_bytes(), " bytes, writes ",
                  lines * store_.line_bytes(), "\n");
  }

 private:
  // Where a tile lies: its place in each of `counts_`, and the offsets from the outer loops.
  struct Cursor {
    std::array<std::int64_t, 4> places{};
    Offsets offsets;
  };

  // Beside the tile's own. Each is as large as its rows.
  struct Stores {
    std::byte* total;    // Of a sum.
    std::byte* spectra;  // One for each term, kept for the kernels of a bank.
    bool spectra_are_made;
  };

  void describe(const LinePass& pass, const LineStorage& in, const LineStorage& out) {
    const auto add = [&](const std::string& part) {
      if (!part.empty()) description_ += (description_.empty() ? "" : ", ") + part;
    };
    const std::string sum = in.sum.length > 1 ? concat("sum of ", in.sum.length) : "";
    if (in.fusion != nullptr) add("fused load");
    if (!pass.turn) add(sum);
    add(steps_->description());
    if (pass.turn) {
      add("spectrum step");
      add(sum);
      add(pass.turn->steps->description());
    }
    if (out.fusion != nullptr) add("fused store");
    if (description_.empty()) add("copy");
  }

  [[nodiscard]] std::int64_t tile_points() const {
    return (sum_.length + (back_ ? 1 : 0)) * tile_bytes_ / kernels_.row_bytes * kernels_.lanes;
  }

  [[nodiscard]] Cursor locate(std::int64_t tile) const {
    Cursor cursor;
    for (std::size_t i = 0; i < counts_.size(); tile /= counts_[i++]) {
      cursor.places[i] = tile % counts_[i];
    }
    cursor.offsets.advance(outer_, tile);
    return cursor;
  }

  // False when an outer loop must advance.
  bool advance(Cursor& cursor) const {
    for (std::size_t i = 0; i < counts_.size(); cursor.places[i++] = 0) {
      if (++cursor.places[i] < counts_[i]) return true;
    }
    return false;
  }

  void run_tiles(const Frame& frame, std::int64_t begin, std::int64_t end) const {
    const std::int64_t tile_count = bank_.length > 1 ? 3 + sum_.length : (sum_.length > 1 ? 3 : 2);
    std::byte* memory =
        thread_memory(Purpose::tile, tile_count * tile_bytes_ + work_rows_ * kernels_.row_bytes);
    std::byte* work = memory + tile_count * tile_bytes_;
    for (std::int64_t tile = begin; tile < end;) {
      Cursor cursor = locate(tile);
      do {
        run_tile(frame, cursor, {memory, memory + tile_bytes_, work, cursor.places[3]},
                 {memory + 2 * tile_bytes_, memory + 3 * tile_bytes_,
                  tile > begin && cursor.places[0] > 0});
      } while (++tile < end && advance(cursor));
    }
  }

  void run_tile(const Frame& frame, const Cursor& cursor, Tile tile, Stores stores) const {
    const std::int64_t first_line = cursor.places[1] * lines_per_tile_;
    const std::int64_t first_run = cursor.places[2] * runs_per_tile_;
    const auto lines = static_cast<int>(std::min(lines_per_tile_, lanes_.length - first_line));
    const auto runs = static_cast<int>(std::min(runs_per_tile_, runs_.length - first_run));
    const auto move = [&](const Transfer& transfer, std::int64_t term, bool loads) {
      Offsets at = cursor.offsets;
      at.advance(bank_, cursor.places[0]);
      at.advance(lanes_, first_line);
      at.advance(runs_, first_run);
      at.advance(sum_, term);
      for (int run = 0; run < runs; ++run, at.advance(runs_, 1)) {
        transfer.run(frame,
                     {loads ? at.in : at.out, loads ? lanes_.in_stride : lanes_.out_stride,
                      at.place, lanes_.place_stride, run * lines, lines},
                     tile);
      }
    };
    const auto transform = [&](std::int64_t term) {
      // Idle lanes are cleared too, since stale subnormals would slow the others down.
      if (!load_.covers(tile.block) || std::int64_t{lines} * runs < lines_per_tile_) {
        std::memset(tile.rows, 0, load_.tile_bytes());
      }
      move(load_, term, true);
      steps_->run(tile);
    };
    for (std::int64_t term = 0; term < sum_.length; ++term) {
      if (term > 0) std::swap(tile.rows, stores.total);
      if (stores.spectra_are_made) {
        std::memcpy(tile.rows, stores.spectra + term * tile_bytes_, tile_bytes_);
      } else {
        transform(term);
        if (bank_.length > 1)
          std::memcpy(stores.spectra + term * tile_bytes_, tile.rows, tile_bytes_);
      }
      if (spectrum_) move(*spectrum_, term, true);
      if (term > 0) {
        const std::int64_t vector = kernels_.vector_bytes;
        kernels_.accumulate({stores.total, vector}, {tile.rows, vector},
                            spectrum_->tile_bytes() / vector);
      }
    }
    if (back_) back_->run(tile);
    move(store_, 0, false);
  }

  const Kernels& kernels_;
  std::shared_ptr<const TileSteps> steps_;
  Transfer load_;
  Transfer store_;
  std::int64_t line_count_;
  Loops outer_;
  Loop sum_;  // These four are for a turn.
  Loop bank_;
  std::optional<Transfer> spectrum_;
  std::shared_ptr<const TileSteps> back_;
  std::int64_t tile_bytes_;
  std::int64_t work_rows_;
  std::string description_;
  Loop lanes_;  // Runs through the lanes of a tile, unless positions do.
  Loop runs_;   // Fills the lanes that a short `lanes_` leaves.
  std::int64_t lines_per_tile_ = 1;
  std::int64_t runs_per_tile_ = 1;
  std::array<std::int64_t, 4> counts_{};  // The tiles along the bank, lanes, runs and positions.
  std::int64_t tiles_ = 0;
};

}  // namespace

Loops simplified(Loops loops) {
  std::erase_if(loops, [](const Loop& loop) { return loop.length == 1; });
  std::sort(loops.begin(), loops.end(),
            [](const Loop& a, const Loop& b) { return spacing(a) > spacing(b); });
  Loops merged;
  for (const Loop& loop : loops) {
    if (!merged.empty() && merged.back().in_stride == loop.length * loop.in_stride &&
        merged.back().out_stride == loop.length * loop.out_stride &&
        merged.back().place_stride == loop.length * loop.place_stride) {
      merged.back() = loop.every(1, merged.back().length * loop.length);
    } else {
      merged.push_back(loop);
    }
  }
  return merged;
}

std::unique_ptr<Task> make_pass(const Kernels& kernels, const LinePass& pass, const LineStorage& in,
                                const LineStorage& out, const Loops& lines) {
  return std::make_unique<Pass>(kernels, pass, in, out, lines);
}

}  // namespace ringlet::cpu
