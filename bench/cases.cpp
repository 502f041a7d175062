#include "bench/cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "conformance/elements.hpp"

namespace ringlet::bench {
namespace {

constexpr int result_floats = 4;
constexpr std::int64_t signal_samples = 160000;

Shape batched(const Case& test) {
  Shape shape{test.batch};
  shape.insert(shape.end(), test.shape.begin(), test.shape.end());
  return shape;
}

Rows side_of(const Case& test, bool spectrum) {
  const std::int64_t length = test.shape.back();
  const std::int64_t count = test.batch * test.points() / length;
  if (test.job == Job::complex) return {count, 2 * length, 2 * length};
  if (test.job == Job::spectrogram && spectrum) {
    return {test.batch * test.frames(), frame_length / 2 + 1, frame_length / 2 + 1};
  }
  if (test.job != Job::real) return {count, length, length};
  const std::int64_t half = 2 * (length / 2 + 1);
  return {count, spectrum ? half : length, spectrum || test.in_place ? half : length};
}

std::optional<Case> parse_case(const std::string& line) {
  Case test{.groups = {"", "suite"}};
  std::string kind;
  std::string precision;
  std::string shape;
  std::istringstream fields(line);
  if (!(fields >> test.groups[0] >> kind >> precision >> shape >> test.batch)) return std::nullopt;
  test.job = kind == "r2c" ? Job::real : Job::complex;
  test.float64 = precision == "f64";
  std::istringstream lengths(shape);
  for (std::int64_t length = 0; lengths >> length && length > 0; lengths.ignore()) {
    test.shape.push_back(length);
  }
  if (std::string mark; fields >> mark && mark == "yes") test.groups.emplace_back("vulkan-suite");
  const bool understood =
      test.kind_name() == kind && test.precision_name() == precision && test.shape_name() == shape;
  return understood && test.batch > 0 ? std::optional(test) : std::nullopt;
}

void add_lone_cases(std::vector<Case>& cases, const char* group, Clock clock) {
  const auto add = [&](Job job, bool float64, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) {
      cases.push_back(
          {.groups = {group}, .job = job, .float64 = float64, .shape = shape, .clock = clock});
    }
  };
  add(Job::complex, false,
      {{64}, {256}, {1000}, {1009}, {1024}, {4096}, {16384}, {48000}, {65536}});
  add(Job::complex, false, {{1 << 20}, {32, 32}, {64, 64}, {128, 128}, {512, 512}, {32, 32, 32}});
  add(Job::real, false, {{1024}, {4096}, {48000}, {256, 256}});
  add(Job::complex, true, {{1024}, {4096}});
}

}  // namespace

bool Case::in_group(const std::string& group) const {
  return std::find(groups.begin(), groups.end(), group) != groups.end();
}

std::string Case::kind_name() const {
  if (registers()) return "pairs";
  if (!is_fourier()) return job == Job::cosine ? "dct2" : job == Job::convolution ? "r2r" : "power";
  return job == Job::complex ? "c2c" : inverse ? "c2r" : "r2c";
}

std::string Case::shape_name() const {
  std::string name;
  for (const std::int64_t length : shape)
    name += (name.empty() ? "" : "x") + std::to_string(length);
  return name;
}

std::int64_t Case::points() const { return conformance::product(shape); }

Rows Case::input() const {
  return registers() ? Rows{2 * batch, points(), points()} : side_of(*this, inverse);
}

Rows Case::output() const {
  return registers() ? Rows{batch, result_floats, result_floats} : side_of(*this, !inverse);
}

std::size_t Case::bytes(const Rows& rows) const { return rows.count * rows.pitch * scalar_bytes(); }

std::size_t Case::copy_bytes() const {
  return (input().count * input().length + output().count * output().length) * scalar_bytes() / 2;
}

Recipe Case::recipe() const {
  if (job == Job::whole_pixel) return {Recipe::Kind::whole_pixel_images, false, shape[0], batch};
  if (job == Job::sub_pixel) return {Recipe::Kind::sub_pixel_images, false, shape[0], batch};
  if (job == Job::real && inverse) return {Recipe::Kind::half_spectra, float64, input().length};
  return {Recipe::Kind::noise, float64};
}

