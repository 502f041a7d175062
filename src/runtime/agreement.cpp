#include "runtime/agreement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/numbers.hpp"
#include "runtime/parallel.hpp"

namespace ringlet::runtime {
namespace {

// The accuracy that registration aims for, in pixels.
constexpr double shift_tolerance = 0.01;

// The mixing is SplitMix64's.
std::uint64_t random_bits(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

// In the low bits. Scaled by 2⁻¹¹², a float has the exponent and leading bits of a float16.
std::uint64_t encoded(Scalar scalar, std::uint64_t bits) {
  const double value = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
  const std::uint32_t single = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  if (scalar == Scalar::f64) return std::bit_cast<std::uint64_t>(value);
  if (scalar == Scalar::f32) return single;
  if (scalar == Scalar::bf16) return single >> 16;
  if (scalar != Scalar::f16) return bits >> (64 - 8 * bytes_of(scalar));
  const auto magnitude = static_cast<float>(std::abs(value) * 0x1p-112);
  return (single >> 16 & 0x8000) | std::bit_cast<std::uint32_t>(magnitude) >> 13;
}

double from_half(std::uint16_t bits) {
  if ((bits & 0x7c00) == 0x7c00) return std::numeric_limits<double>::infinity();
  return std::bit_cast<float>((bits & 0x8000U) << 16 | (bits & 0x7fffU) << 13) * 0x1p112;
}

template <class Stored, class Decode>
Difference compare_as(std::span<const std::byte> expected, std::span<const std::byte> found,
                      const Decode& decode) {
  Difference sums;
  for (std::size_t at = 0; at < expected.size(); at += sizeof(Stored)) {
    Stored stored;
    std::memcpy(&stored, &expected[at], sizeof stored);
    const double right = decode(stored);
    std::memcpy(&stored, &found[at], sizeof stored);
    const double other = decode(stored);
    if (!std::isfinite(right) && !std::isfinite(other)) continue;
    sums += {(other - right) * (other - right), right * right, std::abs(other - right)};
  }
  return sums;
}

Difference compare_part(Scalar scalar, std::span<const std::byte> expected,
                        std::span<const std::byte> found) {
  const auto same = [](double value) { return value; };
  if (scalar == Scalar::f64) return compare_as<double>(expected, found, same);
  if (scalar == Scalar::f32) return compare_as<float>(expected, found, same);
  return compare_as<std::uint16_t>(expected, found, [&](std::uint16_t bits) -> double {
    return scalar == Scalar::f16 ? from_half(bits)
                                 : std::bit_cast<float>(std::uint32_t{bits} << 16);
  });
}

double epsilon_of(Scalar scalar) {
  if (scalar == Scalar::f64) return 0x1p-52;
  return scalar == Scalar::f32 ? 0x1p-23 : scalar == Scalar::f16 ? 0x1p-10 : 0x1p-7;
}

// The promise's c · ε · √(log2 N), and the rounding to a narrower output.
double promised_error(const TransformProblem& problem) {
  constexpr std::int64_t largest_small_prime = 13;
  double digits = 0;
  double factor = 0.6;
  for (const Axis& axis : problem.axes) {
    digits += std::log2(static_cast<double>(axis.length));
    if (largest_prime_factor(axis.length) > largest_small_prime) factor = 1.2;
  }
  if (is_fused(problem) || problem.kind == TransformKind::cosine ||
      problem.kind == TransformKind::sine) {
    factor = 2.4;
  }
  const bool narrowed = problem.output.scalar != problem.precision;
  return factor * epsilon_of(problem.precision) * std::sqrt(std::max(digits, 1.0)) +
         (narrowed ? epsilon_of(problem.output.scalar) / 2 : 0);
}

}  // namespace

std::vector<std::byte> noise(Scalar scalar, std::int64_t count, int seed) {
  static_assert(std::endian::native == std::endian::little, "the low bits come first");
  const auto width = static_cast<std::size_t>(bytes_of(scalar));
  std::vector<std::byte> bytes(static_cast<std::size_t>(count) * width);
  std::uint64_t position = static_cast<std::uint64_t>(seed) << 40;
  for (std::size_t at = 0; at < bytes.size(); at += width) {
    const std::uint64_t value = encoded(scalar, random_bits(position++));
    std::memcpy(&bytes[at], &value, width);
  }
  return bytes;
}

Difference& Difference::operator+=(const Difference& other) {
  squared_error += other.squared_error;
  squared_size += other.squared_size;
  largest = std::max(largest, other.largest);
  return *this;
}

Difference compare(Scalar scalar, std::span<const std::byte> expected,
                   std::span<const std::byte> found) {
  constexpr std::size_t part_bytes = std::size_t{4} << 20;
  std::vector<Difference> parts((expected.size() + part_bytes - 1) / part_bytes);
  in_parallel(parts.size(), [&](std::size_t part) {
    const std::size_t at = part * part_bytes;
    const std::size_t bytes = std::min(part_bytes, expected.size() - at);
    parts[part] = compare_part(scalar, expected.subspan(at, bytes), found.subspan(at, bytes));
  });
  Difference total;
  for (const Difference& part : parts) total += part;
  return total;
}

double over_promise(const Problem& problem, const Difference& difference) {
  if (difference.squared_error == 0 || !std::isfinite(difference.squared_error)) {
    return difference.squared_error;
  }
  const auto* transform = std::get_if<TransformProblem>(&problem);
  if (transform == nullptr) return difference.largest / shift_tolerance;
  // Each may be that far from the truth, on opposite sides.
  return std::sqrt(difference.squared_error / difference.squared_size) /
         (2 * promised_error(*transform));
}

}  // namespace ringlet::runtime
