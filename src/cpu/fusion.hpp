// Steps, windows and sums, applied as a tile is loaded or stored, or between a filter's two DFTs.
#pragma once

#include <optional>
#include <vector>

#include "cpu/formula.hpp"
#include "cpu/mover.hpp"
#include "cpu/places.hpp"
#include "cpu/task.hpp"

namespace ringlet::cpu {

// A rectangle of a tile, with the entries that it is tied to. Without pairs, these are its real
// parts.
struct Entries {
  Rectangle area;
  std::int64_t imag_offset = 0;  // In memory, from a real part to its imaginary one.
  Ramp places;                   // From the rectangle's first row and first lane.
};

class Fusion {
 public:
  // `storage` is that of the array that it loads or stores.
  Fusion(const Kernels& kernels, const Edge& edge, const Places& places, const Storage& storage,
         Direction direction);

  // The tile gets the sum of the step's results, times the factors.
  void load(const Frame& frame, const Entries& entries, const Loop& sum) const;
  // The array gets the step's results for the tile times the factors.
  void store(const Frame& frame, const Entries& entries) const;
  // In place, with the results conjugated so that a forward DFT inverts them. The factors are ±1.
  void filter(const Frame& frame, const Entries& entries) const;
  // Whether it gives the same values for the same entries at places `step` apart.
  [[nodiscard]] bool ignores(std::int64_t step) const;

 private:
  class Strip;
  struct Array {
    Mover mover;
    Form form;
  };
  struct Source {
    PlacedIndex index;
    Operand operand;
    std::optional<Array> array;
  };
  struct Bound {
    PlacedIndex index;
    std::int64_t limit;
  };

  template <class Visit>
  void for_each_strip(const Frame& frame, const Entries& entries, Visit visit) const;

  const Kernels& kernels_;
  Formula formula_;
  Array array_;
  Mover copier_;
  std::vector<Source> taps_;
  std::vector<Bound> windows_;
};

}  // namespace ringlet::cpu
