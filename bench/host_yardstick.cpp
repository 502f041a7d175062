#include <cstring>
#include <vector>

#include "bench/reference.hpp"
#include "bench/timing.hpp"
#include "bench/yardstick.hpp"

namespace ringlet::bench {
namespace {

class HostYardstick : public Yardstick {
 public:
  explicit HostYardstick(std::size_t capacity) : input_(capacity), spare_(capacity) {}

  [[nodiscard]] std::string description() const override { return "memcpy on one host thread"; }

  void prepare(const Case& test) override {
    fill({input_.data(), test.bytes(test.input())}, test.recipe());
  }

  double copy_seconds(const Case& test) override {
    return time_on_host(
        test.clock, [&] { std::memcpy(spare_.data(), input_.data(), test.copy_bytes()); }, [] {});
  }

  void load(const Case& test, const Device&, const Buffer& target) override {
    target.upload({input_.data(), test.bytes(test.input())});
  }

  double error_of(const Case& test, const Device&, const Buffer& result) override {
    result.download({spare_.data(), test.bytes(test.output())});
    return sampled_error(test, spare_.data());
  }

 private:
  std::vector<std::byte> input_;
  std::vector<std::byte> spare_;
};

}  // namespace

double Yardstick::seconds(const Case& test, const Device& device, const BoundPlan& job) {
  return time_on_host(
      test.clock, [&] { job.run(); }, [&] { device.wait(); });
}

std::unique_ptr<Yardstick> make_host_yardstick(std::size_t capacity) {
  return std::make_unique<HostYardstick>(capacity);
}

}  // namespace ringlet::bench
