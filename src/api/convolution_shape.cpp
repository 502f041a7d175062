#include "api/convolution_shape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <utility>

#include "api/layout.hpp"
#include "api/overlap.hpp"
#include "core/numbers.hpp"

namespace ringlet::detail {
namespace {

using Mode = ConvolutionMode;

void check_options(const ConvolutionSpec& spec) {
  if (spec.mode < Mode::full || spec.mode > Mode::circular) {
    refuse("mode ", static_cast<int>(spec.mode), " is not a ConvolutionMode");
  }
  if (spec.kernel_form < KernelForm::values || spec.kernel_form > KernelForm::spectrum) {
    refuse("kernel_form ", static_cast<int>(spec.kernel_form), " is not a KernelForm");
  }
  if (!spec.kernel && (spec.correlate || spec.kernel_form != KernelForm::values)) {
    refuse(spec.correlate ? "correlate" : "kernel_form", " needs a kernel. Set kernel");
  }
  if (!spec.kernel && !spec.spectrum && !spec.normalize) {
    refuse("there is neither a kernel nor a spectrum step. Set one of them");
  }
  if (spec.mode != Mode::circular && (!spec.kernel || spec.kernel_form == KernelForm::spectrum)) {
    refuse(spec.kernel ? "a kernel given as a spectrum" : "a filter with no kernel",
           " has no length to pad by. Set mode to circular");
  }
}

Layout with_rank(const Layout& given, std::size_t rank, std::string_view name) {
  Layout layout = checked(given, name);
  layout.strides.insert(layout.strides.begin(), rank - layout.shape.size(), 0);
  layout.shape.insert(layout.shape.begin(), rank - layout.shape.size(), 1);
  return layout;
}

int axis_of(int axis, int rank, const char* name) {
  if (axis < -rank || axis >= rank) {
    refuse(name, ' ', axis, " is out of range for arrays of ", rank, rank == 1 ? " axis" : " axes",
           ". Use one from ", -rank, " to ", rank - 1);
  }
  return axis < 0 ? axis + rank : axis;
}

// With a stride for each of `rank` axes, of which the step's array lacks the leading ones and
// perhaps `missing`.
Step widened(Step step, std::size_t rank, std::optional<int> missing = {}) {
  for (Tap& tap : step.taps) {
    Strides& strides = tap.index.strides;
    if (missing) strides.insert(strides.begin() + *missing, 0);
    strides.insert(strides.begin(), rank - strides.size(), 0);
  }
  return step;
}

// A power of two times a small odd factor. Each factor costs a little more for each point.
std::int64_t padded_length(std::int64_t least, bool even) {
  constexpr std::array<std::pair<int, double>, 7> costs{
      {{1, 1}, {3, 1.05}, {5, 1.08}, {7, 1.11}, {9, 1.11}, {15, 1.14}, {25, 1.17}}};
  std::int64_t best = 0;
  double best_cost = std::numeric_limits<double>::infinity();
  for (const auto& [factor, weight] : costs) {
    std::int64_t length = even ? 2 * factor : factor;
    while (length < least) length *= 2;
    const double cost = static_cast<double>(length) * weight;
    if (cost >= best_cost) continue;
    best = length;
    best_cost = cost;
  }
  return best;
}

class Shaper {
 public:
  explicit Shaper(const ConvolutionSpec& spec)
      : spec_(spec),
        rank_(std::max(spec.input.shape.size(), spec.kernel ? spec.kernel->shape.size() : 0)),
        has_values_(spec.kernel && spec.kernel_form != KernelForm::spectrum),
        spectrum_matters_(!has_values_ || spec.spectrum || spec.normalize) {}

  ConvolutionShape run() && {
    check_options(spec_);
    if (rank_ == 0) refuse("input has no axes to convolve. Give it a shape, such as (1)");
    shape_.input = with_rank(spec_.input, rank_, "input");
    shape_.kernel = with_rank(spec_.kernel.value_or(Layout{DType::float32}), rank_, "kernel");
    set_types();
    set_lengths(listed_axes());
    set_product();
    set_output();
    return std::move(shape_);
  }

