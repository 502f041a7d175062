#include "cpu/mover.hpp"

#include <cstring>
#include <type_traits>

#include "core/error.hpp"
#include "cpu/half.hpp"

namespace ringlet::cpu {
namespace {

template <class To, class From>
To converted(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else {
    return static_cast<To>(static_cast<double>(value));
  }
}

template <class Real, class Stored, Direction Way>
void move_number(std::byte* memory, Real* tile, Real factor) {
  Stored stored;
  if constexpr (Way == Direction::gather) {
    std::memcpy(&stored, memory, sizeof stored);
    *tile = converted<Real>(stored) * factor;
  } else {
    stored = converted<Stored>(*tile * factor);
    std::memcpy(memory, &stored, sizeof stored);
  }
}

// Calls `visit(memory, tile)` on each element, row by row unless the lanes are very few.
template <class Real, class Visit>
void for_each_element(const Rectangle& area, Visit visit) {
  const bool lanes_inside = area.lanes >= 4 || area.rows < area.lanes;
  const std::int64_t inner_count = lanes_inside ? area.lanes : area.rows;
  const std::int64_t outer_count = lanes_inside ? area.rows : area.lanes;
  const std::int64_t tile_row = area.tile_step / static_cast<std::int64_t>(sizeof(Real));
  const std::int64_t inner_step = lanes_inside ? area.lane_step : area.row_step;
  const std::int64_t inner_tile_step = lanes_inside ? 1 : tile_row;
  for (std::int64_t outer = 0; outer < outer_count; ++outer) {
    std::byte* memory = area.memory + outer * (lanes_inside ? area.row_step : area.lane_step);
    Real* tile = reinterpret_cast<Real*>(area.tile) + area.first_lane +
                 outer * (lanes_inside ? tile_row : 1);
    for (std::int64_t inner = 0; inner < inner_count; ++inner) {
      visit(memory + inner * inner_step, tile + inner * inner_tile_step);
    }
  }
}

template <class Real, class Stored, Direction Way>
void move_numbers(const Rectangle& area, std::int64_t vector_bytes) {
  const auto first = static_cast<Real>(area.factors[0]);
  const auto second = static_cast<Real>(area.factors[1]);
  const std::int64_t lanes = vector_bytes / static_cast<std::int64_t>(sizeof(Real));
  if (area.pairs) {
    for_each_element<Real>(area, [=](std::byte* memory, Real* tile) {
      move_number<Real, Stored, Way>(memory, tile, first);
      move_number<Real, Stored, Way>(memory + sizeof(Stored), tile + lanes, second);
    });
  } else if (area.factors[0] != 0) {
    for_each_element<Real>(area, [=](std::byte* memory, Real* tile) {
      move_number<Real, Stored, Way>(memory, tile, first);
    });
  } else if constexpr (Way == Direction::gather) {
    for_each_element<Real>(area, [](std::byte* /*memory*/, Real* tile) { *tile = 0; });
  } else {
    for_each_element<Real>(
        area, [](std::byte* memory, Real* /*tile*/) { std::memset(memory, 0, sizeof(Stored)); });
  }
}

template <class Real, Direction Way>
auto* number_mover(Scalar storage) {
  if constexpr (Way == Direction::gather) {
    if (storage == Scalar::u8) return move_numbers<Real, std::uint8_t, Way>;
    if (storage == Scalar::u16) return move_numbers<Real, std::uint16_t, Way>;
    if (storage == Scalar::u32) return move_numbers<Real, std::uint32_t, Way>;
  }
  if (storage == Scalar::f16) return move_numbers<Real, Float16, Way>;
  if (storage == Scalar::bf16) return move_numbers<Real, BFloat16, Way>;
  if (storage == Scalar::f32) return move_numbers<Real, float, Way>;
  ensure(storage == Scalar::f64 && sizeof(Real) == 8, "storage no wider than the arithmetic");
  return move_numbers<Real, Real, Way>;
}

template <class Real>
auto* number_mover(Scalar storage, Direction direction) {
  return direction == Direction::gather ? number_mover<Real, Direction::gather>(storage)
                                        : number_mover<Real, Direction::scatter>(storage);
}

}  // namespace

Mover::Mover(const Kernels& kernels, Scalar storage, Direction direction)
    : by_numbers_(kernels.precision == Scalar::f64 ? number_mover<double>(storage, direction)
                                                   : number_mover<float>(storage, direction)),
      vector_bytes_(kernels.vector_bytes) {
  if (storage == kernels.precision) {
    by_vectors_ = direction == Direction::gather ? kernels.gather : kernels.scatter;
  }
}

}  // namespace ringlet::cpu
