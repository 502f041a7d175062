#include "api/stft_shape.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <numbers>

#include "api/host_memory.hpp"
#include "api/layout.hpp"
#include "api/overlap.hpp"
#include "core/numbers.hpp"

namespace ringlet::detail {
namespace {

std::int64_t counted(std::optional<std::int64_t> given, std::int64_t otherwise, const char* name) {
  constexpr std::int64_t most = std::int64_t{1} << 30;
  const std::int64_t count = given.value_or(otherwise);
  if (count < 1 || count > most) refuse(name, " is ", count, ", but must be from 1 to 2^30");
  return count;
}

std::int64_t window_length_of(const Framing& framing) {
  constexpr std::int64_t usual = 256;
  const std::int64_t given = std::ssize(framing.window);
  const std::int64_t length =
      counted(framing.window_length, given > 0 ? given : usual, "window_length");
  if (given > 0 && given != length) {
    refuse("window has ", given, " values, but window_length is ", length, ". Leave that unset");
  }
  return length;
}

std::vector<double> window_of(const Framing& framing, std::int64_t length) try {
  for (const double weight : framing.window) {
    if (!std::isfinite(weight)) refuse("window holds ", weight, ", but must be finite");
  }
  if (!framing.window.empty()) return framing.window;
  std::vector<double> hann(length, 1.0);
  for (std::int64_t index = 0; length > 1 && index < length; ++index) {
    const auto turn = static_cast<double>(std::min(index, length - index));
    const double sine = std::sin(std::numbers::pi * turn / static_cast<double>(length));
    hann[index] = sine * sine;
  }
  return hann;
} catch (const std::bad_alloc&) {
  fail(ErrorCode::out_of_memory, "there is no room in host memory for a window of ", length);
}

double divisor_of(const StftShape& shape, std::optional<double> sample_rate) {
  if (sample_rate && shape.scaling != Scaling::density) {
    refuse("sample_rate applies to Scaling::density only. Choose that, or leave it unset");
  }
  const double rate = sample_rate.value_or(1);
  if (!std::isfinite(rate) || rate <= 0) refuse("sample_rate is ", rate, ", but must be above 0");
  if (shape.scaling == Scaling::none) return 1;
  const bool density = shape.scaling == Scaling::density;
  if (!density && shape.scaling != Scaling::spectrum) {
    refuse("scaling ", static_cast<int>(shape.scaling), " is not a Scaling");
  }
  long double sum = 0;
  for (const long double weight : shape.window) sum += density ? weight * weight : weight;
  if (sum == 0) refuse("window sums to 0, so this scaling would divide by 0. Use Scaling::none");
  return static_cast<double>(density ? std::sqrt(rate * sum) : sum);
}

// Between the caller's order and frames, then bins.
Layout reordered(Layout spectra, const Framing& framing) {
  if (framing.frames_first) return spectra;
  std::swap(spectra.shape.back(), spectra.shape.end()[-2]);
  if (!spectra.strides.empty()) std::swap(spectra.strides.back(), spectra.strides.end()[-2]);
  return spectra;
}

Layout checked_side(const Layout& layout, const char* name, std::size_t least_rank) {
  if (layout.shape.size() < least_rank) {
    refuse(name, " has the shape ", text_of(layout.shape), ", but needs ",
           least_rank == 1 ? "an axis of samples" : "axes of bins and of frames");
  }
  return checked(layout, name);
}

Shape spectra_shape(const StftShape& shape, const Framing& framing, std::int64_t length,
                    bool centered) {
  if (framing.signal_length) refuse("signal_length applies to an inverse only. Leave it unset");
  const std::int64_t spare = shape.samples() + 2 * shape.lead - length;
  if (shape.samples() == 0 || spare < 0) {
    refuse("the signal has ", shape.samples(), " samples on its last axis, but the window has ",
           length, ". Use a longer signal or a shorter window");
  }
  // As SciPy's `padded`, which adds less than a window.
  const std::int64_t padding = centered ? (round_up(spare, shape.step) - spare) % length : 0;
  Layout spectra{.shape = shape.signal.shape};
  spectra.shape.back() = (spare + padding) / shape.step + 1;
  spectra.shape.push_back(shape.bins());
  return reordered(spectra, framing).shape;
}

Shape signal_shape(const StftShape& shape, const StftSpec& spec, std::int64_t length) {
  if (!is_complex(spec.input.dtype)) {
    refuse("an inverse takes complex spectra, but input is ", name_of(spec.input.dtype));
  }
  Shape signal = shape.spectra.shape;
  signal.pop_back();
  const std::int64_t frames = signal.back();
  if (shape.spectra.shape.back() != shape.bins() || frames == 0) {
    refuse("input of shape ", text_of(spec.input.shape), " has ", frames, " frames of ",
           shape.spectra.shape.back(), " bins, but a ", shape.one_sided ? "real" : "complex",
           " signal with n = ", shape.n, " has at least one frame of ", shape.bins(),
           ". Give the forward transform's framing");
  }
  checked({.shape = {frames, shape.step}}, "the signal");  // Refuses a size that might overflow.
  const std::int64_t held = length + (frames - 1) * shape.step - 2 * shape.lead;
  signal.back() = spec.framing.signal_length.value_or(held);
  if (signal.back() < 0 || signal.back() > held) {
    refuse("signal_length is ", signal.back(), ", but these frames hold from 0 to ", held);
  }
  return signal;
}

void check_output(const Layout& output, const Layout& natural) {
  if (is_integer(output.dtype) || is_complex(output.dtype) != is_complex(natural.dtype) ||
      output.shape != natural.shape) {
    refuse("output is ", name_of(output.dtype), ' ', text_of(output.shape), ", but the result is ",
           is_complex(natural.dtype) ? "complex " : "real ", text_of(natural.shape),
           ". Use that shape, and a type such as ", name_of(natural.dtype));
  }
  const Layout whole = checked(output, "output");
  std::vector<runtime::Extent> extents;
  for (std::size_t axis = 0; axis < whole.shape.size(); ++axis) {
    extents.push_back({whole.shape[axis], whole.strides[axis]});
  }
  if (whole.size() > 0 && may_repeat(extents)) {
    refuse("output has the strides ", text_of(output.strides),
           ", so its elements would overlap. Give each its own place");
  }
}

}  // namespace

StftShape stft_shape(const StftSpec& spec, std::optional<DType> output_type) {
  if (spec.kind < ShortTime::stft || spec.kind > ShortTime::spectrogram) {
    refuse("kind ", static_cast<int>(spec.kind), " is not a ShortTime");
  }
  const Framing& framing = spec.framing;
  const bool power = spec.kind == ShortTime::spectrogram;
  const bool centered = framing.centered.value_or(!power);
  const std::int64_t length = window_length_of(framing);
  StftShape shape;
  shape.inverse = spec.kind == ShortTime::istft || spec.kind == ShortTime::complex_istft;
  shape.one_sided = shape.inverse ? spec.kind == ShortTime::istft : !is_complex(spec.input.dtype);
  shape.step = counted(framing.step, length - length / 2, "step");
  shape.n = counted(framing.n, length, "n");
  if (shape.n < length) refuse("n is ", shape.n, ", but must be at least the window's ", length);
  shape.lead = centered ? length / 2 : 0;

  const Scalar scalar = is_integer(spec.input.dtype) ? Scalar::f32 : scalar_of(spec.input.dtype);
  Layout natural{dtype_from(scalar, !power && spec.kind != ShortTime::istft)};
  if (shape.inverse) {
    shape.spectra = reordered(checked_side(spec.input, "input", 2), framing);
    natural.shape = signal_shape(shape, spec, length);
  } else {
    shape.signal = checked_side(spec.input, "input", 1);
    natural.shape = spectra_shape(shape, framing, length, centered);
  }
  shape.declared_output =
      spec.output.value_or(Layout{output_type.value_or(natural.dtype), natural.shape});
  check_output(shape.declared_output, natural);
  const Layout output = checked_side(shape.declared_output, "output", 1);
  if (shape.inverse) {
    shape.signal = output;
  } else {
    shape.spectra = reordered(output, framing);
  }

  // Between them, the lowering and the plan hold several copies of a frame's weights.
  constexpr double copies = 4;
  const std::int64_t weights = shape.inverse || power ? shape.n : length;
  require_host_memory(copies * sizeof(double) * static_cast<double>(weights),
                      "the window's tables");
  shape.window = window_of(framing, length);
  shape.scaling = framing.scaling.value_or(power ? Scaling::density : Scaling::spectrum);
  shape.divisor = divisor_of(shape, framing.sample_rate);
  return shape;
}

}  // namespace ringlet::detail
