/// What outlives a process: compiled kernels, and the tuner's choices. docs/tuning.md says where
/// they are kept.
#pragma once

#include <cstddef>
#include <vector>

#include "ringlet/device.hpp"

namespace ringlet {

/// Has a plan time several ways of doing its job, on buffers of its own, and take the fastest. The
/// choice is saved, and later plans of the same job use it, with or without these options.
/// `Plan::explain` lists the trials. The CPU has one way for each job.
struct TuneOptions {
  /// The time that tuning may add to planning. 0 means no tuning.
  double seconds = 0;
  /// Tunes even a job that has a saved choice.
  bool again = false;
};

/// The device's compiled plans and tuning choices, for `import_cache` in another process.
std::vector<std::byte> export_cache(const Device& device = {});

/// Adds what `export_cache` gave, and returns the number of entries taken. Those for another
/// device, driver or build of Ringlet are left out. Damaged bytes are refused. They hold code that
/// the device will run, so import only what you trust.
std::size_t import_cache(HostSpan bytes, const Device& device = {});

}  // namespace ringlet
