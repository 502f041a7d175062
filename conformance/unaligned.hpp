// Values at any address.
#pragma once

#include <cstddef>
#include <cstring>

namespace ringlet::conformance {

template <class T>
T read_at(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

template <class T>
void write_at(std::byte* place, T value) {
  std::memcpy(place, &value, sizeof value);
}

}  // namespace ringlet::conformance
