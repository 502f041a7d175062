#pragma once

#include <vector>

#include "kernels/tile.hpp"

namespace ringlet::kernels {

// Lays a tile out in shared memory, with the fewest bank conflicts found for one exchange. Padded
// strides, unlike an XOR swizzle, suit every radix and keep each of a thread's addresses a constant
// away from its first.
class SharedLayout {
 public:
  // The tile takes turns in up to `parts` parts, each of at most `room` elements.
  SharedLayout(const Tile& tile, const Points& writes, const Points& reads, int element_bytes,
               int room, int parts);

  [[nodiscard]] int parts() const { return parts_; }
  // The elements that one part spans.
  [[nodiscard]] int length() const { return length_; }
  [[nodiscard]] ir::Value holds(const Point& point, int part) const;
  [[nodiscard]] Index address(const Point& point, int part) const;

 private:
  const Tile& tile_;
  std::vector<int> strides_;
  int length_ = 1;
  int parts_ = 1;
  int outermost_ = -1;  // If parts are whole rows along it. Most masks then vanish or coincide.
};

}  // namespace ringlet::kernels
