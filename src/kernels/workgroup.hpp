// The threads that work on one tile: how they share it out, and how they pass values to each other.
#pragma once

#include <string>

#include "kernels/access.hpp"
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

  // The elements of an array that the cluster shares in place of its exchanges. `rank` is this
  // workgroup's number in it. A store returns once all of the cluster's can be loaded.
  void store_spread(const plan::Spread& spread, const Index& rank,
                    const std::vector<Index>& elements, const Held& held);
  Values load_spread(const plan::Spread& spread, const Index& rank,
                     const std::vector<Index>& elements, const Points& points);

  // Forgets what another branch of the kernel has left pending.
  void start_afresh() { exchange_in_use_ = loads_unordered_ = false; }
  void barrier();
  // Says that the kernel will overwrite what it has just loaded: the next barrier orders buffers.
  void expect_overwrite() { loads_unordered_ = true; }
  // Makes it safe to do so now.
  void prepare_overwrite();

  GeneratedKernel finish();

 private:
  ir::BufferId exchange_buffer();
  // Waits until nothing reads this workgroup's exchange buffer any more.
  void claim_exchange();
  // Tells the cluster that this workgroup is done with shared memory for now.
  void arrive();
  std::vector<Access> spread_accesses(const plan::Spread& spread, const Index& rank,
                                      const std::vector<Index>& elements, const Points& points,
                                      bool writing);

  ir::Builder builder_;
  Tables tables_;
  plan::Resources resources_;
  Index thread_;
  std::optional<ir::BufferId> exchange_buffer_;
  bool exchange_in_use_ = false;
  bool loads_unordered_ = false;
  bool peers_reading_ = false;  // This workgroup has arrived at a cluster barrier, but not waited.
};

}  // namespace ringlet::kernels
