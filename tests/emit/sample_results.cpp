#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "emit/samples.hpp"
#include "support/interpreter.hpp"
#include "support/narrow_floats.hpp"

namespace ringlet::testing {
namespace {

template <class T>
T read(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

double number_at(const std::byte* address, Scalar scalar) {
  switch (scalar) {
    case Scalar::u8:
      return read<std::uint8_t>(address);
    case Scalar::u16:
      return read<std::uint16_t>(address);
    case Scalar::u32:
      return read<std::uint32_t>(address);
    case Scalar::f32:
      return read<float>(address);
    case Scalar::f64:
      return read<double>(address);
    default:
      return widen_float(read<std::uint16_t>(address), scalar);
  }
}

}  // namespace

std::vector<ir::Buffer> bound_buffers_of(const ir::Kernel& kernel) {
  std::vector<ir::Buffer> bound;
  std::copy_if(kernel.buffers.begin(), kernel.buffers.end(), std::back_inserter(bound),
               [](const ir::Buffer& buffer) { return buffer.space != ir::Space::shared; });
  return bound;
}

::testing::AssertionResult matches_interpreter(const Sample& sample, const Memories& memories) {
  const std::vector<ir::Buffer> buffers = bound_buffers_of(sample.kernel);
  Memories expected = sample.memories;
  std::vector<HostBinding> bindings;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    bindings.push_back(bind_whole(expected[i]));
    bindings.back().origin = std::int64_t{Sample::origin_elements} * buffers[i].element_bytes();
  }
  interpret(sample.kernel, sample.groups, bindings, sample.parameters);

  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const std::size_t bytes = bytes_of(buffers[i].scalar);
    for (std::size_t at = 0; at < expected[i].size(); at += bytes) {
      if (std::memcmp(&expected[i][at], &memories[i][at], bytes) == 0) continue;
      const double wanted = number_at(&expected[i][at], buffers[i].scalar);
      const double found = number_at(&memories[i][at], buffers[i].scalar);
      if (std::isnan(wanted) && std::isnan(found)) continue;
      if (std::abs(found - wanted) < sample.tolerance * std::max(std::abs(wanted), 1.0)) continue;
      return ::testing::AssertionFailure()
             << sample.kernel.name << ": scalar " << at / bytes << " of " << buffers[i].name
             << " is " << found << ", not " << wanted;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace ringlet::testing