 private:
  [[nodiscard]] std::string shapes_text() const {
    return concat("input has the shape ", text_of(spec_.input.shape),
                  spec_.kernel ? " and kernel " + text_of(spec_.kernel->shape) : "");
  }

  void set_types() {
    for (const auto& layout : {std::optional(spec_.input), spec_.kernel, spec_.output}) {
      if (layout && scalar_of(layout->dtype) == Scalar::f64) shape_.precision = Scalar::f64;
    }
    if (!has_values_ && shape_.kernel.split) {
      shape_.arrays = {{"kernel.real"}, {"kernel.imag"}};
    } else {
      shape_.arrays = {{spec_.kernel ? "kernel" : ""}};
    }
    shape_.factor_arrays = static_cast<int>(shape_.arrays.size());
    bool complex = is_complex(spec_.input.dtype);
    if (spec_.load) {
      const StepSite site{"load", spec_.input.shape, complex, shape_.precision};
      shape_.load = widened(lower_step(spec_.load, site, shape_.arrays), rank_);
      complex = shape_.load->expression.imag >= 0;
    }
    shape_.real = !complex && !(has_values_ && is_complex(shape_.kernel.dtype));
  }

  std::vector<int> listed_axes() {
    const auto rank = static_cast<int>(rank_);
    if (spec_.summed_axis) shape_.summed = axis_of(*spec_.summed_axis, rank, "summed_axis");
    std::vector<int> listed = spec_.axes;
    if (listed.empty()) {
      listed.resize(rank_);
      std::iota(listed.begin(), listed.end(), 0);
    }
    std::vector<int> axes;
    for (const int given : listed) {
      const int axis = axis_of(given, rank, "axis");
      if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
        refuse("the axes name axis ", axis, " twice. List each once");
      }
      if (axis == shape_.summed) {
        refuse("summed_axis ", *spec_.summed_axis, " is also convolved. Set axes to the others");
      }
      if (shape_.input.shape[axis] == 0 || shape_.kernel.shape[axis] == 0) {
        refuse(shapes_text(), ", with length 0 along axis ", axis,
               ". Each needs at least one point");
      }
      axes.push_back(axis);
    }
    return axes;
  }

  // As in SciPy, an axis on which either has length 1 does not count.
  void check_one_holds_the_other(const std::vector<int>& axes) const {
    const auto exceeds = [&](const Shape& a, const Shape& b) {
      return std::any_of(axes.begin(), axes.end(),
                         [&](int axis) { return a[axis] > b[axis] && b[axis] > 1; });
    };
    if (exceeds(shape_.input.shape, shape_.kernel.shape) &&
        exceeds(shape_.kernel.shape, shape_.input.shape)) {
      refuse(shapes_text(), ", but mode valid needs one of them to be at least as long as the ",
             "other on every convolved axis. Use another mode");
    }
  }

  [[nodiscard]] ConvolvedAxis circular_axis(int axis, bool halved) const {
    const std::int64_t n = shape_.input.shape[axis];
    const std::int64_t m = shape_.kernel.shape[axis];
    if (has_values_ && m > n) {
      refuse(shapes_text(),
             ", but mode circular needs a kernel no longer than the input along axis ", axis,
             ". Pad the input, or use another mode");
    }
    const std::int64_t entries = halved ? n / 2 + 1 : n;
    if (!has_values_ && m != 1 && m != entries) {
      refuse(shapes_text(), ", but the spectrum has ", entries, " entries along axis ", axis,
             halved ? ", as rfftn gives for real input. Pass those, or make the input complex"
                    : ". Give the kernel as many, or 1");
    }
    return {axis, n, 0, m, 0, n};
  }

