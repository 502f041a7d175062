#include "bench/cuda/cufft_peers.hpp"

#include <algorithm>
#include <vector>

#include "bench/checks.hpp"
#include "bench/cuda/cufft_plan.hpp"
#include "bench/cuda/kernels.hpp"

namespace ringlet::bench {
namespace {

class TransformPeer : public Peer {
 public:
  TransformPeer(const Case& test, Workspace& workspace)
      : test_(test), space_(workspace), plan_(test, workspace.card.stream()) {}

  double seconds() override {
    plan_.use_work_area(space_.cufft_work.reserve(plan_.work_bytes()));
    std::byte* const output = space_.expected.data();
    std::byte* input = space_.input.data();
    std::function<void()> restore;
    if (test_.in_place || (test_.job == Job::real && test_.inverse)) {
      input = test_.in_place ? output : space_.spare.data();
      restore = [&] {
        space_.card.start_copy(input, space_.input.data(), test_.bytes(test_.input()));
      };
    }
    const double seconds = space_.card.time([&] { plan_.launch(input, output); }, restore);
    space_.has_expected = true;
    return seconds;
  }

 private:
  Case test_;
  Workspace& space_;
  CufftPlan plan_;
};

Case transform_of_images(Case test, bool inverse) {
  test.job = Job::real;
  test.inverse = inverse;
  return test;
}

class RegistrationPeer : public Peer {
 public:
  RegistrationPeer(const Case& test, Workspace& workspace)
      : test_(test),
        space_(workspace),
        forward_(transform_of_images(test, false), workspace.card.stream()),
        inverse_(transform_of_images(test, true), workspace.card.stream()) {}

  double seconds() override {
    void* work = space_.cufft_work.reserve(std::max(forward_.work_bytes(), inverse_.work_bytes()));
    forward_.use_work_area(work);
    inverse_.use_work_area(work);
    std::vector<Peak> peaks(test_.batch);
    const std::size_t peak_bytes = peaks.size() * sizeof(Peak);
    auto* const device_peaks = reinterpret_cast<Peak*>(space_.figures.reserve(peak_bytes));
    const double seconds =
        space_.card.time([&] { launch(device_peaks); },
                         [&] { space_.card.start_clearing(device_peaks, peak_bytes); });
    space_.card.copy(peaks.data(), device_peaks, peak_bytes);
    check_shifts(test_, shifts_of(peaks), test_.job == Job::sub_pixel ? 1 : 0);
    return seconds;
  }

 private:
  using Peak = unsigned long long;

  // Each buffer has room for both stacks of images, and so for one stack's spectra.
  void launch(Peak* peaks) const {
    std::byte* const reference = space_.expected.data();
    std::byte* const moved = space_.spare.data();
    std::byte* const surfaces = reference;
    const std::int64_t bins = test_.batch * test_.shape[0] * (test_.shape[1] / 2 + 1);
    forward_.launch(space_.input.data(), reference);
    forward_.launch(space_.input.data() + test_.bytes(test_.input()) / 2, moved);
    launch_cross_power(space_.card.stream(), reference, moved, bins);
    inverse_.launch(moved, surfaces);
    launch_find_peaks(space_.card.stream(), surfaces, test_.batch, test_.points(), peaks);
  }

  [[nodiscard]] std::vector<float> shifts_of(const std::vector<Peak>& peaks) const {
    const std::int64_t side = test_.shape[0];
    const auto wrapped = [&](std::int64_t index) {
      return static_cast<float>(index < side / 2 ? index : index - side);
    };
    std::vector<float> results;
    for (const Peak peak : peaks) {
      const auto position = static_cast<std::uint32_t>(peak);
      results.insert(results.end(), {wrapped(position / side), wrapped(position % side), 0, 0});
    }
    return results;
  }

  Case test_;
  Workspace& space_;
  CufftPlan forward_;
  CufftPlan inverse_;
};

}  // namespace

std::unique_ptr<Peer> plan_cufft(const Case& test, Workspace& workspace) {
  workspace.card.make_current();
  if (test.registers()) return std::make_unique<RegistrationPeer>(test, workspace);
  return std::make_unique<TransformPeer>(test, workspace);
}

}  // namespace ringlet::bench
