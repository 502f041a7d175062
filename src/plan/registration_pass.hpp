// The kernels of a registration. math/registration.hpp has the method.
#pragma once

#include <cstdint>
#include <vector>

#include "core/registration_problem.hpp"
#include "plan/sweep.hpp"

namespace ringlet::plan {

// The images' offsets are zero, since the bindings carry them.
struct RegistrationJob {
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  ImageStack reference;
  ImageStack moved;
  bool subpixel = true;
  bool wide = false;  // Pixel addresses need 64 bits.
};

// The most values in one reduction: the strength and the Newton sums.
inline constexpr int registration_sums = 9;

// The whole job, with one workgroup for each pair. Its buffers are the reference, the moved images
// and the results, and its launch argument is the first pair.
struct RegistrationOnChip {
  // The tile's dimensions.
  static constexpr int row = 1;
  static constexpr int column = 2;

  RegistrationJob job;
  Resources resources;
  std::vector<Stage> forward;
  std::vector<Stage> inverse;
};

// Images that do not fit on chip take several kernels, which keep a record for each pair in
// scratch. Its entries are pairs of floats.
struct RegistrationRecord {
  enum Field : std::uint8_t {
    finished,  // Not zero once the later rounds have nothing to do.
    shift,
    start,
    reference_normalization,
    moved_normalization,
    field_count,
  };
  // Then come each tile's sums, and each tile's peak: its height, then its row and column.
  static constexpr int sum_entries = (registration_sums + 1) / 2;
  static constexpr int peak_entries = 2;

  std::int64_t sum_tiles = 0;
  std::int64_t peak_tiles = 0;

  [[nodiscard]] std::int64_t first_peak() const { return field_count + sum_tiles * sum_entries; }
  [[nodiscard]] std::int64_t length() const { return first_peak() + peak_tiles * peak_entries; }
};

// A sweep with one of the method's steps in place of its load or its store. Where a port has no
// buffer, its strides give row · row_pitch + 2 · column.
//
// After the sweep's own buffers come the two images or the spectrum, if it loads them, and then the
// records. After its launch arguments come the round, and the entries from the first record to its
// buffer's origin.
struct RegistrationSweep {
  enum class Load : std::uint8_t { memory, pixel_sums, windowed, cross_power, spectrum_sums };
  static constexpr std::int64_t row_pitch = std::int64_t{1} << 31;

  RegistrationJob job;
  RegistrationRecord record;
  Sweep sweep;
  Load load = Load::memory;
  bool finds_peak = false;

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
