// Small aids for tests of the public interface.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include "ringlet/error.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::testing {

using Complexes = std::vector<std::complex<float>>;

// Whether `action` throws an Error with `code` whose message holds each of `words`.
::testing::AssertionResult throws(ErrorCode code, std::initializer_list<const char*> words,
                                  const std::function<void()>& action);

inline ::testing::AssertionResult refuses(std::initializer_list<const char*> words,
                                          const std::function<void()>& action) {
  return throws(ErrorCode::invalid_argument, words, action);
}

Complexes random_complexes(std::size_t count, std::uint32_t seed);

// Whether `actual` is, up to float32 rounding, what the CPU makes of `input` under `spec`. Places
// that the transform does not write must hold 0.
::testing::AssertionResult agrees_with_cpu(const TransformSpec& spec, const Complexes& input,
                                           const Complexes& actual);

}  // namespace ringlet::testing
