// Every transform of one line is a forward DFT between two maps, which say where in memory its
// inputs and its bins lie. So loads and stores do all pre- and post-processing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/problem.hpp"

namespace ringlet::cpu {

enum class Part : std::uint8_t { real, imag, both };

// The indices whose remainder by `modulus` lies from `begin` to before `end`: by default, all.
struct Residues {
  std::int64_t modulus = 1;
  std::int64_t begin = 0;
  std::int64_t end = 1;

  [[nodiscard]] bool hold(std::int64_t index) const {
    return index % modulus >= begin && index % modulus < end;
  }
};

// For each index from `begin` to before `end`, ties a part of the DFT's element to a part of the
// line's entry `origin + step · index`.
struct Segment {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t origin = 0;
  std::int64_t step = 1;
  Part element_part = Part::real;
  Part entry_part = Part::real;  // Both, if and only if `element_part` is.
  // The second is for the imaginary part of `both`. A first of 0 sets a single part to zero.
  std::array<double, 2> factors{1, 1};
  Residues residues{};
};

// An element that no segment feeds is zero. A later segment overrides an earlier one.
using LineMap = std::vector<Segment>;

// Entry i is element i.
LineMap identity_map(std::int64_t length, Part part, double factor = 1);
// With each pair of parts as two segments.
LineMap unpaired(const LineMap& map);
// Without the indices from `end` on.
LineMap truncated(LineMap map, std::int64_t end);

// Of a sink, with a real entry as one part alone, rather than as a pair that a zero then corrects.
LineMap without_corrections(const LineMap& sink);

// The same places, to keep any values in.
LineMap places_of(LineMap map);
// From the map of a Hermitian sequence of `length`, places for the indices whose remainder by
// `modulus` is at most half of it. Those with remainder 0, or exactly half, keep only real parts.
// The indices of each remainder r take the places that the map gives to r and to −r.
LineMap hermitian_places(const LineMap& map, std::int64_t length, std::int64_t modulus);

// exp(−2πi·(slope·index + shift)/period)
struct Phase {
  std::int64_t slope = 0;
  std::int64_t shift = 0;
  std::int64_t period = 1;
};

// With a real side, the other is Hermitian. Its map still covers every index, but either one of
// each pair k and length − k is enough.
enum class Symmetry : std::uint8_t { none, real_input, real_output };

// Of a real input about index 0, as in a cosine or sine transform of type I.
enum class Parity : std::uint8_t { none, even, odd };

// For a sequence of 2·half reals with a parity, after DFTs of length `modulus`: a place among the
// line's own entries for each real number that is not implied by another. Index k + modulus·j is
// bin k of the j-th DFT, up to the middle of each. It takes an entry that is ±k by `modulus`.
LineMap mirrored_places(Parity parity, std::int64_t half, std::int64_t modulus);

// source → (−1)^index if `alternate` → before → DFT → after → sink → scale
struct Reduction {
  std::int64_t length = 1;
  Symmetry symmetry = Symmetry::none;
  LineMap source;
  LineMap sink;
  bool alternate = false;  // Only for real input of odd length.
  std::optional<Phase> before;
  std::optional<Phase> after;
  double scale = 1;
  Parity parity = Parity::none;
  LineMap unpadded_source;
  // For cosine and sine transforms, whose maps shuffle the line: the entries on each side.
  std::int64_t shuffled_inputs = 0;
  std::int64_t shuffled_outputs = 0;
};

inline bool is_filter(TransformKind kind) {
  return kind == TransformKind::filter || kind == TransformKind::real_filter;
}

// `kind` is no filter. It is that of this axis, which differs from the problem's on a real
// transform's other axes.
Reduction reduce(const TransformProblem& problem, TransformKind kind, const Axis& axis);

}  // namespace ringlet::cpu
