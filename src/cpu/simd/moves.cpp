// Moves between memory and tiles, a vector at a time. Highway compiles this file once for each
// instruction set.
#include "cpu/simd/kernels.hpp"
#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/moves.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define RINGLET_UNROLLED _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace ringlet::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct On {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;
  static constexpr int lanes = static_cast<int>(hn::MaxLanes(Tag()));
  static constexpr std::int64_t scalar_bytes = sizeof(T);
  static constexpr std::int64_t vector_bytes = lanes * scalar_bytes;

#if HWY_TARGET == HWY_SCALAR
  template <bool Gather>
  static bool move(const Rectangle& /*area*/) {
    return false;
  }
#else
  static constexpr int block_lanes = 16 / sizeof(T);

  static HWY_INLINE Vector load(const std::byte* from) {
    return hn::LoadU(Tag(), reinterpret_cast<const T*>(from));
  }
  static HWY_INLINE void store(Vector value, std::byte* to) {
    hn::StoreU(value, Tag(), reinterpret_cast<T*>(to));
  }
  static HWY_INLINE Vector factor(const Rectangle& area, int part) {
    return hn::Set(Tag(), static_cast<T>(area.factors[area.pairs ? part : 0]));
  }

  // One round of transposing the small squares that lie within 128-bit blocks.
  static HWY_INLINE void zip(const Vector* in, Vector* out) {
    RINGLET_UNROLLED
    for (int i = 0; i < lanes; i += 2) {
      const int low = i - i % block_lanes / 2;
      out[i] = hn::InterleaveLower(Tag(), in[low], in[low + block_lanes / 2]);
      out[i + 1] = hn::InterleaveUpper(Tag(), in[low], in[low + block_lanes / 2]);
    }
  }

  // Swaps the off-diagonal squares of side `Side`.
  template <int Side>
  static HWY_INLINE void swap_squares(Vector* square) {
    RINGLET_UNROLLED
    for (int pair = 0; pair < lanes / 2; ++pair) {
      const int i = pair + pair / Side * Side;
      const Vector low = square[i];
      const Vector high = square[i + Side];
      if constexpr (2 * Side == lanes) {
        square[i] = hn::ConcatLowerLower(Tag(), high, low);
        square[i + Side] = hn::ConcatUpperUpper(Tag(), high, low);
      } else {
        square[i] = hn::OddEvenBlocks(hn::SwapAdjacentBlocks(high), low);
        square[i + Side] = hn::OddEvenBlocks(high, hn::SwapAdjacentBlocks(low));
      }
    }
  }

  static HWY_INLINE void transpose(Vector* in, Vector* out) {
    if constexpr (block_lanes == 4) {
      Vector middle[lanes];
      zip(in, middle);
      zip(middle, out);
    } else {
      zip(in, out);
    }
    if constexpr (lanes >= 2 * block_lanes) swap_squares<block_lanes>(out);
    if constexpr (lanes >= 4 * block_lanes) swap_squares<2 * block_lanes>(out);
  }

  // Lines that are contiguous in memory, as squares of lanes × lanes numbers. The last square
  // overlaps the one before it, so nothing beyond the lines is touched.
  template <bool Gather, bool AllLanes>
  static void move_squares(const Rectangle area) {
    const std::int64_t count = area.pairs ? 2 * area.rows : area.rows;
    const std::int64_t second = area.pairs ? vector_bytes : area.tile_step;
    const std::int64_t pair_step = area.pairs ? area.tile_step : 2 * area.tile_step;
    const Vector factors[2] = {factor(area, 0), factor(area, 1)};
    const auto used = hn::AndNot(hn::FirstN(Tag(), area.first_lane),
                                 hn::FirstN(Tag(), area.first_lane + area.lanes));
    for (std::int64_t next = 0; next < count; next += lanes) {
      const std::int64_t first = HWY_MIN(next, count - lanes);
      std::byte* memory = area.memory + first * scalar_bytes;
      std::byte* tile = area.tile + first * pair_step / 2;
      Vector in[lanes];
      Vector out[lanes];
      RINGLET_UNROLLED
      for (int i = 0; i < lanes; ++i) {
        if constexpr (Gather) {
          const bool present = AllLanes || holds(area, i);
          in[i] = present ? load(memory) : hn::Zero(Tag());
          if (present) memory += area.lane_step;
        } else {
          in[i] = hn::Mul(load(tile + i % 2 * second), factors[i % 2]);
          if (i % 2 == 1) tile += pair_step;
        }
      }
      transpose(in, out);
      RINGLET_UNROLLED
      for (int i = 0; i < lanes; ++i) {
        if constexpr (Gather) {
          std::byte* to = tile + i % 2 * second;
          const Vector value = hn::Mul(out[i], factors[i % 2]);
          store(AllLanes ? value : hn::IfThenElse(used, value, load(to)), to);
          if (i % 2 == 1) tile += pair_step;
        } else if (AllLanes || holds(area, i)) {
          store(out[i], memory);
          memory += area.lane_step;
        }
      }
    }
  }

  static HWY_INLINE bool holds(const Rectangle& area, int lane) {
    return static_cast<unsigned>(lane - area.first_lane) < static_cast<unsigned>(area.lanes);
  }

  static HWY_INLINE Vector ordered(Vector value, bool reversed) {
    return reversed ? hn::Reverse(Tag(), value) : value;
  }

  // Lanes that are neighbours in memory, in either direction.
  template <bool Gather>
  static void move_rows(const Rectangle area) {
    const bool reversed = area.lane_step < 0;
    const Vector real_factor = factor(area, 0);
    const Vector imag_factor = factor(area, 1);
    std::byte* memory = area.memory + (reversed ? (lanes - 1) * area.lane_step : 0);
    std::byte* tile = area.tile;
    for (std::int64_t r = 0; r < area.rows; ++r, memory += area.row_step, tile += area.tile_step) {
      if (!area.pairs) {
        store(ordered(hn::Mul(load(Gather ? memory : tile), real_factor), reversed),
              Gather ? tile : memory);
      } else if constexpr (Gather) {
        Vector real;
        Vector imag;
        hn::LoadInterleaved2(Tag(), reinterpret_cast<const T*>(memory), real, imag);
        store(ordered(hn::Mul(real, real_factor), reversed), tile);
        store(ordered(hn::Mul(imag, imag_factor), reversed), tile + vector_bytes);
      } else {
        hn::StoreInterleaved2(ordered(hn::Mul(load(tile), real_factor), reversed),
                              ordered(hn::Mul(load(tile + vector_bytes), imag_factor), reversed),
                              Tag(), reinterpret_cast<T*>(memory));
      }
    }
  }

  template <bool Gather>
  static bool move(const Rectangle& area) {
    const std::int64_t element = area.pairs ? 2 * scalar_bytes : scalar_bytes;
    const bool all_lanes = area.lanes == lanes;
    if (all_lanes && (area.lane_step == element || area.lane_step == -element)) {
      move_rows<Gather>(area);
      return true;
    }
    const bool fills_squares = area.rows * element >= vector_bytes && 8 * area.lanes > lanes;
    if (area.row_step != element || !fills_squares) return false;
    all_lanes ? move_squares<Gather, true>(area) : move_squares<Gather, false>(area);
    return true;
  }
#endif

  static Moves table() { return {hwy::TargetName(HWY_TARGET), lanes, move<true>, move<false>}; }
};

}  // namespace

Moves moves_for(Scalar precision) {
  return precision == Scalar::f64 ? On<double>::table() : On<float>::table();
}

}  // namespace ringlet::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ringlet::cpu {

HWY_EXPORT(moves_for);

Moves best_moves(Scalar precision) { return HWY_DYNAMIC_DISPATCH(moves_for)(precision); }

}  // namespace ringlet::cpu
#endif
