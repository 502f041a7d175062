// A place is all of an element's coordinates, each in a field of bits of one number. So loops step
// through coordinates as they step through memory, with one more stride.
#pragma once

#include <cstdint>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::cpu {

// A LinearIndex, as a function of the place.
class PlacedIndex {
 public:
  [[nodiscard]] std::int64_t at(std::int64_t place) const { return offset_ + change(place); }
  // From one place to another `step` further on.
  [[nodiscard]] std::int64_t change(std::int64_t step) const {
    if (step < 0) return -change(-step);
    std::int64_t sum = 0;
    for (const Term& term : terms_) sum += (step >> term.shift & term.mask) * term.stride;
    return sum;
  }

 private:
  friend class Places;
  struct Term {
    int shift;
    std::int64_t mask;
    std::int64_t stride;
  };

  std::int64_t offset_ = 0;
  std::vector<Term> terms_;
};

// Coordinates are numbered as in a LinearIndex.
class Places {
 public:
  explicit Places(const TransformProblem& problem);

  // 0 in a problem with nothing fused. Otherwise no two loops can merge, as each field has a
  // spare value, and so an index is linear along any loop.
  [[nodiscard]] std::int64_t stride(std::size_t coordinate) const;
  [[nodiscard]] PlacedIndex placed(const LinearIndex& index) const;

 private:
  std::vector<int> shifts_{0};  // Where each field starts, and where the last one ends.
};

}  // namespace ringlet::cpu
