#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "bench/timing.hpp"
#include "bench/yardstick.hpp"
#include "conformance/reference.hpp"

namespace ringlet::bench {
namespace {

// The reference is slow, so it takes a sample of the batch with about this many points.
constexpr std::int64_t checked_points = 1 << 14;

template <class T>
void fill(std::byte* target, std::size_t bytes, const Recipe& recipe) {
  for (std::size_t index = 0; index < bytes / sizeof(T); ++index) {
    const auto value = static_cast<T>(input_scalar(recipe, static_cast<std::int64_t>(index)));
    std::memcpy(target + index * sizeof(T), &value, sizeof value);
  }
}

// One item of the batch that `memory` holds in `layout`.
conformance::Values item_of(Layout layout, std::byte* memory, std::int64_t item) {
  if (layout.strides.empty()) layout.strides = contiguous_strides(layout.shape);
  layout.offset += item * layout.strides[0];
  layout.shape[0] = 1;
  return conformance::Elements(layout, memory, nullptr)
      .load(conformance::positions(layout, layout.shape));
}

class HostYardstick : public Yardstick {
 public:
  explicit HostYardstick(std::size_t capacity) : input_(capacity), spare_(capacity) {}

  [[nodiscard]] std::string description() const override { return "memcpy on one host thread"; }

  void prepare(const Case& test) override {
    (test.float64 ? fill<double> : fill<float>)(input_.data(), test.bytes(test.input()),
                                                test.recipe());
  }

  double copy_seconds(const Case& test) override {
    return time_on_host([&] { std::memcpy(spare_.data(), input_.data(), test.copy_bytes()); },
                        [] {});
  }

  void load(const Case& test, const Device&, const Buffer& target) override {
    target.upload({input_.data(), test.bytes(test.input())});
  }

  double error_of(const Case& test, const Device&, const Buffer& result) override {
    result.download({spare_.data(), test.bytes(test.output())});
    const TransformSpec spec = test.transform_spec();
    Case single = test;
    single.batch = 1;
    const std::int64_t items = std::min(test.batch, 2 + checked_points / test.points());
    long double difference = 0;
    long double size = 0;
    for (std::int64_t i = 0; i < items; ++i) {
      const std::int64_t item = i * (test.batch - 1) / std::max<std::int64_t>(items - 1, 1);
      const conformance::Values found = item_of(output_layout(spec), spare_.data(), item);
      const conformance::Values expected = conformance::reference_transform(
          single.transform_spec(), item_of(spec.input, input_.data(), item));
      for (std::size_t k = 0; k < expected.size(); ++k) {
        difference += std::norm(found[k] - expected[k]);
        size += std::norm(expected[k]);
      }
    }
    return static_cast<double>(std::sqrt(difference / size));
  }

 private:
  std::vector<std::byte> input_;
  std::vector<std::byte> spare_;
};

}  // namespace

double Yardstick::seconds(const Device& device, const BoundPlan& job) {
  return time_on_host([&] { job.run(); }, [&] { device.wait(); });
}

std::unique_ptr<Yardstick> make_host_yardstick(std::size_t capacity) {
  return std::make_unique<HostYardstick>(capacity);
}

}  // namespace ringlet::bench
