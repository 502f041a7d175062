// What is timed.
#pragma once

#include <cstdint>
#include <istream>
#include <span>
#include <string>
#include <vector>

#include "bench/inputs.hpp"
#include "ringlet/convolution.hpp"
#include "ringlet/registration.hpp"
#include "ringlet/stft.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::bench {

// The input that the batches of a suite are chosen for.
inline constexpr int full_mebibytes = 512;
inline constexpr std::int64_t full_bytes = std::int64_t{full_mebibytes} << 20;

enum class Job : std::uint8_t {
  complex,
  real,
  cosine,
  convolution,
  spectrogram,
  whole_pixel,
  sub_pixel
};

enum class Clock : std::uint8_t {
  device,  // The device's own, around one run.
  waited,  // The host's, from a launch to the end of the wait for it.
  queued,  // The host's, over many launches and one wait.
};

// An array as rows of real numbers. A complex number is two of them.
struct Rows {
  std::int64_t count = 0;
  std::int64_t length = 0;
  std::int64_t pitch = 0;
};

struct Case {
  // Its class first. Then "suite" if it is of the suite, and "vulkan-suite" if it is marked there.
  std::vector<std::string> groups;
  Job job = Job::complex;
  bool float64 = false;
  Shape shape;
  std::int64_t batch = 1;
  bool inverse = false;
  bool in_place = false;
  Clock clock = Clock::device;  // With the host's, the case is one transform at any size of run.

  [[nodiscard]] bool in_group(const std::string& group) const;
  [[nodiscard]] bool registers() const { return job == Job::whole_pixel || job == Job::sub_pixel; }
  [[nodiscard]] bool is_fourier() const { return job == Job::complex || job == Job::real; }
  [[nodiscard]] bool transforms() const { return is_fourier() || job == Job::cosine; }
  [[nodiscard]] std::string kind_name() const;
  [[nodiscard]] std::string precision_name() const { return float64 ? "f64" : "f32"; }
  [[nodiscard]] std::string shape_name() const;
  [[nodiscard]] std::int64_t points() const;
  // Of a spectrogram, in each signal.
  [[nodiscard]] std::int64_t frames() const { return (points() - frame_length) / frame_step + 1; }

  [[nodiscard]] Rows input() const;
  [[nodiscard]] Rows output() const;
  [[nodiscard]] std::size_t scalar_bytes() const { return float64 ? 8 : 4; }
  [[nodiscard]] std::size_t bytes(const Rows& rows) const;
  // Of a copy that reads and writes as much, in all, as the job must.
  [[nodiscard]] std::size_t copy_bytes() const;
  [[nodiscard]] Recipe recipe() const;

  [[nodiscard]] TransformSpec transform_spec() const;
  // What that multiplies the plain sum by.
  [[nodiscard]] double scale() const;
  [[nodiscard]] RegistrationSpec registration_spec() const;
  [[nodiscard]] StftSpec spectrogram_spec() const;
  // Circular, with the prepared spectrum of one kernel as large as an item.
  [[nodiscard]] ConvolutionSpec convolution_spec() const;
  [[nodiscard]] std::vector<float> kernel() const;
};

// With the input's scalars from number `first` on.
void fill(std::span<std::byte> target, const Recipe& recipe, std::int64_t first = 0);

// From a table in the form of gpu-suite.tsv.
std::vector<Case> read_suite(std::istream& table);
// Every power of two to 8,192, the whole jobs, and lone transforms.
std::vector<Case> cases_beyond_suite();

}  // namespace ringlet::bench
