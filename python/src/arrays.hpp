// Where the elements of a Python array lie: NumPy's by the buffer protocol, others' by DLPack.
#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <optional>
#include <string_view>

#include "ringlet/array.hpp"

namespace ringlet::python {

namespace nb = nanobind;

constexpr int on_host = -1;

struct Borrowed {
  nb::object array;
  nb::handle framework;  // Its `Framework` of _frameworks.py.
  nb::object capsule;    // Keeps the memory in place.
  // Strides are empty for C order, and the offset is the least that they allow.
  Layout layout;
  std::byte* start = nullptr;  // Of the lowest element.
  std::size_t bytes = 0;
  int gpu = on_host;  // The index of its CUDA device.
};

enum class Use { read, write };

// Arrays of exactly this type are reached through `framework`.
void add_array_type(nb::handle type, nb::handle framework);

// Nothing if the array needs Python's attention first: its type is new, or a plan cannot take its
// elements as they lie.
std::optional<Borrowed> borrow(nb::handle array, Use use);

// Of a new C-order array from `framework`.
std::byte* address_of(nb::handle array, nb::handle framework);

AnyView host_view(const Borrowed& borrowed);

enum class Aliasing { apart, same, overlapping };
Aliasing aliasing(const Borrowed& a, const Borrowed& b);

std::optional<DType> dtype_named(std::string_view name);

// A name for `attr` that is made once.
nb::handle interned(const char* name);

}  // namespace ringlet::python
