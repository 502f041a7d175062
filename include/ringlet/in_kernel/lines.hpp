/// A part of in_kernel.hpp: where a transform's values lie, and who computes it.
///
/// A *line* is any object with `Complex<T> load(int index) const`, to serve as an input, or with
/// `void store(int index, Complex<T> value) const`, to serve as an output. A transform loads each
/// index once and stores each once, so a line of your own can scale, pad or gather at no cost.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "ringlet/in_kernel/complex.hpp"

namespace ringlet::in_kernel {

/// The line that `strided` and `interleaved` return. `Scalar` may be const.
template <class Scalar, std::size_t Alignment = alignof(Scalar)>
class InterleavedLine {
 public:
  /// The type of a value.
  using Value = Complex<std::remove_const_t<Scalar>>;

  /// `stride` counts pairs of scalars.
  RINGLET_INLINE InterleavedLine(Scalar* first, std::ptrdiff_t stride)
      : first_(first), stride_(stride) {}

  /// Reads value `index`.
  [[nodiscard]] RINGLET_INLINE Value load(int index) const {
    const Scalar* parts = at(index);
    return {parts[0], parts[1]};
  }
  /// Writes it.
  RINGLET_INLINE void store(int index, Value value) const {
    Scalar* parts = at(index);
    parts[0] = value.real;
    parts[1] = value.imag;
  }

 private:
  // Known alignment lets a GPU move both parts with one instruction.
  [[nodiscard]] RINGLET_INLINE Scalar* at(int index) const {
    Scalar* parts = first_ + 2 * stride_ * index;
#if defined(__GNUC__) || defined(__CUDA_ARCH__)
    return static_cast<Scalar*>(__builtin_assume_aligned(parts, Alignment));
#else
    return parts;
#endif
  }

  Scalar* first_;
  std::ptrdiff_t stride_;
};

/// The line that `split` returns. `Scalar` may be const.
template <class Scalar>
class SplitLine {
 public:
  /// The type of a value.
  using Value = Complex<std::remove_const_t<Scalar>>;

  /// `stride` counts scalars.
  RINGLET_INLINE SplitLine(Scalar* real, Scalar* imag, std::ptrdiff_t stride)
      : real_(real), imag_(imag), stride_(stride) {}

  /// Reads value `index`.
  [[nodiscard]] RINGLET_INLINE Value load(int index) const {
    return {real_[stride_ * index], imag_[stride_ * index]};
  }
  /// Writes it.
  RINGLET_INLINE void store(int index, Value value) const {
    real_[stride_ * index] = value.real;
    imag_[stride_ * index] = value.imag;
  }

 private:
  Scalar* real_;
  Scalar* imag_;
  std::ptrdiff_t stride_;
};

namespace detail {

// Braces refuse to narrow, so a pair of integers or four floats take two zeros but not two reals.
template <class Element, class = void>
inline constexpr bool takes_zeros = false;
template <class Element>
inline constexpr bool takes_zeros<Element, std::void_t<decltype(Element{0, 0})>> = true;
template <class Element, class Real, class = void>
inline constexpr bool takes_reals = false;
template <class Element, class Real>
inline constexpr bool takes_reals<
    Element, Real, std::void_t<decltype(Element{std::declval<Real>(), std::declval<Real>()})>> =
    true;

template <class Element>
struct PartsOf {
  static_assert(!std::is_arithmetic_v<Element>,
                "These are scalars: pass interleaved(data) or split(real, imag)");
  using Real = std::conditional_t<sizeof(Element) == 2 * sizeof(float), float, double>;
  static_assert(sizeof(Element) == 2 * sizeof(Real) &&
                    (takes_reals<Element, Real> || !takes_zeros<Element>),
                "A complex type must hold just two floats or two doubles");
  using Scalar = std::conditional_t<std::is_const_v<Element>, const Real, Real>;
};

}  // namespace detail

/// Value `i` is `data[offset + i·stride]`. `Element` is any type that holds a real and then an
/// imaginary part, both float or both double: std::complex, float2, Kokkos::complex or your own.
template <class Element>
RINGLET_INLINE auto strided(Element* data, std::ptrdiff_t stride = 1, std::ptrdiff_t offset = 0) {
  using Scalar = typename detail::PartsOf<Element>::Scalar;
  return InterleavedLine<Scalar, alignof(Element)>(reinterpret_cast<Scalar*>(data + offset),
                                                   stride);
}

/// The same for scalars that alternate real and imaginary. `stride` and `offset` count pairs.
template <class Scalar>
RINGLET_INLINE InterleavedLine<Scalar> interleaved(Scalar* data, std::ptrdiff_t stride = 1,
                                                   std::ptrdiff_t offset = 0) {
  return {data + 2 * offset, stride};
}

/// The same for real and imaginary parts in two arrays.
template <class Scalar>
RINGLET_INLINE SplitLine<Scalar> split(Scalar* real, Scalar* imag, std::ptrdiff_t stride = 1,
                                       std::ptrdiff_t offset = 0) {
  return {real + offset, imag + offset, stride};
}

/// The rank of a thread that has no work, but must keep the barriers that it shares with others.
inline constexpr int idle = -1;

/// The threads that share one transform. Each makes the same call, with its own `rank`.
template <class Barrier>
struct Team {
  int rank;  ///< From 0 to `size` − 1, or `idle`.
  int size;  ///< The number of threads that have a rank.
  /// Returns once all have called it, with their writes visible to each other. Several teams may
  /// share one, since the number of calls depends on the transform's length alone.
  Barrier barrier;
};

/// As in `make_team(threadIdx.x, blockDim.x, [] { __syncthreads(); })`.
template <class Barrier>
RINGLET_INLINE constexpr Team<std::decay_t<Barrier>> make_team(int rank, int size,
                                                               const Barrier& barrier) {
  return {rank, size, barrier};
}

/// The team of the calling thread alone.
struct OneThread {
  static constexpr int rank = 0;  ///< The only one.
  static constexpr int size = 1;  ///< One thread.
  /// There is nobody to wait for.
  RINGLET_INLINE static constexpr void barrier() {}
};

namespace detail {

// A pointer stands for a line with no gaps.
template <class Line>
RINGLET_INLINE auto as_line(Line line) {
  if constexpr (std::is_pointer_v<Line>) {
    return strided(line);
  } else {
    return line;
  }
}

}  // namespace detail
}  // namespace ringlet::in_kernel
