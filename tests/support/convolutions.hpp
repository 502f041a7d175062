// Seeded random convolutions, and a check against direct sums that shares no code with the library.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "conformance/elements.hpp"
#include "conformance/random.hpp"
#include "ringlet/convolution.hpp"

namespace ringlet::testing {

// Any rank, axes, mode, types, strides and batching, with a kernel of values and no steps. A
// convolved item of the input has at most about `points` entries.
ConvolutionSpec random_convolution(std::uint64_t seed, std::int64_t points, bool float64);

std::string describe(const ConvolutionSpec& spec);

// From −1 to 1, and exact in float32.
conformance::Values random_values(const Layout& layout, conformance::Random& random);

// By the definition, from and to C order. It ignores the steps and `normalize`.
conformance::Values direct_sums(const ConvolutionSpec& spec, const conformance::Values& input,
                                const conformance::Values& kernel);

// Does the job on the memory of the input, the kernel and the output. A split one has two.
using RunConvolution = std::function<void(std::span<const std::span<std::byte>>)>;

// Whether `run` keeps the accuracy promise on random values, and changes nothing but the output's
// elements. The types are float32 or float64, or their complex ones.
::testing::AssertionResult convolves(const ConvolutionSpec& spec, const RunConvolution& run);

}  // namespace ringlet::testing
