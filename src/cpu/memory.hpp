// Memory that vectors can be loaded from.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include "core/problem.hpp"

namespace ringlet::cpu {

constexpr std::int64_t cache_line = 64;

class AlignedBytes {
 public:
  // Room for `bytes`. Growing loses the contents.
  std::byte* reserve(std::int64_t bytes) {
    if (bytes > size_) {
      data_.reset(static_cast<std::byte*>(::operator new(bytes, alignment)));
      size_ = bytes;
    }
    return data();
  }
  [[nodiscard]] std::byte* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t alignment{128};
  struct Free {
    void operator()(std::byte* data) const { ::operator delete(data, alignment); }
  };
  std::unique_ptr<std::byte, Free> data_;
  std::int64_t size_ = 0;
};

// Complex constants, rounded to the working precision. In groups of `lanes`, the real parts come
// before the imaginary ones: with 1 they are pairs, and with a vector's lanes they are tile rows.
class Constants {
 public:
  Constants() = default;
  Constants(Scalar precision, std::int64_t groups, int lanes = 1)
      : precision_(precision), lanes_(lanes) {
    bytes_.reserve(groups * group_bytes());
  }

  template <class Real>
  void set(std::int64_t group, const std::complex<Real>& value, int lane = 0) {
    put(2 * group * lanes_ + lane, static_cast<double>(value.real()));
    put((2 * group + 1) * lanes_ + lane, static_cast<double>(value.imag()));
  }
  std::byte* to_write(std::int64_t group) { return bytes_.data() + group * group_bytes(); }
  // Null if there are no constants.
  [[nodiscard]] const std::byte* at(std::int64_t group) const {
    return bytes_.data() == nullptr ? nullptr : bytes_.data() + group * group_bytes();
  }

 private:
  [[nodiscard]] std::int64_t group_bytes() const {
    return std::int64_t{2} * lanes_ * bytes_of(precision_);
  }
  void put(std::int64_t index, double value) {
    if (precision_ == Scalar::f64) {
      reinterpret_cast<double*>(bytes_.data())[index] = value;
    } else {
      reinterpret_cast<float*>(bytes_.data())[index] = static_cast<float>(value);
    }
  }

  Scalar precision_ = Scalar::f32;
  int lanes_ = 1;
  AlignedBytes bytes_;
};

}  // namespace ringlet::cpu
