#include "ringlet/fft.hpp"

#include <cstring>
#include <new>

#include "api/layout.hpp"
#include "api/planning.hpp"
#include "runtime/host_copy.hpp"

namespace ringlet::detail {
namespace {

Shape lengths_from(std::optional<std::int64_t> n) { return n ? Shape{*n} : Shape{}; }

// The type that a plan takes for such input: integers become float64, as in NumPy, and the input of
// `irfft` becomes complex.
DType promoted(DType dtype, Transform kind) {
  return dtype_from(is_integer(dtype) ? Scalar::f64 : scalar_of(dtype),
                    is_complex(dtype) || kind == Transform::irfft);
}

runtime::Region region_of(const Layout& layout, int element_bytes) {
  const Layout whole = checked(layout, "input");
  const auto spacing = static_cast<std::int64_t>(size_of(layout.dtype));
  runtime::Region region{.element_bytes = element_bytes, .offset = layout.offset * spacing};
  for (std::size_t axis = 0; axis < whole.shape.size(); ++axis) {
    region.item.push_back({whole.shape[axis], whole.strides[axis] * spacing});
  }
  return region;
}

// A C-order copy of real `input`, as the wider `dtype`.
std::vector<std::byte> widened(const Anchored& input, DType dtype) {
  const Layout layout{dtype, input.layout.shape};
  std::vector<std::byte> values(layout.bytes());
  if (values.empty()) return values;
  if (input.data == nullptr) refuse("input is a null pointer");
  // Each lands at the start of its new element, and so a float is already its real part.
  const auto bytes = static_cast<int>(size_of(input.layout.dtype));
  runtime::copy_items(static_cast<const std::byte*>(input.data), region_of(input.layout, bytes),
                      values.data(), region_of(layout, bytes), 0, 1);
  if (!is_integer(input.layout.dtype)) return values;
  const std::size_t spacing = size_of(dtype);
  for (std::size_t place = 0; place < values.size(); place += spacing) {
    std::uint16_t word = 0;
    std::memcpy(&word, &values[place], sizeof word);
    const double value = bytes == 1 ? std::to_integer<std::uint16_t>(values[place]) : word;
    std::memcpy(&values[place], &value, sizeof value);
  }
  return values;
}

std::string key_of(const TransformSpec& spec) {
  const Shape settings{static_cast<int>(spec.kind), static_cast<int>(spec.norm),
                       spec.type.value_or(0),       spec.type ? 1 : 0,
                       spec.orthogonalize ? 1 : 0,  spec.orthogonalize == true ? 1 : 0};
  return text_of(settings) + text_of({spec.axes.begin(), spec.axes.end()}) + text_of(spec.lengths) +
         detail::key_of(spec.input);
}

}  // namespace

TransformSpec spec_of(Transform kind, const FftOptions& options) {
  return spec_of(kind, FftnOptions{lengths_from(options.n), {options.axis}, options.norm});
}

TransformSpec spec_of(Transform kind, const FftnOptions& options) {
  return {.kind = kind, .axes = options.axes, .lengths = options.s, .norm = options.norm};
}

TransformSpec spec_of(Transform kind, const DctOptions& options) {
  return spec_of(kind, DctnOptions{options.type,
                                   lengths_from(options.n),
                                   {options.axis},
                                   options.norm,
                                   options.orthogonalize});
}

TransformSpec spec_of(Transform kind, const DctnOptions& options) {
  TransformSpec spec = spec_of(kind, FftnOptions{options.s, options.axes, options.norm});
  spec.type = options.type;
  spec.orthogonalize = options.orthogonalize;
  return spec;
}

FftnOptions on_two_axes(FftnOptions options) {
  if (options.axes.empty()) options.axes = {-2, -1};
  return options;
}

void transform(const AnyView& input, TransformSpec spec, const Device& device,
               const std::function<HostSpan(const Shape&)>& allocate) {
  const Anchored source = anchored(input, "input");
  const DType dtype = promoted(source.layout.dtype, spec.kind);
  const bool widen = dtype != source.layout.dtype;
  spec.input = widen ? Layout{dtype, source.layout.shape} : source.layout;
  const Plan plan = cached_plan(key_of(spec), device, [&] { return task_of(spec); });
  const std::vector<Argument>& arguments = plan.arguments();
  try {
    const std::vector<std::byte> copy = widen ? widened(source, dtype) : std::vector<std::byte>();
    plan.run({{widen ? copy.data() : source.data, arguments[0].bytes},
              allocate(arguments[1].layout.shape)});
  } catch (const std::bad_alloc&) {
    fail(ErrorCode::out_of_memory, "there is no room in host memory for a result of shape ",
         text_of(arguments[1].layout.shape));
  }
}

}  // namespace ringlet::detail
