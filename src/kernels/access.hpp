// Loads and stores under masks. Those with the same mask share one branch.
#pragma once

#include <vector>

#include "kernels/index.hpp"

namespace ringlet::kernels {

struct Access {
  Access(ir::BufferId buffer, const Index& element, ir::Value mask, ir::Type type = ir::Type::u32);

  ir::BufferId buffer;
  ir::Value base;
  std::int64_t offset = 0;
  ir::Value mask;
  std::optional<ir::Value> peer;  // The workgroup of the cluster whose shared memory it reaches.
};

using Lanes = std::vector<ir::Value>;

// Zeros where the mask is false.
std::vector<Lanes> load_all(const std::vector<Access>& accesses);
void store_all(const std::vector<Access>& accesses, const std::vector<Lanes>& values);

}  // namespace ringlet::kernels
