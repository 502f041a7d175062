#include "conformance/elements.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "conformance/unaligned.hpp"

namespace ringlet::conformance {
namespace {

constexpr std::array<std::pair<DType, DType>, 4> parts_and_pairs{{
    {DType::float16, DType::complex32},
    {DType::bfloat16, DType::bcomplex32},
    {DType::float32, DType::complex64},
    {DType::float64, DType::complex128},
}};

struct Format {
  int fraction_bits;
  int bias;
};

Format format_of(DType part) {
  if (part == DType::float16) return {10, 15};
  if (part == DType::bfloat16) return {7, 127};
  return part == DType::float32 ? Format{23, 127} : Format{52, 1023};
}

// Subnormal numbers and zero share the exponent of the least normal number.
int exponent_of(Format format, double value) {
  return value == 0 ? 1 - format.bias : std::max(std::ilogb(value), 1 - format.bias);
}

int infinity_bits(Format format) { return (2 * format.bias + 1) << format.fraction_bits; }

double decode_16_bits(Format format, std::uint16_t bits) {
  const int magnitude = bits & 0x7fff;
  const double sign = bits == magnitude ? 1 : -1;
  if (magnitude > infinity_bits(format)) return std::numeric_limits<double>::quiet_NaN();
  if (magnitude == infinity_bits(format)) return sign * std::numeric_limits<double>::infinity();
  const int field = std::max(magnitude >> format.fraction_bits, 1);
  const int significand = magnitude - ((field - 1) << format.fraction_bits);
  return sign * std::ldexp(significand, field - format.bias - format.fraction_bits);
}

std::uint16_t encode_16_bits(Format format, double value) {
  if (std::isnan(value)) return 0x7fff;
  int magnitude = infinity_bits(format);
  if (const int exponent = exponent_of(format, value); exponent <= format.bias) {
    // A significand that rounds up to the next power of two carries into the exponent's field.
    const double significand = std::ldexp(std::abs(value), format.fraction_bits - exponent);
    magnitude = ((exponent + format.bias - 1) << format.fraction_bits) +
                static_cast<int>(std::nearbyint(significand));
  }
  return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? 0x8000 : 0));
}

}  // namespace

DType part_type(DType dtype) {
  for (const auto& [part, pair] : parts_and_pairs) {
    if (pair == dtype) return part;
  }
  return dtype;
}

DType complex_type(DType part) {
  for (const auto& [candidate, pair] : parts_and_pairs) {
    if (candidate == part) return pair;
  }
  return part;
}

long double load_part(DType part, const std::byte* place) {
  if (part == DType::float64) return read_at<double>(place);
  if (part == DType::float32) return read_at<float>(place);
  return decode_16_bits(format_of(part), read_at<std::uint16_t>(place));
}

void store_part(DType part, std::byte* place, long double value) {
  if (part == DType::float64) {
    write_at(place, static_cast<double>(value));
  } else if (part == DType::float32) {
    write_at(place, static_cast<float>(value));
  } else {
    write_at(place, encode_16_bits(format_of(part), static_cast<double>(value)));
  }
}

long double rounding_allowance(DType part, long double value) {
  const Format format = format_of(part);
  return std::ldexp(0.5, exponent_of(format, static_cast<double>(value)) - format.fraction_bits);
}

std::int64_t product(const Shape& shape) {
  std::int64_t result = 1;
  for (const std::int64_t length : shape) result *= length;
  return result;
}

std::vector<std::int64_t> positions(const Layout& layout, const Shape& shape) {
  const Strides strides =
      layout.strides.empty() ? contiguous_strides(layout.shape) : layout.strides;
  std::vector<std::int64_t> result{layout.offset};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::int64_t> longer;
    longer.reserve(result.size() * shape[axis]);
    for (const std::int64_t start : result) {
      for (std::int64_t i = 0; i < shape[axis]; ++i) longer.push_back(start + i * strides[axis]);
    }
    result = std::move(longer);
  }
  return result;
}

Elements::Elements(const Layout& layout, std::byte* first, std::byte* second)
    : part_(part_type(layout.dtype)),
      step_(static_cast<std::int64_t>(size_of(layout.split ? part_ : layout.dtype))),
      real_(first) {
  if (is_complex(layout.dtype)) imaginary_ = layout.split ? second : first + size_of(part_);
}

Values Elements::load(const std::vector<std::int64_t>& positions) const {
  Values values;
  values.reserve(positions.size());
  for (const std::int64_t position : positions) {
    const std::int64_t at = position * step_;
    values.emplace_back(load_part(part_, real_ + at),
                        imaginary_ == nullptr ? 0 : load_part(part_, imaginary_ + at));
  }
  return values;
}

void Elements::store(const std::vector<std::int64_t>& positions, const Values& values) const {
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const std::int64_t at = positions[i] * step_;
    store_part(part_, real_ + at, values[i].real());
    if (imaginary_ != nullptr) store_part(part_, imaginary_ + at, values[i].imag());
  }
}

}  // namespace ringlet::conformance
