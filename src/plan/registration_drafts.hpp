// Chooses the tiles and the transforms of a registration's kernels.
#pragma once

#include <optional>

#include "plan/route.hpp"
#include "plan/strategies.hpp"

namespace ringlet::plan {

// The sweeps for images that do not fit on chip.
struct RegistrationRoutes {
  std::optional<TiledDraft> pixel_sums;  // Unless the forward step takes them, by rows.
  Route forward;
  Binding spectrum;
  std::vector<Stage> deferred;  // As RegistrationSweep::forward.
  Route inverse;
  TiledDraft spectrum_sums;
};

class RegistrationDrafts {
 public:
  // The pass that reads the pixels takes its tiling of this `rank`.
  RegistrationDrafts(const RegistrationProblem& problem, const DeviceProfile& profile,
                     std::size_t rank);

  // Without its job. Nothing if a pair does not fit.
  [[nodiscard]] std::optional<RegistrationOnChip> on_chip() const;
  // They leave the scratch before `used_bytes` alone.
  [[nodiscard]] RegistrationRoutes routes(std::int64_t used_bytes) const;

 private:
  using Lengths = math::registration::PerAxis<std::int64_t>;

  // Values that a kernel computes or consumes. A view's axes are the frame's, then the pairs.
  [[nodiscard]] ArrayView computed(const Lengths& lengths, bool complex = true) const;
  [[nodiscard]] Draft on_chip_draft(const Lengths& lengths, bool ends_reversed) const;
  [[nodiscard]] TiledDraft summing_step(const Lengths& lengths) const;
  [[nodiscard]] Route transform(TransformKind kind, const Leg& whole, bool with_first_axis) const;
  [[nodiscard]] std::optional<TiledDraft> rows_step(const ArrayView& destination) const;
  [[nodiscard]] std::optional<TiledDraft> first_axis_step(const ArrayView& destination) const;

  const DeviceProfile& profile_;
  std::size_t rank_;
  math::registration::Frame frame_;
  std::int64_t pairs_;
  int sums_;
};

}  // namespace ringlet::plan
