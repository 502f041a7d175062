// The C interface: specifications, and the plans made of them.
#include <array>

#include "c/bridge.hpp"
#include "ringlet/ringlet.hpp"

struct ringlet_stream_filter {
  ringlet::DType dtype;
  ringlet::detail::Stream stream;
};

namespace ringlet::c {
namespace {

using step::Expr;

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

// C has the same numbers as C++, from `first`.
template <class Enum>
Enum enumerator(int number, Enum last, const char* name, int first = 0) {
  if (number < first || number > first + static_cast<int>(last)) {
    refuse(name, " is ", number, ", which is none of the constants that ringlet.h has for it");
  }
  return static_cast<Enum>(number - first);
}

template <class T>
std::optional<T> unless_zero(T number) {
  return number == 0 ? std::nullopt : std::optional(number);
}

std::optional<bool> choice_of(ringlet_choice choice, const char* name) {
  if (enumerator(choice, int{RINGLET_NO}, name) == RINGLET_DEFAULT) return std::nullopt;
  return choice == RINGLET_YES;
}

Shape list_of(const ringlet_list& list, const char* name) {
  const std::span values = array_of(list.values, list.count, name);
  return {values.begin(), values.end()};
}

std::vector<int> axes_of(const ringlet_list& list) {
  std::vector<int> axes;
  for (const std::int64_t axis : list_of(list, "axes.values")) {
    if (!std::in_range<int>(axis)) refuse("axis ", axis, " is out of range");
    axes.push_back(static_cast<int>(axis));
  }
  return axes;
}

Layout layout_of(const ringlet_layout& layout, const char* name) {
  return {dtype_of(layout.dtype, name),
          list_of({layout.rank, layout.shape}, concat(name, ".shape").c_str()),
          list_of({layout.strides != nullptr ? layout.rank : 0, layout.strides}, name),
          layout.offset, layout.split != 0};
}

std::optional<Layout> layout_if_set(const ringlet_layout& layout, const char* name) {
  if (layout.dtype == 0 && layout.rank == 0 && layout.shape == nullptr &&
      layout.strides == nullptr && layout.offset == 0 && layout.split == 0) {
    return std::nullopt;
  }
  return layout_of(layout, name);
}

// Nothing for a node that depends on the element.
std::optional<Expr> leaf_of(const ringlet_step_node& node) {
  if (node.operation == RINGLET_STEP_NUMBER) {
    if (node.imag != 0) refuse("a step's number has imag set. Use RINGLET_STEP_COMPLEX_NUMBER");
    return node.real;
  }
  if (node.operation == RINGLET_STEP_COMPLEX_NUMBER) return std::complex(node.real, node.imag);
  if (node.operation == RINGLET_STEP_INDEX) return step::index(node.axis);
  if (node.operation != RINGLET_STEP_ARRAY) return std::nullopt;
  if ((node.data == nullptr) == (node.name == nullptr)) {
    refuse("a step's array needs either data or a name");
  }
  const Layout layout = layout_of(node.layout, "a step's array");
  return node.name != nullptr ? step::array(node.name, layout) : step::array({node.data, layout});
}

Expr result_of(const ringlet_step_node& node, const std::vector<Expr>& earlier, const char* name) {
  using namespace step;  // NOLINT(google-build-using-namespace)
  // Both are in the order of ringlet.h.
  constexpr std::array<Expr (*)(const Expr&), 14> unary{operator-, real, imag, conj, abs, norm, exp,
                                                        sqrt, log, log10, sin, cos,
                                                        floor, operator!};
  constexpr std::array<Expr (*)(const Expr&, const Expr&), 14>
      binary{operator+, operator-, operator*, operator/, min, max, operator==, operator!=
             ,
             operator<, operator<=, operator>, operator>=, operator&&, operator|| };
  const auto operand = [&](int place) -> const Expr& {
    const int position = node.operands[place];
    if (position < 0 || position >= std::ssize(earlier)) {
      refuse("node ", earlier.size(), " of ", name, " has the operand ", position,
             ". Give the position of an earlier node");
    }
    return earlier[position];
  };
  const int operation = node.operation;
  if (operation >= RINGLET_STEP_NEGATE && operation <= RINGLET_STEP_NOT) {
    return unary.at(operation - RINGLET_STEP_NEGATE)(operand(0));
  }
  if (operation >= RINGLET_STEP_ADD && operation <= RINGLET_STEP_OR) {
    return binary.at(operation - RINGLET_STEP_ADD)(operand(0), operand(1));
  }
  if (operation == RINGLET_STEP_WHERE) return where(operand(0), operand(1), operand(2));
  refuse("node ", earlier.size(), " of ", name, " has the operation ", operation,
         ". Use a RINGLET_STEP_ constant");
}

// Leaves are made once, so that an array is copied once however often the function is called.
step::Function function_of(const ringlet_step& given, const char* name) {
  if (given.count == 0) return {};
  std::vector<std::pair<ringlet_step_node, std::optional<Expr>>> nodes;
  for (const ringlet_step_node& node : array_of(given.nodes, given.count, name)) {
    nodes.emplace_back(node, leaf_of(node));
  }
  return [nodes = std::move(nodes), name](const Expr& value) {
    std::vector<Expr> results;
    for (const auto& [node, leaf] : nodes) {
      const bool is_given = leaf || node.operation == RINGLET_STEP_VALUE;
      results.push_back(is_given ? leaf.value_or(value) : result_of(node, results, name));
    }
    return results.back();
  };
}

TransformSpec converted(const ringlet_transform_spec& spec) {
  return {.kind = enumerator(spec.kind, Transform::idst, "kind"),
          .input = layout_of(spec.input, "input"),
          .output = layout_if_set(spec.output, "output"),
          .axes = axes_of(spec.axes),
          .lengths = list_of(spec.lengths, "lengths.values"),
          .norm = enumerator(spec.norm, Norm::forward, "norm"),
          .type = unless_zero(spec.type),
          .orthogonalize = choice_of(spec.orthogonalize, "orthogonalize"),
          .in_place = spec.in_place != 0,
          .load = function_of(spec.load, "load"),
          .store = function_of(spec.store, "store")};
}

ConvolutionSpec converted(const ringlet_convolution_spec& spec) {
  if (spec.kernel_data != nullptr) {
    refuse("kernel_data is set, but only ringlet_plan_convolution keeps a kernel. Leave it NULL");
  }
  return {
      .input = layout_of(spec.input, "input"),
      .kernel = layout_if_set(spec.kernel, "kernel"),
      .output = layout_if_set(spec.output, "output"),
      .mode = enumerator(spec.mode, ConvolutionMode::circular, "mode"),
      .axes = axes_of(spec.axes),
      .summed_axis = spec.summed_axis != nullptr ? std::optional(*spec.summed_axis) : std::nullopt,
      .correlate = spec.correlate != 0,
      .normalize = spec.normalize != 0,
      .kernel_form = enumerator(spec.kernel_form, KernelForm::spectrum, "kernel_form"),
      .load = function_of(spec.load, "load"),
      .spectrum = function_of(spec.spectrum, "spectrum"),
      .store = function_of(spec.store, "store")};
}

StftSpec converted(const ringlet_stft_spec& spec) {
  Framing framing{.window_length = unless_zero(spec.window_length),
                  .step = unless_zero(spec.step),
                  .n = unless_zero(spec.n),
                  .centered = choice_of(spec.centered, "centered"),
                  .sample_rate = unless_zero(spec.sample_rate),
                  .frames_first = spec.frames_first != 0,
                  .signal_length = unless_zero(spec.signal_length)};
  if (spec.scaling != 0) framing.scaling = enumerator(spec.scaling, Scaling::density, "scaling", 1);
  if (spec.window != nullptr) {
    if (spec.window_length < 1) refuse("window is set, so window_length must count its weights");
    framing.window.assign(spec.window, spec.window + spec.window_length);
  }
  return {enumerator(spec.kind, ShortTime::spectrogram, "kind"), layout_of(spec.input, "input"),
          layout_if_set(spec.output, "output"), std::move(framing)};
}

RegistrationSpec converted(const ringlet_registration_spec& spec) {
  return {.reference = layout_of(spec.reference, "reference"),
          .moved = layout_of(spec.moved, "moved"),
          .batch = spec.batch != 0,
          .subpixel = spec.whole_pixel == 0,
          .max_shift = list_of(spec.max_shift, "max_shift.values"),
          .window = list_of(spec.window, "window.values"),
          .step = list_of(spec.step, "step.values")};
}

SortSpec converted(const ringlet_sort_spec& spec) {
  SortSpec result{.kind = enumerator(spec.kind, Sort::keys_and_indices, "kind"),
                  .key_type = dtype_of(spec.key_type, "key_type"),
                  .shape = list_of(spec.shape, "shape.values"),
                  .descending = spec.descending != 0,
                  .value_bytes = spec.value_bytes,
                  .in_place = spec.in_place != 0,
                  .counted = spec.counted != 0};
  const auto width = static_cast<int>(8 * size_of(result.key_type));
  result.bits = {spec.begin_bit, unless_zero(spec.end_bit).value_or(width)};
  if (spec.index_type != 0) result.index_type = dtype_of(spec.index_type, "index_type");
  if (spec.offset_type != 0) result.offset_type = dtype_of(spec.offset_type, "offset_type");
  if (spec.offset_count < 0) refuse("offset_count is ", spec.offset_count, ", which is negative");
  if (spec.offset_count > 0) result.segments = spec.offset_count - 1;
  return result;
}

template <class Given>
auto spec_of(const Given* given, const ringlet_plan_options* given_options) {
  auto spec = converted(sized(&required(given, "spec"), "spec"));
  const ringlet_plan_options options = sized(given_options, "options");
  if (options.max_scratch_bytes != nullptr) spec.max_scratch_bytes = *options.max_scratch_bytes;
  if constexpr (requires { spec.tune; }) {
    spec.tune = {options.tune_seconds, options.tune_again != 0};
  } else if (options.tune_seconds != 0 || options.tune_again != 0) {
    refuse("tune_seconds or tune_again is set, but this job has nothing to tune. Leave them zero");
  }
  return spec;
}

template <class Given>
ringlet_status explain_job(const char* profile, const Given* spec,
                           const ringlet_plan_options* options, int flags, char** text) {
  return answer(text, "text", [&] {
    return copy_for_caller(
        explain(spec_of(spec, options), &required(profile, "profile"), explain_options(flags)));
  });
}

AnyView view_of(const void* data, const ringlet_layout* layout, const char* name) {
  return {data, layout_of(required(layout, "layout"), name)};
}

detail::Allocate within(void* output, std::size_t bytes, DType dtype) {
  return [=](const Shape& shape) {
    const std::size_t needed = Layout{dtype, shape}.bytes();
    if (bytes < needed) refuse("output holds ", bytes, " bytes, but the result needs ", needed);
    return HostSpan(array_of(static_cast<std::byte*>(output), needed, "output"));
  };
}

}  // namespace

// With C linkage, these are the functions that ringlet.h declares.
extern "C" {

ringlet_status ringlet_plan_transform(const ringlet_device* device,
                                      const ringlet_transform_spec* spec,
                                      const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan",
                [&] { return plan_transform(spec_of(spec, options), device_of(device)); });
}

ringlet_status ringlet_plan_convolution(const ringlet_device* device,
                                        const ringlet_convolution_spec* spec,
                                        const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan", [&] {
    ringlet_convolution_spec given = sized(&required(spec, "spec"), "spec");
    given.size = sizeof given;
    const void* data = std::exchange(given.kernel_data, nullptr);
    if (data == nullptr) return plan_convolution(spec_of(&given, options), device_of(device));
    const ringlet_layout kernel = std::exchange(given.kernel, {});
    return plan_convolution(spec_of(&given, options), view_of(data, &kernel, "kernel"),
                            device_of(device));
  });
}

