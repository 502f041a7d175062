/// Finds the shift between images, by phase correlation.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ringlet/array.hpp"
#include "ringlet/plan.hpp"

namespace ringlet {

/// How far one image has moved from another.
struct Registration {
  /// In axis order, (dy, dx), with `moved(p) = reference(p − shift)`.
  std::vector<float> shift;
  /// From 0, for no sign of a common picture, to 1.
  float confidence = 0;
  /// Whether the confidence is high enough, for this size of image, to trust the shift.
  bool reliable = false;
};

/// Settings for the one-call forms.
struct RegistrationOptions {
  /// False gives the plain whole-pixel peak, which is faster.
  bool subpixel = true;
  Device device;
};

/// Registers two images of one shape (rows, columns), with uint8, uint16, float32 or float64
/// pixels.
Registration register_pair(const AnyView& reference, const AnyView& moved,
                           const RegistrationOptions& options = {});

/// Registers each image of `moved` (pairs, rows, columns) against its own reference, or all against
/// one if `reference` is (rows, columns) or (1, rows, columns).
std::vector<Registration> register_batch(const AnyView& reference, const AnyView& moved,
                                         const RegistrationOptions& options = {});

/// A registration to be planned. The shapes are those of `register_pair` or `register_batch`.
struct RegistrationSpec {
  Layout reference;
  Layout moved;
  /// Whether the first axis of `moved` counts the pairs.
  bool batch = false;
  /// False gives the plain whole-pixel peak.
  bool subpixel = true;
  /// Caps `Plan::scratch_bytes`. A cap that cannot be met is refused, with the least that can.
  std::optional<std::size_t> max_scratch_bytes;
};

/// The plan's arguments are "reference", "moved" and "results". The last is float32, with a row for
/// each pair: the shift along each axis, then the confidence, then 1 if reliable, else 0.
Plan plan_registration(const RegistrationSpec& spec, const Device& device = {});

/// As `Plan::explain`, for a GPU with the named profile's limits. Needs no such device.
std::string explain(const RegistrationSpec& spec, const std::string& profile,
                    const ExplainOptions& options = {});

}  // namespace ringlet
