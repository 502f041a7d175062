#include "support/problem_arguments.hpp"

#include <algorithm>
#include <cmath>

#include "conformance/unaligned.hpp"
#include "core/error.hpp"
#include "support/narrow_floats.hpp"

namespace ringlet::testing {
namespace {

using conformance::read_at;
using conformance::write_at;

int parts_of(const Operand& array) { return array.form == Form::real ? 1 : 2; }

template <class Arguments>
auto* locate(Arguments& bytes, const Operand& array, std::int64_t place, int part) {
  const bool split = array.form == Form::split;
  return &bytes.at(array.argument + (split ? part : 0))
              .at(place * array.element_bytes() + (split ? 0 : part * bytes_of(array.scalar)));
}

long double read_number(const std::byte* from, Scalar scalar) {
  if (scalar == Scalar::u8) return read_at<std::uint8_t>(from);
  if (scalar == Scalar::u16) return read_at<std::uint16_t>(from);
  if (scalar == Scalar::u32) return read_at<std::uint32_t>(from);
  if (scalar == Scalar::f32) return read_at<float>(from);
  if (scalar == Scalar::f64) return read_at<double>(from);
  return widen_float(read_at<std::uint16_t>(from), scalar);
}

// `fraction` is of the type's full scale.
void write_number(std::byte* to, Scalar scalar, double fraction) {
  const double size = std::abs(fraction);
  if (scalar == Scalar::u8) return write_at(to, static_cast<std::uint8_t>(size * 0xff));
  if (scalar == Scalar::u16) return write_at(to, static_cast<std::uint16_t>(size * 0xffff));
  if (scalar == Scalar::u32) return write_at(to, static_cast<std::uint32_t>(size * 0xffffffff));
  if (scalar == Scalar::f32) return write_at(to, static_cast<float>(fraction));
  if (scalar == Scalar::f64) return write_at(to, fraction);
  write_at(to, narrow_float(static_cast<float>(fraction), scalar));
}

}  // namespace

long double epsilon_of(Scalar scalar) {
  if (scalar == Scalar::f16) return 0x1p-10L;
  if (scalar == Scalar::bf16) return 0x1p-7L;
  return scalar == Scalar::f32 ? 0x1p-23L : 0x1p-52L;
}

void ProblemArguments::reserve(const Operand& array, std::int64_t elements) {
  const std::size_t end = array.argument + (array.form == Form::split ? 2 : 1);
  const std::size_t size = elements * array.element_bytes();
  bytes_.resize(std::max(bytes_.size(), end));
  for (std::size_t i = array.argument; i < end; ++i) {
    bytes_[i].resize(std::max(bytes_[i].size(), size), std::byte{0xff});
  }
}

void ProblemArguments::fill(const Operand& array, std::int64_t place) {
  reserve(array, place + 1);
  for (int part = 0; part < parts_of(array); ++part) {
    const std::uint64_t bits = random_();
    const double size = 0.25 + 0.75 * std::ldexp(static_cast<double>(bits >> 11), -53);
    write_number(locate(bytes_, array, place, part), array.scalar, bits % 2 == 0 ? size : -size);
  }
}

Exact ProblemArguments::read(const Operand& array, std::int64_t place) const {
  const auto part = [&](int i) {
    return read_number(locate(bytes_, array, place, i), array.scalar);
  };
  return {part(0), array.form == Form::real ? 0 : part(1)};
}

void ProblemArguments::restore(const ProblemArguments& from, const Operand& array,
                               std::int64_t place) {
  for (int part = 0; part < parts_of(array); ++part) {
    std::copy_n(locate(from.bytes_, array, place, part), bytes_of(array.scalar),
                locate(bytes_, array, place, part));
  }
}

std::vector<std::span<std::byte>> ProblemArguments::spans() {
  return {bytes_.begin(), bytes_.end()};
}

std::string ProblemArguments::difference(const ProblemArguments& other) const {
  for (std::size_t i = 0; i < bytes_.size(); ++i) {
    const auto at =
        std::mismatch(bytes_[i].begin(), bytes_[i].end(), other.bytes_[i].begin()).first;
    if (at != bytes_[i].end()) {
      return concat("byte ", at - bytes_[i].begin(), " of argument ", i, " changed");
    }
  }
  return "";
}

}  // namespace ringlet::testing
