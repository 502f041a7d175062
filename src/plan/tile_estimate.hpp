// Chooses the radices and thread orders for one shape of tile, and adds up the work that results.
// It mirrors, in counts, what src/kernels builds.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "plan/cost.hpp"
#include "plan/draft.hpp"
#include "plan/factorization.hpp"

namespace ringlet::plan {

// The most axes that one tile transforms.
inline constexpr int max_tile_axes = 4;
// A filter transforms each twice.
inline constexpr int max_tile_transforms = 2 * max_tile_axes;

// What the tiles of one draft have in common.
struct DraftFacts {
  explicit DraftFacts(const Draft& draft);

  const Draft& draft;
  Order load_order;  // The dimensions by their step in memory.
  Order store_order;
  std::map<int, std::vector<Factoring>> factorings;  // By length.
};

// The bytes that lie together when `shape` is walked on one side.
double run_bytes(const DraftFacts& facts, bool storing, const std::vector<int>& shape);

struct TileEstimate {
  Work work;  // Without its shared memory, which depends on slicing.
  int exchanges = 0;
  int exchange_length = 0;  // The most values that one exchange passes.
  int aside_length = 0;     // Values that Rader's algorithm sets aside.
  std::array<const Factoring*, max_tile_transforms> choices{};
  std::array<bool, max_tile_transforms> shuffles{};
  bool gather_loads = false;
  bool gather_stores = false;
  // Threads reach memory in pieces of a cache line, though the tile holds whole ones.
  bool scattered_loads = false;
  bool scattered_stores = false;
};

// The few best ways to transform such a tile with so many threads.
std::vector<TileEstimate> estimate_tile(const DraftFacts& facts, const std::vector<int>& shape,
                                        int threads, const DeviceProfile& profile);

// The draft's stages with an estimate's choices filled in.
std::vector<Stage> completed_stages(const DraftFacts& facts, const TileEstimate& estimate);

}  // namespace ringlet::plan
