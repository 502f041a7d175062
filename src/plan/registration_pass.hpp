// The kernels of a registration. math/registration.hpp has the method.
#pragma once

#include <cstdint>
#include <vector>

#include "math/registration_spectrum.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

// The images' offsets are zero, since the bindings carry them, and so is the batch's outermost
// length, so that batches of any size share their kernels.
struct RegistrationJob : RegistrationProblem {
  bool wide = false;  // Pixel addresses need 64 bits.

  [[nodiscard]] math::registration::Frame frame() const { return math::registration::Frame(*this); }
  // The most values in one reduction: the strength and the Newton sums, or the pixel sums.
  [[nodiscard]] int sums() const { return 2 + math::registration::newton_sum_count(frame().first); }
};

// The whole job, with one workgroup for each pair. Its buffers are the reference, the moved images
// and the results, and its launch argument is the first pair. The tile's dimensions are the pair
// and the frame's axes.
struct RegistrationOnChip {
  RegistrationJob job;
  Resources resources;
  std::vector<Stage> forward;
  std::vector<Stage> inverse;
};

// Images that do not fit on chip take several kernels, which keep a record for each pair in
// scratch. Its entries are pairs of floats.
struct RegistrationRecord {
  // Each field's first entry.
  enum Field : std::uint8_t {
    finished = 0,  // Not zero once the later rounds have nothing to do.
    shift = 1,
    start = 3,
    normalizations = 5,
    first_sums = 7,
  };
  // Then come each tile's sums, and each tile's peak: its height, then its position.
  static constexpr int peak_entries = 2;

  int sum_entries = 0;
  std::int64_t sum_tiles = 0;
  std::int64_t peak_tiles = 0;

  [[nodiscard]] std::int64_t first_peak() const { return first_sums + sum_tiles * sum_entries; }
  [[nodiscard]] std::int64_t length() const { return first_peak() + peak_tiles * peak_entries; }
};

// Strides for the frame's axes, so far apart that any multiple tells which axis it belongs to.
inline math::registration::PerAxis<std::int64_t> coordinate_pitches(
    const math::registration::Frame& frame) {
  return {32 * frame[1].padded * frame[2].padded, 8 * frame[2].padded, 2};
}

// A sweep with one of the method's steps in place of its load or its store. Where a port has no
// buffer, its strides are multiples of the `coordinate_pitches`.
//
// After the sweep's own buffers come the two images or the spectrum, if it loads them, and then the
// records. After its launch arguments come the round, and the entries from the first record to its
// buffer's origin.
struct RegistrationSweep {
  enum class Load : std::uint8_t { memory, pixel_sums, windowed, cross_power, spectrum_sums };

  RegistrationJob job;
  RegistrationRecord record;
  Sweep sweep;
  Load load = Load::memory;
  bool finds_peak = false;
  // Unless empty, the spectrum in scratch is yet to be transformed along the frame's first axis.
  // These stages do that, for the tile and for its mirror image, before the sweep's own.
  std::vector<Stage> forward;
  // Pictures whose rows and columns each fit a tile are read only once a round. The rows' pass sums
  // the pixels as it goes, and stores bin k of the two rows side by side, not yet normalized. One
  // more row has the bins of the window itself, with which the columns' pass takes the means away.
  bool by_rows = false;

  [[nodiscard]] bool loads_pixels() const {
    return load == Load::pixel_sums || load == Load::windowed;
  }
  [[nodiscard]] bool loads_spectrum() const {
    return load == Load::cross_power || load == Load::spectrum_sums;
  }
  // Two images, the spectrum and a table are all the buffers that a phone guarantees, so this
  // kernel reaches the records, which lie just below the spectrum, through the spectrum's binding.
  [[nodiscard]] bool shares_records_binding() const { return load == Load::windowed; }
};

// One workgroup for each pair combines its tiles' findings. Its buffers are the records and the
// results, and its launch arguments the first pair and the round.
struct RegistrationUpdate {
  enum class Step : std::uint8_t { normalize, find_peak, refine };

  RegistrationJob job;
  RegistrationRecord record;
  Step step = Step::normalize;
  std::int64_t sum_tiles = 0;  // Those that were written.
  int threads = 1;
};

}  // namespace ringlet::plan
