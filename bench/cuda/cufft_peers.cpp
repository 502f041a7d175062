#include "bench/cuda/cufft_peers.hpp"

#include <algorithm>
#include <vector>

#include "bench/checks.hpp"
#include "bench/cuda/cufft_plan.hpp"
#include "bench/cuda/kernels.hpp"

namespace ringlet::bench {
namespace {

constexpr std::size_t bin_bytes = 2 * sizeof(float);

// `launch` leaves its result in `expected`.
double time_expected(Workspace& space, const std::function<void()>& launch,
                     const std::function<void()>& restore = {}) {
  const double seconds = space.card.time(launch, restore);
  space.has_expected = true;
  return seconds;
}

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
    return time_expected(
        space_, [&] { plan_.launch(input, output); }, restore);
  }

 private:
  Case test_;
  Workspace& space_;
  CufftPlan plan_;
};

Case real_transform(const Shape& shape, std::int64_t batch, bool inverse = false) {
  return {.job = Job::real, .shape = shape, .batch = batch, .inverse = inverse};
}

// They run one after another.
void share_work_area(Workspace& space, std::initializer_list<const CufftPlan*> plans) {
  std::size_t bytes = 0;
  for (const CufftPlan* plan : plans) bytes = std::max(bytes, plan->work_bytes());
  void* const work = space.cufft_work.reserve(bytes);
  for (const CufftPlan* plan : plans) plan->use_work_area(work);
}

class ConvolutionPeer : public Peer {
 public:
  ConvolutionPeer(const Case& test, Workspace& workspace)
      : test_(test),
        space_(workspace),
        for_kernel_(real_transform(test.shape, 1), workspace.card.stream()),
        forward_(real_transform(test.shape, test.batch), workspace.card.stream()),
        inverse_(real_transform(test.shape, test.batch, true), workspace.card.stream()) {}

  double seconds() override {
    share_work_area(space_, {&for_kernel_, &forward_, &inverse_});
    const std::int64_t bins = test_.points() / test_.shape.back() * (test_.shape.back() / 2 + 1);
    std::byte* const response = space_.weights.reserve(bins * bin_bytes);
    std::byte* const spectra = space_.spectra.reserve((test_.batch * bins + 1) * bin_bytes);
    std::vector<float> kernel = test_.kernel();
    for (float& weight : kernel) weight /= static_cast<float>(test_.points());
    space_.card.copy(space_.spare.data(), kernel.data(), kernel.size() * sizeof(float));
    for_kernel_.launch(space_.spare.data(), response);
    return time_expected(space_, [&] {
      forward_.launch(space_.input.data(), spectra);
      launch_multiply(space_.card.stream(), spectra, test_.batch, response, bins);
      inverse_.launch(spectra, space_.expected.data());
    });
  }

 private:
  Case test_;
  Workspace& space_;
  CufftPlan for_kernel_;
  CufftPlan forward_;
  CufftPlan inverse_;
};

class SpectrogramPeer : public Peer {
 public:
  SpectrogramPeer(const Case& test, Workspace& workspace)
      : test_(test),
        space_(workspace),
        plan_(real_transform({frame_length}, test.output().count), workspace.card.stream()) {}

  double seconds() override {
    share_work_area(space_, {&plan_});
    std::array<float, frame_length> weights{};
    for (int i = 0; i < frame_length; ++i) weights[i] = static_cast<float>(hann_weight(i));
    const Rows rows = test_.output();
    const std::int64_t bins = rows.count * rows.length;
    std::byte* const window = space_.weights.reserve(sizeof weights);
    std::byte* const frames = space_.frames.reserve(rows.count * sizeof weights);
    std::byte* const spectra = space_.spectra.reserve(bins * bin_bytes);
    space_.card.copy(window, weights.data(), sizeof weights);
    const Framer framer{space_.input.data(), window, test_.batch, test_.points(), test_.frames()};
    return time_expected(space_, [&] {
      launch_cut_frames(space_.card.stream(), framer, frames);
      plan_.launch(frames, spectra);
      launch_power(space_.card.stream(), spectra, space_.expected.data(), bins);
    });
  }

 private:
  Case test_;
  Workspace& space_;
  CufftPlan plan_;
};

class RegistrationPeer : public Peer {
 public:
  RegistrationPeer(const Case& test, Workspace& workspace)
      : test_(test),
        space_(workspace),
        forward_(real_transform(test.shape, test.batch), workspace.card.stream()),
        inverse_(real_transform(test.shape, test.batch, true), workspace.card.stream()) {}

  double seconds() override {
    share_work_area(space_, {&forward_, &inverse_});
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
  if (test.job == Job::cosine) return nullptr;
  if (test.job == Job::convolution) return std::make_unique<ConvolutionPeer>(test, workspace);
  if (test.job == Job::spectrogram) return std::make_unique<SpectrogramPeer>(test, workspace);
  if (test.registers()) return std::make_unique<RegistrationPeer>(test, workspace);
  return std::make_unique<TransformPeer>(test, workspace);
}

}  // namespace ringlet::bench
