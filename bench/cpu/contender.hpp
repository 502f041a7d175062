// What the CPU benchmark compares: libraries that can each plan a case.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace ringlet::bench {

// An unscaled transform of dense arrays, out of place.
struct CpuCase {
  enum class Kind : std::uint8_t { fft, ifft, rfft, irfft, dct };

  std::string name;
  Kind kind = Kind::fft;
  bool float64 = false;
  std::vector<std::int64_t> lengths;
  std::int64_t batch = 1;

  [[nodiscard]] std::int64_t points() const;  // Of one item.
  // The real numbers in one item.
  [[nodiscard]] std::int64_t input_numbers() const;
  [[nodiscard]] std::int64_t output_numbers() const;
};

// From a name such as "rfft:f32:128x128:16", whose last part is the batch.
CpuCase parse_cpu_case(const std::string& name);
// "one", "threads" or "planning".
std::vector<std::string> cpu_suite(const std::string& name);

// Runs a plan so many times.
using Repeat = std::function<void(std::int64_t)>;

struct Contender {
  std::string name;
  // Empty for a case that it does not offer. Planning may overwrite both arrays.
  std::function<Repeat(const CpuCase&, std::byte* input, std::byte* output)> plan;
};

// One for each instruction set from AVX2 up that the processor has, or else for its best.
std::vector<Contender> ringlet_contenders(int threads);
// Those of FFTW, MKL and ducc that are installed. FFTW keeps its wisdom in files that start with
// `wisdom`, unless that is empty.
std::vector<Contender> peer_contenders(int threads, const std::string& wisdom);
Contender ducc_contender(int threads);

}  // namespace ringlet::bench
