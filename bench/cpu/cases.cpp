#include <algorithm>
#include <array>
#include <numeric>
#include <sstream>
#include <stdexcept>

#include "contender.hpp"

namespace ringlet::bench {
namespace {

// Lone, batched within L2, and batched to 2¹⁸ points, in each class.
constexpr const char* one_thread = R"(
  fft:f32:64:1 fft:f32:256:1 fft:f32:1024:1 fft:f32:4096:1 fft:f32:16384:1 fft:f32:65536:1
  fft:f32:1048576:1 fft:f32:16:1024 fft:f32:64:256 fft:f32:1024:16 ifft:f32:512:32
  fft:f32:128:2048 fft:f32:4096:64
  fft:f64:128:1 fft:f64:2048:1 fft:f64:262144:1 fft:f64:32:256 fft:f64:512:16 fft:f64:1024:256
  fft:f32:100:1 fft:f32:1000:1 fft:f32:48000:1 fft:f32:360:45 fft:f32:2187:7 fft:f32:1920:136
  fft:f64:1000:8 fft:f64:6000:1 fft:f64:105:2496
  fft:f32:17:963 fft:f32:127:1 fft:f32:1009:16 fft:f32:65537:1 fft:f64:257:32 fft:f64:4099:63
  fft:f32:32x32:16 fft:f32:128x128:1 fft:f32:1024x1024:1 fft:f32:480x640:1 fft:f64:64x64:64
  fft:f64:256x256:1
  fft:f32:16x16x16:4 fft:f32:64x64x64:1 fft:f32:100x100x100:1 fft:f64:32x32x32:1
  rfft:f32:256:1 rfft:f32:1024:16 rfft:f32:65536:1 irfft:f32:4096:64 rfft:f32:1001:16
  rfft:f64:1000:1 irfft:f64:262144:1 rfft:f32:256x256:1 irfft:f32:128x128:16
  rfft:f64:64x64x64:1 dct:f32:1024:1 dct:f64:64x64:4)";

constexpr const char* many_threads = R"(
  fft:f32:64:4096 fft:f32:1024:256 fft:f32:1024:16384 fft:f64:4096:1024 fft:f32:1000:4096
  rfft:f32:2048:4096 fft:f32:128x128:256 fft:f32:64x64x64:1 fft:f32:100x100x100:1
  fft:f32:128x128x128:1 fft:f64:128x128x128:1 rfft:f32:256x256x256:1)";

constexpr const char* planning = R"(
  fft:f32:1024:1 fft:f64:16384:1 fft:f32:30000:1 fft:f64:59049:1 fft:f32:65536:1 rfft:f64:65536:1
  dct:f32:65536:1 fft:f64:1000000:1 fft:f32:16777216:1 rfft:f64:16777216:1
  fft:f32:1009:1 fft:f64:4099:1 fft:f32:65521:1 fft:f64:65521:1 fft:f32:65537:1
  fft:f32:1000003:1)";

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::int64_t half_spectrum_numbers(const CpuCase& job) {
  return job.points() / job.lengths.back() * (job.lengths.back() / 2 + 1) * 2;
}

}  // namespace

std::int64_t CpuCase::points() const {
  return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies());
}

std::int64_t CpuCase::input_numbers() const {
  if (kind == Kind::irfft) return half_spectrum_numbers(*this);
  return kind == Kind::rfft || kind == Kind::dct ? points() : 2 * points();
}

std::int64_t CpuCase::output_numbers() const {
  if (kind == Kind::rfft) return half_spectrum_numbers(*this);
  return kind == Kind::irfft || kind == Kind::dct ? points() : 2 * points();
}

CpuCase parse_cpu_case(const std::string& name) {
  constexpr std::array kinds{"fft", "ifft", "rfft", "irfft", "dct"};
  const auto refusal = [&] {
    return std::invalid_argument(name + " is no case. Write one as rfft:f32:128x128:16");
  };
  const auto count = [&](const std::string& digits) {
    if (digits.find_first_not_of("0123456789") != std::string::npos || digits.size() > 9 ||
        digits.empty() || std::stoll(digits) == 0) {
      throw refusal();
    }
    return std::stoll(digits);
  };
  const std::vector<std::string> parts = split(name, ':');
  if (parts.size() != 4 || (parts[1] != "f32" && parts[1] != "f64")) throw refusal();
  const auto* kind = std::find(kinds.begin(), kinds.end(), parts[0]);
  if (kind == kinds.end() || parts[2].empty()) throw refusal();
  CpuCase job{name, static_cast<CpuCase::Kind>(kind - kinds.begin()), parts[1] == "f64"};
  for (const std::string& length : split(parts[2], 'x')) job.lengths.push_back(count(length));
  job.batch = count(parts[3]);
  return job;
}

std::vector<std::string> cpu_suite(const std::string& name) {
  std::istringstream words(name == "one" ? one_thread
                                         : (name == "threads" ? many_threads : planning));
  std::vector<std::string> names;
  for (std::string word; words >> word;) names.push_back(word);
  return names;
}

}  // namespace ringlet::bench
