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
  template <bool AllLanes>
  static HWY_INLINE Vector load_some(hn::Mask<Tag> mask, const std::byte* from) {
    if constexpr (AllLanes) return load(from);
    return hn::MaskedLoad(mask, Tag(), reinterpret_cast<const T*>(from));
  }
  template <bool AllLanes>
  static HWY_INLINE void store_some(Vector value, hn::Mask<Tag> mask, std::byte* to) {
    if constexpr (AllLanes) return store(value, to);
    hn::BlendedStore(value, mask, Tag(), reinterpret_cast<T*>(to));
  }
  static HWY_INLINE Vector ordered(Vector value, bool reversed) {
    return reversed ? hn::Reverse(Tag(), value) : value;
  }

  // A rectangle's start and factors, where stores cannot be thought to change them.
  struct Walk {
    HWY_INLINE explicit Walk(const Rectangle& area)
        : memory(area.memory),
          tile(area.tile),
          factors{hn::Set(Tag(), static_cast<T>(area.factors[0])),
                  hn::Set(Tag(), static_cast<T>(area.factors[area.pairs ? 1 : 0]))} {}

    std::byte* memory;
    std::byte* tile;
    Vector factors[2];
  };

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

  static HWY_INLINE auto lanes_from(int first, int count) {
    return hn::AndNot(hn::FirstN(Tag(), HWY_MAX(first, 0)),
                      hn::FirstN(Tag(), HWY_MAX(first + count, 0)));
  }

  // Lines that are contiguous in memory, as squares of lanes × lanes numbers. The last square
  // overlaps the one before it, so nothing beyond the lines is touched.
  template <bool Gather, bool AllLanes>
  static void move_squares(const Rectangle& area) {
    const Walk walk(area);
    const std::int64_t count = area.pairs ? 2 * area.rows : area.rows;
    const std::int64_t second = area.pairs ? vector_bytes : area.tile_step;
    const std::int64_t pair_step = area.pairs ? area.tile_step : 2 * area.tile_step;
    const std::int64_t lane_step = area.lane_step;
    const unsigned present = ((1U << area.lanes) - 1) << area.first_lane;
    const auto used = lanes_from(area.first_lane, area.lanes);
    for (std::int64_t next = 0; next < count; next += lanes) {
      const std::int64_t first = HWY_MIN(next, count - lanes);
      std::byte* memory = walk.memory + first * scalar_bytes;
      std::byte* tile = walk.tile + first * pair_step / 2;
      Vector in[lanes];
      Vector out[lanes];
      RINGLET_UNROLLED
      for (int i = 0; i < lanes; ++i) {
        if constexpr (!Gather) {
          in[i] = hn::Mul(load(tile + i % 2 * second), walk.factors[i % 2]);
          if (i % 2 == 1) tile += pair_step;
        } else if (AllLanes || (present >> i & 1) != 0) {
          in[i] = load(memory);
          memory += lane_step;
        } else {
          in[i] = hn::Zero(Tag());
        }
      }
      transpose(in, out);
      RINGLET_UNROLLED
      for (int i = 0; i < lanes; ++i) {
        if constexpr (Gather) {
          std::byte* to = tile + i % 2 * second;
          const Vector value = hn::Mul(out[i], walk.factors[i % 2]);
          store(AllLanes ? value : hn::IfThenElse(used, value, load(to)), to);
          if (i % 2 == 1) tile += pair_step;
        } else if (AllLanes || (present >> i & 1) != 0) {
          store(out[i], memory);
          memory += lane_step;
        }
      }
    }
  }

  // Lanes that are neighbours in memory, in either direction.
  template <bool Gather, bool AllLanes>
  static void move_rows(const Rectangle& area) {
    const Walk walk(area);
    const bool pairs = area.pairs;
    const bool reversed = area.lane_step < 0;
    const std::int64_t row_step = area.row_step;
    const std::int64_t tile_step = area.tile_step;
    // Memory is addressed as if all lanes were there, and masks keep the absent ones untouched.
    const int parts = pairs ? 2 : 1;
    const int skipped = parts * (reversed ? lanes - area.first_lane - area.lanes : area.first_lane);
    const auto in_tile = lanes_from(area.first_lane, area.lanes);
    const auto in_low = lanes_from(skipped, parts * area.lanes);
    const auto in_high = lanes_from(skipped - lanes, parts * area.lanes);
    std::byte* memory =
        walk.memory + ((reversed ? lanes - 1 : 0) - area.first_lane) * area.lane_step;
    std::byte* tile = walk.tile;
    for (std::int64_t left = area.rows; left > 0; --left, memory += row_step, tile += tile_step) {
      if constexpr (Gather) {
        Vector real = load_some<AllLanes>(in_low, memory);
        if (pairs) {
          const Vector high = load_some<AllLanes>(in_high, memory + vector_bytes);
          const Vector imag = hn::Mul(hn::ConcatOdd(Tag(), high, real), walk.factors[1]);
          store_some<AllLanes>(ordered(imag, reversed), in_tile, tile + vector_bytes);
          real = hn::ConcatEven(Tag(), high, real);
        }
        store_some<AllLanes>(ordered(hn::Mul(real, walk.factors[0]), reversed), in_tile, tile);
      } else {
        const Vector real = ordered(hn::Mul(load(tile), walk.factors[0]), reversed);
        if (pairs) {
          const Vector imag = hn::Mul(load(tile + vector_bytes), walk.factors[1]);
          HWY_ALIGN T both[2 * lanes];
          hn::StoreInterleaved2(real, ordered(imag, reversed), Tag(), both);
          store_some<AllLanes>(hn::Load(Tag(), both), in_low, memory);
          store_some<AllLanes>(hn::Load(Tag(), both + lanes), in_high, memory + vector_bytes);
        } else {
          store_some<AllLanes>(real, in_low, memory);
        }
      }
    }
  }

  // One line for all lanes, such as a window function or a kernel's spectrum.
  static void broadcast(const Rectangle& area) {
    const Walk walk(area);
    const auto used = lanes_from(area.first_lane, area.lanes);
    const bool all_lanes = area.lanes == lanes;
    const std::int64_t row_step = area.row_step;
    const std::int64_t tile_step = area.tile_step;
    for (int part = 0; part < (area.pairs ? 2 : 1); ++part) {
      const std::byte* memory = walk.memory + part * scalar_bytes;
      std::byte* tile = walk.tile + part * vector_bytes;
      for (std::int64_t left = area.rows; left > 0; --left, memory += row_step, tile += tile_step) {
        const Vector number = hn::Set(Tag(), *reinterpret_cast<const T*>(memory));
        const Vector value = hn::Mul(number, walk.factors[part]);
        store(all_lanes ? value : hn::IfThenElse(used, value, load(tile)), tile);
      }
    }
  }

  template <bool Gather>
  static bool move(const Rectangle& area) {
    if (Gather && area.lane_step == 0 && area.lanes > 1) {
      broadcast(area);
      return true;
    }
    const std::int64_t element = area.pairs ? 2 * scalar_bytes : scalar_bytes;
    const bool all_lanes = area.lanes == lanes;
    const bool neighbours = area.lane_step == element || area.lane_step == -element;
    if (neighbours && all_lanes) {
      move_rows<Gather, true>(area);
      return true;
    }
#if !HWY_MEM_OPS_MIGHT_FAULT
    if (neighbours && area.lanes > 1) {
      move_rows<Gather, false>(area);
      return true;
    }
#endif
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
