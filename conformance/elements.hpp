// Reads and writes the elements of any floating-point layout.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ringlet/layout.hpp"

namespace ringlet::conformance {

using Value = std::complex<long double>;
// An array's elements in C order. Those of a real array have no imaginary part.
using Values = std::vector<Value>;

// The type of a real or imaginary part. A real type is its own.
DType part_type(DType dtype);
DType complex_type(DType part);

long double load_part(DType part, const std::byte* place);
// Rounds to the nearest.
void store_part(DType part, std::byte* place, long double value);
// Half the distance between the numbers of type `part` around `value`.
long double rounding_allowance(DType part, long double value);

std::int64_t product(const Shape& shape);
// The position of each element whose index lies within `shape`, in C order.
std::vector<std::int64_t> positions(const Layout& layout, const Shape& shape);

// A layout together with its memory.
class Elements {
 public:
  // `second` holds the imaginary parts of a split layout, and is otherwise unused.
  Elements(const Layout& layout, std::byte* first, std::byte* second);

  [[nodiscard]] Values load(const std::vector<std::int64_t>& positions) const;
  void store(const std::vector<std::int64_t>& positions, const Values& values) const;

 private:
  DType part_;
  std::int64_t step_;
  std::byte* real_;
  std::byte* imaginary_ = nullptr;
};

}  // namespace ringlet::conformance
