// A kernel's constants: computed on the host in higher precision, and read from one buffer.
#pragma once

#include <complex>
#include <cstddef>
#include <map>
#include <string>

#include "kernels/tile.hpp"
#include "math/prime_tables.hpp"
#include "plan/stage.hpp"

namespace ringlet::kernels {

class Tables {
 public:
  Tables(ir::Builder& builder, Scalar precision) : builder_(builder), precision_(precision) {}

  [[nodiscard]] Scalar precision() const { return precision_; }
  [[nodiscard]] std::vector<std::byte> bytes() const;

  // Later roots come from new copies. If a second transform read the same ones, compilers would
  // keep them in registers from the first, and spill.
  void start_afresh() { ++generation_; }

  // Entries of the table that `make` gives. It is made once for each name. An index beyond its end
  // gives some other entry.
  Values look_up(const std::string& name, const std::function<math::Table()>& make,
                 const std::vector<Index>& indices);
  // exp(−2πi · turns(index) / period)
  Values roots(std::int64_t period, plan::Affine turns, const std::vector<Index>& indices);
  // exp(−2πi · line · position / period), for lines and positions that are never negative. Cheapest
  // where neighbours share their line and have evenly spaced positions.
  Values twiddles(std::int64_t period, const std::vector<Index>& lines,
                  const std::vector<Index>& positions);

 private:
  struct Section {
    std::int64_t start = 0;
    std::int64_t length = 0;
  };

  Complex root(std::int64_t period, plan::Affine turns, const Index& index, std::int64_t count);

  ir::Builder& builder_;
  Scalar precision_;
  std::optional<ir::BufferId> buffer_;
  std::map<std::string, Section> sections_;
  math::Table entries_;
  int generation_ = 0;
};

}  // namespace ringlet::kernels
