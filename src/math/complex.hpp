// Complex numbers over any value type: a scalar, a SIMD vector or a value of a kernel.
#pragma once

#include "math/scalar.hpp"

namespace ringlet::math {

template <class V>
struct Complex {
  V real;
  V imag;

  friend Complex operator+(const Complex& a, const Complex& b) {
    return {a.real + b.real, a.imag + b.imag};
  }
  friend Complex operator-(const Complex& a, const Complex& b) {
    return {a.real - b.real, a.imag - b.imag};
  }
  friend Complex operator-(const Complex& a) { return {-a.real, -a.imag}; }
  friend Complex operator*(const Complex& a, const Complex& b) {
    return {fma(a.real, b.real, -(a.imag * b.imag)), fma(a.real, b.imag, a.imag * b.real)};
  }
  friend Complex operator*(const Complex& a, const V& scale) {
    return {a.real * scale, a.imag * scale};
  }
  friend Complex operator*(const V& scale, const Complex& a) { return a * scale; }
};

template <class V>
Complex<V> conj(const Complex<V>& a) {
  return {a.real, -a.imag};
}

template <class V>
Complex<V> times_i(const Complex<V>& a) {
  return {-a.imag, a.real};
}

// The squared magnitude.
template <class V>
V norm(const Complex<V>& a) {
  return fma(a.real, a.real, a.imag * a.imag);
}

}  // namespace ringlet::math
