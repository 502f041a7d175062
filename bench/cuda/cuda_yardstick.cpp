#include <cufft.h>

#include <cmath>
#include <stdexcept>

#include "bench/cuda/cufft_peers.hpp"
#include "bench/cuda/kernels.hpp"
#include "bench/reference.hpp"
#include "ringlet/cuda.hpp"

namespace ringlet::bench {
namespace {

bool is_cuda(const Device& device) { return device.info().backend == Backend::cuda; }

// Data stays on the card, except on its way to and from Vulkan.
class CudaYardstick : public Yardstick {
 public:
  CudaYardstick(int ordinal, std::size_t capacity)
      : space_{.card = Card(ordinal)}, capacity_(capacity) {
    for (Allocation* memory : {&space_.input, &space_.expected, &space_.spare}) {
      space_.card.start_clearing(memory->reserve(capacity), capacity);
    }
    space_.card.wait();
  }

  [[nodiscard]] std::string description() const override {
    int version = 0;
    cufftGetVersion(&version);
    return "cudaMemcpyAsync on the card; cuFFT " + std::to_string(version);
  }

  [[nodiscard]] std::string peer_name() const override { return "cuFFT"; }
  std::unique_ptr<Peer> plan_peer(const Case& test) override { return plan_cufft(test, space_); }

  void prepare(const Case& test) override {
    space_.has_expected = false;
    space_.card.use_clock(test.clock);
    const Rows rows = test.input();
    launch_fill(space_.card.stream(), space_.input.data(), rows.count * rows.pitch, test.recipe());
    space_.card.wait();
  }

  double copy_seconds(const Case& test) override {
    return space_.card.time([&] {
      space_.card.start_copy(space_.spare.data(), space_.input.data(), test.copy_bytes());
    });
  }

  void load(const Case& test, const Device& device, const Buffer& target) override {
    const std::size_t bytes = test.bytes(test.input());
    if (is_cuda(device)) return space_.card.copy(cuda::pointer(target), space_.input.data(), bytes);
    space_.card.copy(staging_.reserve(capacity_), space_.input.data(), bytes);
    target.upload({staging_.data(), bytes});
  }

  double seconds(const Case& test, const Device& device, const BoundPlan& job) override {
    if (!is_cuda(device)) return Yardstick::seconds(test, device, job);
    return space_.card.time([&] { cuda::enqueue(job, space_.card.stream()); });
  }

  double error_of(const Case& test, const Device& device, const Buffer& result) override {
    const Rows rows = test.output();
    if (test.job == Job::cosine) {
      result.download({staging_.reserve(capacity_), test.bytes(rows)});
      return sampled_error(test, staging_.data());
    }
    if (!space_.has_expected) throw std::runtime_error("cuFFT gave no result to compare with");
    if (!is_cuda(device)) {
      result.download({staging_.reserve(capacity_), test.bytes(rows)});
      space_.card.copy(space_.spare.data(), staging_.data(), test.bytes(rows));
    }
    const Comparison comparison{
        .found = is_cuda(device) ? cuda::pointer(result) : space_.spare.data(),
        .expected = space_.expected.data(),
        .scale = test.scale(),
        .float64 = test.float64,
        .scalars = rows.count * rows.pitch,
        .length = rows.length,
        .pitch = rows.pitch};
    std::array<double, 2> sums{};
    auto* const device_sums = reinterpret_cast<double*>(space_.figures.reserve(sizeof sums));
    space_.card.start_clearing(device_sums, sizeof sums);
    launch_compare(space_.card.stream(), comparison, device_sums);
    space_.card.copy(sums.data(), device_sums, sizeof sums);
    return std::sqrt(sums[0] / sums[1]);
  }

 private:
  Workspace space_;
  std::size_t capacity_;
  Allocation staging_{Allocation::Place::pinned_host};
};

}  // namespace

std::unique_ptr<Yardstick> make_cuda_yardstick(int ordinal, std::size_t capacity) {
  return std::make_unique<CudaYardstick>(ordinal, capacity);
}

}  // namespace ringlet::bench
