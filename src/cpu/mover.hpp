#pragma once

#include "cpu/simd/kernels.hpp"

namespace ringlet::cpu {

enum class Direction : std::uint8_t { gather, scatter };

// Moves any rectangle between tiles and memory of one type: by vectors where its shape allows,
// and otherwise number by number, with the same result. A factor of 0 writes zeros without reading.
class Mover {
 public:
  Mover(const Kernels& kernels, Scalar storage, Direction direction);

  void operator()(const Rectangle& area) const {
    if (by_vectors_ == nullptr || area.factors[0] == 0 || !by_vectors_(area)) {
      by_numbers_(area, vector_bytes_);
    }
  }

 private:
  bool (*by_vectors_)(const Rectangle&) = nullptr;
  void (*by_numbers_)(const Rectangle&, std::int64_t vector_bytes) = nullptr;
  std::int64_t vector_bytes_;
};

}  // namespace ringlet::cpu