TransformSpec Case::transform_spec() const {
  if (job == Job::cosine) {
    return {.kind = Transform::dct, .input = {DType::float32, batched(*this)}, .lengths = shape};
  }
  // Unscaled, as cuFFT is. But in place each run transforms the last one's result, which must not
  // overflow.
  const Norm norm = in_place ? Norm::ortho : inverse ? Norm::forward : Norm::backward;
  TransformSpec spec{.kind = inverse ? Transform::ifft : Transform::fft,
                     .input = {float64 ? DType::complex128 : DType::complex64, batched(*this)},
                     .lengths = shape,
                     .norm = norm,
                     .in_place = in_place};
  if (job == Job::complex) return spec;
  spec.kind = inverse ? Transform::irfft : Transform::rfft;
  const DType real = float64 ? DType::float64 : DType::float32;
  if (inverse) {
    spec.input.shape.back() = shape.back() / 2 + 1;
  } else {
    spec.input = in_place ? padded_real_layout(real, batched(*this)) : Layout{real, batched(*this)};
  }
  return spec;
}

double Case::scale() const { return in_place ? 1 / std::sqrt(static_cast<double>(points())) : 1; }

RegistrationSpec Case::registration_spec() const {
  const Layout images{DType::float32, batched(*this)};
  return {.reference = images, .moved = images, .batch = true, .subpixel = job == Job::sub_pixel};
}

StftSpec Case::spectrogram_spec() const {
  // Frames come first, as they do in the memory of both peers.
  return {.kind = ShortTime::spectrogram,
          .input = {DType::float32, batched(*this)},
          .framing = {.window_length = frame_length,
                      .step = frame_step,
                      .scaling = Scaling::none,
                      .frames_first = true}};
}

ConvolutionSpec Case::convolution_spec() const {
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 1);
  return {.input = {DType::float32, batched(*this)},
          .kernel = Layout{DType::float32, shape},
          .mode = ConvolutionMode::circular,
          .axes = axes,
          .kernel_form = KernelForm::prepared};
}

std::vector<float> Case::kernel() const {
  std::vector<float> weights(points());
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<float>(noise(~i));
  return weights;
}

void fill(std::span<std::byte> target, const Recipe& recipe, std::int64_t first) {
  const auto with = [&](auto value) {
    for (std::size_t at = 0; at < target.size(); at += sizeof value) {
      value = static_cast<decltype(value)>(input_scalar(recipe, first++));
      std::memcpy(&target[at], &value, sizeof value);
    }
  };
  recipe.float64 ? with(0.0) : with(0.0F);
}

std::vector<Case> read_suite(std::istream& table) {
  std::vector<Case> cases;
  for (std::string line; std::getline(table, line);) {
    if (line.empty() || line.starts_with("class\t")) continue;
    const std::optional<Case> test = parse_case(line);
    if (!test) {
      throw std::invalid_argument(
          "cannot read the case '" + line +
          "'. Write a class, c2c or r2c, f32 or f64, a shape such as 64x64, "
          "and a batch");
    }
    cases.push_back(*test);
  }
  return cases;
}

std::vector<Case> cases_beyond_suite() {
  std::vector<Case> cases;
  for (std::int64_t length = 2; length <= 8192; length *= 2) {
    cases.push_back({{"pow2-sweep"}, Job::complex, false, {length}, full_bytes / 8 / length});
  }
  for (const Job job : {Job::whole_pixel, Job::sub_pixel}) {
    for (std::int64_t side = 32; side <= 1024; side *= 2) {
      const char* group = job == Job::whole_pixel ? "whole-pixel" : "sub-pixel";
      cases.push_back({{group}, job, false, {side, side}, full_bytes / 8 / side / side});
    }
  }
  const auto add_real = [&](const char* group, Job job, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) {
      cases.push_back({{group}, job, false, shape, full_bytes / 4 / conformance::product(shape)});
    }
  };
  add_real("conv-short", Job::convolution, {{1024}, {2048}, {4096}, {8192}, {16384}});
  add_real("conv-large", Job::convolution,
           {{65536}, {1 << 20}, {128, 128}, {1024, 1024}, {128, 128, 128}});
  add_real("spectrogram", Job::spectrogram, {{signal_samples}});
  add_real("dct", Job::cosine, {{4096}, {1024, 1024}});
  add_lone_cases(cases, "lone", Clock::waited);
  add_lone_cases(cases, "lone-queued", Clock::queued);
  return cases;
}

}  // namespace ringlet::bench
