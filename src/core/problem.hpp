// What to compute: no handles and no tuning. Problems are validated once, where the public
// specifications become these, so the planners may rely on every invariant stated here.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/expression.hpp"

namespace ringlet {

// How one real number is stored.
enum class Scalar : std::uint8_t { u8, u16, u32, f16, bf16, f32, f64 };

constexpr int bytes_of(Scalar scalar) {
  switch (scalar) {
    case Scalar::u8:
      return 1;
    case Scalar::u16:
    case Scalar::f16:
    case Scalar::bf16:
      return 2;
    case Scalar::u32:
    case Scalar::f32:
      return 4;
    case Scalar::f64:
      return 8;
  }
  return 0;
}

enum class Form : std::uint8_t { real, interleaved, split };

// One array of a problem. Offsets and strides count elements, an interleaved pair being one.
struct Operand {
  Scalar scalar = Scalar::f32;
  Form form = Form::interleaved;
  std::int64_t offset = 0;  // Large enough that no element lies before the argument's start.
  int argument = 0;         // Its place among the arguments. Split imaginary parts take the next.

  [[nodiscard]] int element_bytes() const {
    return bytes_of(scalar) * (form == Form::interleaved ? 2 : 1);
  }
};

struct Axis {
  // The transform's length n. The complex side of a real transform's last axis has n/2 + 1 entries.
  std::int64_t length = 1;
  // How many entries the input holds, from 1 to all. The rest are zeros that must not be read.
  // On a batch axis it equals `length`.
  std::int64_t input_length = 1;
  std::int64_t input_stride = 0;
  std::int64_t output_stride = 0;
  // Filters only: the output's entry 0 is the result's entry `output_start`, and it has
  // `output_length` of them. 0 means all. The others are never stored.
  std::int64_t output_start = 0;
  std::int64_t output_length = 0;
};

// offset + Σ strides[a] · coordinate[a], over a problem's axes, then its batch, then its summed
// axis.
struct LinearIndex {
  std::int64_t offset = 0;
  std::vector<std::int64_t> strides;
};

// What a step reads beside its value: the element of an array at `index` or, with no array, the
// index itself. The array is real or interleaved, of any scalar no wider than the working
// precision; its own offset is 0, and it is never the problem's output.
struct Tap {
  std::optional<Operand> array;
  LinearIndex index;
};

// A formula applied to each value. It runs only for elements that exist, and only for those need
// its taps lie within their arrays.
struct Step {
  Expression expression;
  std::vector<Tap> taps;
};

// An element exists only where 0 ≤ index < limit. This is how overlapping frames end with their
// signal: elsewhere the input counts as zero and is not read, and the output is not stored.
struct Window {
  LinearIndex index;
  std::int64_t limit = 0;
};

// What may be fused to the input or the output. Coordinates are those of that array's entries.
struct Edge {
  std::optional<Step> step;
  std::vector<Window> windows;

  [[nodiscard]] bool is_plain() const { return !step && windows.empty(); }
};

// Cosine and sine transforms are SciPy's unscaled forward ones; an inverse is its partner type.
enum class TransformKind : std::uint8_t {
  forward,   // Σ x·exp(−2πi·jk/n). The input may be real.
  backward,  // Σ x·exp(+2πi·jk/n). The input may be real.
  real_to_complex,
  complex_to_real,
  cosine,
  sine,
  // Forward, the spectrum step, and backward. The real one's step sees the half spectrum.
  filter,
  real_filter,
};

struct TransformProblem {
  TransformKind kind = TransformKind::forward;
  int type = 0;                    // Cosine and sine: 1 to 4.
  bool orthogonalize = false;      // Cosine and sine: SciPy's √2 on the end points, on each axis.
  Scalar precision = Scalar::f32;  // Of the arithmetic: f32 or f64.
  Operand input;                   // f16, bf16, f32 or f64, and no wider than `precision`.
  Operand output;                  // Likewise. No two of its elements share a place.
  // At least one, and any may have length 1. Real transforms halve the last. Otherwise their order
  // has no meaning.
  std::vector<Axis> axes;
  // Each longer than 1, merged where all strides allow, the largest output stride first. An empty
  // job never reaches a planner.
  std::vector<Axis> batch;
  double scale = 1;  // Applied before the store step.

  // With a step, that side may be real or complex whatever the kind, and the input u8 or u16: a
  // real transform takes the real part of what the load step gives, and a real output that of the
  // store step's.
  Edge load;
  Edge store;
  std::optional<Step> spectrum;  // Filters always have one, and nothing else does.
  // One more axis of the input, which the output lacks. Filters sum over it after the spectrum
  // step, and the other kinds after the load step. Only its length and input stride count.
  std::optional<Axis> summed;

  // In place, both sides have one scalar type and agree, in bytes, on the offset and on every
  // stride but a real transform's last, which is 1 on both. Rows then never overlap each other.
  // There are no windows, no summed axis and no cropped output.
  // Out of place, no element of the output shares a place with one of the input.
  [[nodiscard]] bool in_place() const { return input.argument == output.argument; }
};

struct RegistrationProblem;  // In core/registration_problem.hpp.

}  // namespace ringlet