ringlet_status ringlet_plan_kernel(const ringlet_device* device,
                                   const ringlet_convolution_spec* spec,
                                   const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan",
                [&] { return plan_kernel(spec_of(spec, options), device_of(device)); });
}

ringlet_status ringlet_plan_stft(const ringlet_device* device, const ringlet_stft_spec* spec,
                                 const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan", [&] { return plan_stft(spec_of(spec, options), device_of(device)); });
}

ringlet_status ringlet_plan_registration(const ringlet_device* device,
                                         const ringlet_registration_spec* spec,
                                         const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan",
                [&] { return plan_registration(spec_of(spec, options), device_of(device)); });
}

ringlet_status ringlet_plan_sort(const ringlet_device* device, const ringlet_sort_spec* spec,
                                 const ringlet_plan_options* options, ringlet_plan** plan) {
  return create(plan, "plan", [&] { return plan_sort(spec_of(spec, options), device_of(device)); });
}

ringlet_status ringlet_explain_transform(const char* profile, const ringlet_transform_spec* spec,
                                         const ringlet_plan_options* options, int flags,
                                         char** text) {
  return explain_job(profile, spec, options, flags, text);
}

ringlet_status ringlet_explain_convolution(const char* profile,
                                           const ringlet_convolution_spec* spec,
                                           const ringlet_plan_options* options, int flags,
                                           char** text) {
  return explain_job(profile, spec, options, flags, text);
}

