// The threads that work on one tile: how they share it out, and how they pass values to each other.
#pragma once

#include <string>

#include "kernels/generate.hpp"
#include "kernels/tables.hpp"
#include "kernels/tile.hpp"
#include "plan/sweep.hpp"

namespace ringlet::kernels {

class Workgroup {
 public:
  Workgroup(std::string name, Scalar precision, const plan::Resources& resources);

  [[nodiscard]] ir::Builder& builder() { return builder_; }
  [[nodiscard]] Tables& tables() { return tables_; }
  [[nodiscard]] const Index& thread() const { return thread_; }
  [[nodiscard]] int threads() const { return resources_.threads; }
  [[nodiscard]] ir::Type real_type() const;
  ir::Value real(double number) { return builder_.constant(real_type(), number); }
  ir::Value truth(bool holds) { return builder_.integer(ir::Type::boolean, holds ? 1 : 0); }

  // Loaded scalars in the working precision, taken in pairs if `complex`.
  Values as_values(const std::vector<std::vector<ir::Value>>& loaded, bool complex);

  // Each thread's share of the tile's points. Consecutive threads follow `order`.
  Points deal(const Tile& tile, const plan::Order& order);
  // Passes the values of `tile` through shared memory to the threads that want them.
  Values exchange(const Tile& tile, const Held& held, const Points& wanted);

  void barrier();
  // Says that the kernel will overwrite what it has just loaded: the next barrier orders buffers.
  void expect_overwrite() { loads_unordered_ = true; }
  // Makes it safe to do so now.
  void prepare_overwrite();

  GeneratedKernel finish();

 private:
  ir::Builder builder_;
  Tables tables_;
  plan::Resources resources_;
  Index thread_;
  std::optional<ir::BufferId> exchange_buffer_;
  bool exchange_in_use_ = false;
  bool loads_unordered_ = false;
};

}  // namespace ringlet::kernels