  // What wraps around may land anywhere but on the entries that are kept.
  [[nodiscard]] ConvolvedAxis linear_axis(int axis, bool halved) const {
    const std::int64_t n = shape_.input.shape[axis];
    const std::int64_t m = shape_.kernel.shape[axis];
    std::int64_t start = 0;
    std::int64_t count = n + m - 1;
    if (spec_.mode == Mode::same) {
      start = (m - 1) / 2;
      count = n;
    } else if (spec_.mode == Mode::valid) {
      start = std::min(n, m) - 1;
      count = std::abs(n - m) + 1;
    }
    if (spectrum_matters_) return {axis, next_fast_length(n + m - 1, halved), 0, m, start, count};
    const std::int64_t first = std::max<std::int64_t>(0, start - (n - 1));
    const std::int64_t used = std::min(m, start + count) - first;
    start -= first;
    const std::int64_t least = std::max(start + count, n + used - 1 - start);
    return {axis, padded_length(least, halved), first, used, start, count};
  }

  void set_lengths(std::vector<int> axes) {
    if (spec_.mode == Mode::valid) check_one_holds_the_other(axes);
    if (!spectrum_matters_) {
      // Along an axis on which the kernel has one entry, convolving is broadcasting.
      std::sort(axes.begin(), axes.end());
      const int last = axes.back();
      std::erase_if(axes, [&](int axis) { return shape_.kernel.shape[axis] == 1; });
      if (axes.empty()) axes.push_back(last);
    }
    for (int axis = 0; std::cmp_less(axis, rank_); ++axis) {
      const bool convolved = std::find(axes.begin(), axes.end(), axis) != axes.end();
      shape_.output.shape.push_back(convolved ? 1 : broadcast_length(axis));
    }
    shape_.spectrum = shape_.output.shape;
    if (shape_.summed) shape_.output.shape[*shape_.summed] = 1;
    for (const int axis : axes) {
      const bool halved = shape_.real && axis == axes.back();
      shape_.axes.push_back(spec_.mode == Mode::circular ? circular_axis(axis, halved)
                                                         : linear_axis(axis, halved));
      shape_.output.shape[axis] = shape_.axes.back().output_length;
    }
    if (axes.size() == 1 && !spectrum_matters_ && may_take_frames()) consider_frames();
  }

  // A circle needs no padding, so one that fits on chip and factors well is best taken whole. Its
  // frames wrap by a sum, and a problem has only one.
  [[nodiscard]] bool may_take_frames() const {
    constexpr std::int64_t longest_whole = 16384;
    if (spec_.mode != Mode::circular) return true;
    const std::int64_t n = shape_.axes.front().length;
    return !shape_.summed && (n > longest_whole || next_fast_length(n) != n);
  }

  [[nodiscard]] std::int64_t broadcast_length(int axis) const {
    const std::int64_t n = shape_.input.shape[axis];
    const std::int64_t m = shape_.kernel.shape[axis];
    if (n != m && n != 1 && m != 1) {
      refuse(shapes_text(), ", which do not broadcast along axis ", axis,
             ". Make the lengths equal or one of them 1, or convolve that axis too");
    }
    const std::int64_t length = n == 1 ? m : n;
    if (length == 0 && axis == shape_.summed) {
      refuse(shapes_text(), ", so summed_axis has length 0. It needs at least one channel");
    }
    return length;
  }

