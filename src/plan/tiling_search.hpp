// The tilings of one draft that fit a device, for those who choose among them.
#pragma once

#include <functional>
#include <set>

#include "plan/tile_estimate.hpp"
#include "plan/tiling.hpp"

namespace ringlet::plan {

struct Candidate {
  const std::vector<int>* shape = nullptr;
  TileEstimate estimate;
  int slices = 1;
  int aside_bytes = 0;  // The shared memory beside the exchange's.
  double groups = 1;
  Traffic load;
  Traffic store;
  bool has_steps = false;  // On its load or its store.
  double cycles = 0;

  void price(const DeviceProfile& profile);
};

int exchange_element_bytes(Scalar precision, int slices);

// Padding may take whatever shared memory costs no resident workgroup, up to a quarter more.
Resources resources_of(const Candidate& candidate, Scalar precision, const DeviceProfile& profile);

class Search {
 public:
  using Visitor = std::function<void(Candidate&)>;

  Search(const Draft& draft, const DeviceProfile& profile);

  // Shows every candidate that fits, unpriced. Those of one shape and thread count come together.
  void visit(const Visitor& visitor, int most_threads) const;
  [[nodiscard]] Tiling tiling_of(const Candidate& candidate, const Resources& resources) const;

 private:
  void visit_threads(Candidate candidate, int threads, const Visitor& visitor) const;
  // With room to round up each of its buffers.
  [[nodiscard]] int aside_bytes(const TileEstimate& estimate) const;
  // Returns whether the workgroup then fits.
  bool add_shared_memory(Candidate& candidate) const;

  DraftFacts facts_;
  const DeviceProfile& profile_;
  std::set<std::vector<int>> shapes_;
};

}  // namespace ringlet::plan
