// `fft`, `dct` and `dst`.
#include "ringlet/transform.hpp"

#include <array>

#include "cli/job.hpp"
#include "conformance/elements.hpp"

namespace ringlet::cli {
namespace {

struct Family {
  const char* name;
  const char* help;
  Transform forward;
  Transform inverse;
};

constexpr std::array<Family, 3> families{
    {{"fft", "Fourier transform", Transform::fft, Transform::ifft},
     {"dct", "Cosine transform", Transform::dct, Transform::idct},
     {"dst", "Sine transform", Transform::dst, Transform::idst}}};

struct Flags {
  const Family* family = nullptr;
  bool inverse = false;
  bool real = false;
  TransformSpec settings;

  // Leaves the input unset.
  [[nodiscard]] TransformSpec spec() const {
    TransformSpec spec = settings;
    spec.kind = inverse ? family->inverse : family->forward;
    if (real) spec.kind = inverse ? Transform::irfft : Transform::rfft;
    return spec;
  }
};

Flags& add_flags(Command command, const Family& family) {
  auto& flags = command.make<Flags>();
  TransformSpec& spec = flags.settings;
  flags.family = &family;
  command.add_flag("--inverse", flags.inverse, "The inverse transform");
  if (family.forward == Transform::fft) {
    command.add_flag("--real", flags.real,
                     "Real values to half a spectrum, or back with --inverse");
  } else {
    command.add_choice("--type", {"1", "2", "3", "4"}, "SciPy's type (default: 2)",
                       [&spec](std::size_t place) { spec.type = place + 1; });
  }
  command.add_axes(spec.axes,
                   "The axes to transform (default: all, or the last ones that --n covers)");
  command.add_parsed("--n,--lengths", "64,100",
                     "The length along each axis: crops, or pads with zeros",
                     "a length from 1 up for each of the axes, with commas between",
                     [&spec](const std::string& text) {
                       return read_list<std::int64_t>(text, 1, spec.lengths) &&
                              (spec.axes.empty() || spec.axes.size() == spec.lengths.size());
                     });
  command.add_enumerator("--norm", {"backward", "ortho", "forward"},
                         "Which direction is scaled (default: backward)", spec.norm);
  return flags;
}

// As in NumPy, `irfft` takes real numbers as complex ones.
DType input_type(NumberType type, Transform kind) {
  const DType dtype = floating_type_for(type);
  if (kind == Transform::rfft && is_complex(dtype)) {
    refuse("--real takes real input, but this is complex. Leave it out, or add --inverse");
  }
  if (kind != Transform::irfft) return dtype;
  return conformance::complex_type(dtype == DType::float16 ? DType::float32 : dtype);
}

std::int64_t largest_prime_factor(std::int64_t number) {
  for (std::int64_t factor = 2; factor * factor <= number;) {
    number % factor == 0 ? number /= factor : ++factor;
  }
  return number;
}

// On the CPU a prime length takes nine lines or more of tables and scratch, beside its input and
// its result. Planning fills the tables, so it would run out of memory before it could tell.
void require_room_for_primes(const TransformSpec& spec, const Device& device) {
  const Layout result = output_layout(spec);
  if (result.size() == 0 || device.info().backend != Backend::cpu) return;
  const std::int64_t rank = std::ssize(result.shape);
  const std::int64_t listed = std::ssize(spec.lengths.empty() ? spec.input.shape : spec.lengths);
  const std::int64_t count = spec.axes.empty() ? listed : std::ssize(spec.axes);
  const double point_bytes = conformance::part_type(result.dtype) == DType::float64 ? 16 : 8;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t axis = (rank + (spec.axes.empty() ? i - count : spec.axes[i])) % rank;
    const Shape& whole = spec.kind == Transform::irfft ? result.shape : spec.input.shape;
    std::int64_t length = spec.lengths.empty() ? whole[axis] : spec.lengths[i];
    // Type 1 has a period of its own.
    if (spec.type == 1)
      length += spec.kind == Transform::dct || spec.kind == Transform::idct ? -1 : 1;
    const std::int64_t prime = largest_prime_factor(length);
    require_memory(11 * point_bytes * static_cast<double>(prime),
                   "a length with the prime factor " + std::to_string(prime));
  }
}

Plan plan_within_memory(const TransformSpec& spec, const Device& device) {
  require_room_for_primes(spec, device);
  return plan_transform(spec, device);
}

void transform_file(TransformSpec spec, const FileJob& job) {
  const ArrayOutput output(job.output_path, job.format);
  const StoredArray stored = job.read({job.input_path}).front();
  const Input input(stored, input_type(stored.type, spec.kind));
  spec.input = input.layout;

  // As in SciPy, float16 gives single precision. A .npy file has no complex type of two halves.
  Layout result = output_layout(spec);
  if (result.dtype == DType::float16) result.dtype = DType::float32;
  if (result.dtype == DType::complex32) result.dtype = DType::complex64;
  spec.output = result;
  job.save({input}, result, output,
           [&](const Device& device) { return plan_within_memory(spec, device); });
}

void act_on_shape(TransformSpec spec, const ShapedJob& job) {
  const bool complex =
      spec.kind == Transform::fft || spec.kind == Transform::ifft || spec.kind == Transform::irfft;
  spec.input = {job.dtype.value_or(complex ? DType::complex64 : DType::float32), job.shape};
  if (spec.in_place && spec.kind == Transform::rfft) {
    spec.input = padded_real_layout(spec.input.dtype, job.shape);
  }
  job.act_on(spec, plan_within_memory);
}

}  // namespace

void add_transforms(Command program) {
  for (const Family& family : families) {
    Command command = program.add_command(family.name, family.help);
    const Flags& flags = add_flags(command, family);
    auto& job = command.make<FileJob>();
    command.add_path("IN", job.input_path, any_input);
    job.add_output(command);
    job.add_input_flags(command);
    command.on_run([&] { transform_file(flags.spec(), job); });
  }
}

void add_shaped_transforms(Command group, Purpose purpose) {
  for (const Family& family : families) {
    Command command = group.add_command(family.name, family.help);
    auto& job = command.make<ShapedJob>();
    job.add_flags(command, purpose);
    Flags& flags = add_flags(command, family);
    if (purpose != Purpose::bench)
      command.add_flag("--in-place", flags.settings.in_place, "Over the input");
    command.on_run([&] { act_on_shape(flags.spec(), job); });
  }
}

}  // namespace ringlet::cli