  // Frames of 4 to 16 times the kernel's length waste little on their overlap, and fit on chip if
  // the kernel is short.
  void consider_frames() {
    constexpr std::int64_t shortest = 1024;
    constexpr std::int64_t longest_on_chip = 8192;
    constexpr std::int64_t aligned = 16;
    ConvolvedAxis& axis = shape_.axes.front();
    const std::int64_t overlap = round_up(axis.kernel_length - 1, aligned);
    const auto unit = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(overlap)));
    const std::int64_t length = std::max(std::clamp(8 * unit, shortest, longest_on_chip), 4 * unit);
    if (axis.length <= 2 * length) return;
    // Circular correlation does not reverse its kernel, so it looks ahead.
    const bool circular = spec_.mode == Mode::circular;
    const std::int64_t lead = circular && spec_.correlate ? 0 : overlap;
    shape_.frames = {divide_up(axis.output_length, length - overlap), axis.output_start - lead};
    if (circular) shape_.frames->wrap = spec_.correlate ? -axis.length : axis.length;
    axis.length = length;
    axis.output_start = lead;
    axis.output_length = length - overlap;
  }

  void set_product() {
    Layout factors{dtype_from(shape_.precision, true), shape_.kernel.shape};
    for (const ConvolvedAxis& axis : shape_.axes) {
      const bool halved = shape_.real && &axis == &shape_.axes.back();
      shape_.spectrum[axis.axis] = halved ? axis.length / 2 + 1 : axis.length;
      factors.shape[axis.axis] = shape_.spectrum[axis.axis];
    }
    checked({factors.dtype, shape_.spectrum}, "the padded spectrum");
    shape_.factors = has_values_ ? checked(factors, "the kernel's spectrum") : shape_.kernel;
    Layout part = shape_.factors;
    if (std::exchange(part.split, false)) part.dtype = dtype_from(scalar_of(part.dtype), false);
    for (int i = 0; i < shape_.factor_arrays; ++i) shape_.arrays[i].layout = part;
    const auto product = [&](step::Expr value) {
      if (spec_.kernel) {
        step::Expr factor = step::array(shape_.arrays.front().name, part);
        if (shape_.factors.split)
          factor += std::complex(0.0, 1.0) * step::array("kernel.imag", part);
        // The other modes reverse and conjugate the kernel as they transform it.
        value *= spec_.correlate && spec_.mode == Mode::circular ? conj(factor) : factor;
      }
      if (spec_.normalize) value = where(abs(value) == 0, 0, value / abs(value));
      return spec_.spectrum ? spec_.spectrum(value) : value;
    };
    shape_.product =
        lower_step(product, {"spectrum", shape_.spectrum, true, shape_.precision}, shape_.arrays);
  }

  void set_output() {
    Shape lengths = shape_.output.shape;
    if (shape_.summed) lengths.erase(lengths.begin() + *shape_.summed);
    bool complex = !shape_.real;
    if (spec_.store) {
      const StepSite site{"store", lengths, complex, shape_.precision};
      shape_.store = widened(lower_step(spec_.store, site, shape_.arrays), rank_, shape_.summed);
      complex = shape_.store->expression.imag >= 0;
    }
    const Layout natural{dtype_from(shape_.precision, complex), lengths};
    const Layout& given = shape_.declared_output = spec_.output.value_or(natural);
    if (is_integer(given.dtype) || is_complex(given.dtype) != complex || given.shape != lengths) {
      refuse("output is ", name_of(given.dtype), ' ', text_of(given.shape), ", but the result is ",
             name_of(natural.dtype), ' ', text_of(lengths), ". Use that shape and a ",
             complex ? "complex" : "real floating", " type");
    }
    Layout& output = shape_.output = with_rank(given, lengths.size(), "output");
    if (shape_.summed) {
      output.shape.insert(output.shape.begin() + *shape_.summed, 1);
      output.strides.insert(output.strides.begin() + *shape_.summed, 0);
    }
    std::vector<runtime::Extent> steps;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      steps.push_back({output.shape[axis], output.strides[axis]});
    }
    if (output.size() > 0 && may_repeat(steps)) {
      refuse("output has the shape ", text_of(lengths), " and the strides ", text_of(given.strides),
             ", so its elements would overlap. Give each its own place");
    }
  }

  const ConvolutionSpec& spec_;
  std::size_t rank_;
  bool has_values_;
  bool spectrum_matters_;  // The result depends on the transform's axes and lengths.
  ConvolutionShape shape_;
};

}  // namespace

ConvolutionShape convolution_shape(const ConvolutionSpec& spec) { return Shaper(spec).run(); }

}  // namespace ringlet::detail