ringlet_status ringlet_explain_stft(const char* profile, const ringlet_stft_spec* spec,
                                    const ringlet_plan_options* options, int flags, char** text) {
  return explain_job(profile, spec, options, flags, text);
}

ringlet_status ringlet_explain_registration(const char* profile,
                                            const ringlet_registration_spec* spec,
                                            const ringlet_plan_options* options, int flags,
                                            char** text) {
  return explain_job(profile, spec, options, flags, text);
}

ringlet_status ringlet_explain_sort(const char* profile, const ringlet_sort_spec* spec,
                                    const ringlet_plan_options* options, int flags, char** text) {
  return explain_job(profile, spec, options, flags, text);
}

ringlet_status ringlet_next_fast_length(int64_t length, int real, int64_t* fast) {
  return answer(fast, "fast", [&] { return next_fast_length(length, real != 0); });
}

ringlet_status ringlet_stream_filter_create(const ringlet_device* device, ringlet_dtype dtype,
                                            const void* kernel, const ringlet_layout* layout,
                                            ringlet_stream_filter** filter) {
  return answer(filter, "filter", [&] {
    if (dtype != RINGLET_FLOAT32 && dtype != RINGLET_FLOAT64 && dtype != RINGLET_COMPLEX64 &&
        dtype != RINGLET_COMPLEX128) {
      refuse("dtype is ", dtype, ". Use RINGLET_FLOAT32, _FLOAT64, _COMPLEX64 or _COMPLEX128");
    }
    const DType type = dtype_of(dtype, "dtype");
    return new ringlet_stream_filter{type,
                                     {view_of(kernel, layout, "kernel"), type, device_of(device)}};
  });
}

ringlet_status ringlet_stream_filter_push(ringlet_stream_filter* filter, const void* block,
                                          const ringlet_layout* layout, void* output,
                                          size_t bytes) {
  return guarded([&] {
    auto& [dtype, stream] = required(filter, "filter");
    stream.push(view_of(block, layout, "block"), within(output, bytes, dtype));
  });
}

ringlet_status ringlet_stream_filter_flush(ringlet_stream_filter* filter, void* output,
                                           size_t bytes) {
  return guarded([&] {
    auto& [dtype, stream] = required(filter, "filter");
    stream.flush(within(output, bytes, dtype));
  });
}

void ringlet_stream_filter_destroy(ringlet_stream_filter* filter) { delete filter; }

}  // extern "C"
}  // namespace ringlet::c
