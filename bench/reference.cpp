#include "bench/reference.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "conformance/reference.hpp"

namespace ringlet::bench {
namespace {

using conformance::reference_transform;
using conformance::Values;

// The reference is slow, so it takes a sample of the batch with about this many points.
constexpr std::int64_t checked_points = 1 << 14;

Values values_in(const Layout& layout, std::byte* memory) {
  return conformance::Elements(layout, memory, nullptr)
      .load(conformance::positions(layout, layout.shape));
}

TransformSpec real_spec(const Shape& shape, std::vector<int> axes = {}) {
  return {.kind = Transform::rfft, .input = {DType::float32, shape}, .axes = std::move(axes)};
}

Values convolved(const Case& test, const Values& signal) {
  const TransformSpec forward = real_spec(test.shape);
  const std::vector<float> kernel = test.kernel();
  const Values response = reference_transform(forward, {kernel.begin(), kernel.end()});
  Values spectrum = reference_transform(forward, signal);
  for (std::size_t k = 0; k < spectrum.size(); ++k) spectrum[k] *= response[k];
  return reference_transform(
      {.kind = Transform::irfft, .input = output_layout(forward), .lengths = test.shape}, spectrum);
}

Values powers(const Case& test, const Values& signal) {
  Values frames;
  for (std::int64_t frame = 0; frame < test.frames(); ++frame) {
    for (int i = 0; i < frame_length; ++i) {
      frames.push_back(signal[frame * frame_step + i] * static_cast<long double>(hann_weight(i)));
    }
  }
  Values bins = reference_transform(real_spec({test.frames(), frame_length}, {1}), frames);
  for (auto& bin : bins) bin = std::norm(bin);
  return bins;
}

Values expected_of(const Case& single, std::int64_t item) {
  std::vector<std::byte> memory(single.bytes(single.input()));
  fill(memory, single.recipe(), item * single.input().count * single.input().pitch);
  if (single.transforms()) {
    const TransformSpec spec = single.transform_spec();
    return reference_transform(spec, values_in(spec.input, memory.data()));
  }
  const Values signal = values_in({DType::float32, single.shape}, memory.data());
  return single.job == Job::convolution ? convolved(single, signal) : powers(single, signal);
}

}  // namespace

double sampled_error(const Case& test, std::byte* result) {
  Case single = test;
  single.batch = 1;
  const Rows rows = single.output();
  const Layout layout = test.transforms() ? output_layout(single.transform_spec())
                                          : Layout{DType::float32, {rows.count, rows.length}};
  const std::int64_t items = std::min(test.batch, 2 + checked_points / test.points());
  long double difference = 0;
  long double size = 0;
  for (std::int64_t i = 0; i < items; ++i) {
    const std::int64_t item = i * (test.batch - 1) / std::max<std::int64_t>(items - 1, 1);
    const Values found = values_in(layout, result + item * single.bytes(rows));
    const Values expected = expected_of(single, item);
    for (std::size_t k = 0; k < expected.size(); ++k) {
      difference += std::norm(found[k] - expected[k]);
      size += std::norm(expected[k]);
    }
  }
  return static_cast<double>(std::sqrt(difference / size));
}

}  // namespace ringlet::bench
