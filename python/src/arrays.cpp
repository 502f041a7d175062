#include "arrays.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <unordered_map>
#include <utility>

namespace ringlet::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct TypeCode {
  Code code;
  std::size_t bytes;
  DType dtype;
};

constexpr std::array<TypeCode, 15> type_codes{{{Code::Complex, 8, DType::complex64},
                                               {Code::Complex, 16, DType::complex128},
                                               {Code::Float, 4, DType::float32},
                                               {Code::Float, 8, DType::float64},
                                               {Code::Complex, 4, DType::complex32},
                                               {Code::Float, 2, DType::float16},
                                               {Code::Bfloat, 2, DType::bfloat16},
                                               {Code::UInt, 1, DType::uint8},
                                               {Code::UInt, 2, DType::uint16},
                                               {Code::UInt, 4, DType::uint32},
                                               {Code::UInt, 8, DType::uint64},
                                               {Code::Int, 1, DType::int8},
                                               {Code::Int, 2, DType::int16},
                                               {Code::Int, 4, DType::int32},
                                               {Code::Int, 8, DType::int64}}};

std::optional<DType> dtype_of(Code code, std::size_t bytes) {
  for (const TypeCode& type : type_codes) {
    if (type.code == code && type.bytes == bytes) return type.dtype;
  }
  return {};
}

// NumPy gives a format no prefix if its elements are aligned and in native byte order.
std::optional<DType> dtype_of(std::string_view format, std::size_t bytes) {
  if (format == "Zf" || format == "Zd") return dtype_of(Code::Complex, bytes);
  if (format.size() != 1) return {};
  if (std::strchr("efd", format[0]) != nullptr) return dtype_of(Code::Float, bytes);
  if (std::strchr("bhilq", format[0]) != nullptr) return dtype_of(Code::Int, bytes);
  if (std::strchr("BHILQ", format[0]) != nullptr) return dtype_of(Code::UInt, bytes);
  return {};
}

// Takes the layout's strides in bytes. False if they or `data` do not suit its elements.
bool settle(Borrowed& borrowed, std::byte* data) {
  Layout& layout = borrowed.layout;
  const auto element = static_cast<std::int64_t>(size_of(layout.dtype));
  if (std::ranges::count(layout.shape, 0) > 0) {
    layout.strides.clear();
    return true;
  }
  const std::int64_t scalar = is_complex(layout.dtype) ? element / 2 : element;
  if (reinterpret_cast<std::intptr_t>(data) % scalar != 0) return false;
  std::int64_t dense = 1;
  std::int64_t span = 1;
  bool contiguous = true;
  for (std::size_t axis = layout.shape.size(); axis-- > 0;) {
    const std::int64_t length = layout.shape[axis];
    std::int64_t stride = dense;
    if (!layout.strides.empty()) {
      if (length > 1 && layout.strides[axis] % element != 0) return false;
      if (length > 1) stride = layout.strides[axis] / element;
      layout.strides[axis] = stride;
    }
    contiguous = contiguous && stride == dense;
    span += std::abs(stride) * (length - 1);
    if (stride < 0) layout.offset -= stride * (length - 1);
    dense *= length;
  }
  if (contiguous) layout.strides.clear();
  borrowed.start = data - layout.offset * element;
  borrowed.bytes = static_cast<std::size_t>(span * element);
  return true;
}

// A NumPy array's memory stays where it is while the caller holds the array.
bool read_buffer(Borrowed& borrowed, Use use) {
  Py_buffer view;
  const int flags = use == Use::write ? PyBUF_RECORDS : PyBUF_RECORDS_RO;
  if (PyObject_GetBuffer(borrowed.array.ptr(), &view, flags) != 0) {
    PyErr_Clear();
    return false;
  }
  const auto dtype = dtype_of(view.format, static_cast<std::size_t>(view.itemsize));
  auto* data = static_cast<std::byte*>(view.buf);
  borrowed.layout.shape.assign(view.shape, view.shape + view.ndim);
  borrowed.layout.strides.assign(view.strides, view.strides + view.ndim);
  PyBuffer_Release(&view);
  if (!dtype) return false;
  borrowed.layout.dtype = *dtype;
  return settle(borrowed, data);
}

// The capsule is never marked as consumed, so it releases the tensor when it is dropped.
bool read_capsule(Borrowed& borrowed, Use use) {
  static const nb::handle for_reading = interned("export");
  static const nb::handle for_writing = interned("export_target");
  borrowed.capsule =
      borrowed.framework.attr(use == Use::read ? for_reading : for_writing)(borrowed.array);
  if (borrowed.capsule.is_none()) return false;
  const auto* tensor = static_cast<const nb::dlpack::dltensor*>(
      PyCapsule_GetPointer(borrowed.capsule.ptr(), "dltensor"));
  if (tensor == nullptr) throw nb::python_error();

  const int place = tensor->device.device_type;
  if (place == nb::device::cuda::value || place == nb::device::cuda_managed::value) {
    borrowed.gpu = tensor->device.device_id;
  } else if (place != nb::device::cpu::value && place != nb::device::cuda_host::value) {
    return false;
  }
  const std::size_t bytes = tensor->dtype.bits / 8U;
  const auto dtype = dtype_of(static_cast<Code>(tensor->dtype.code), bytes);
  if (!dtype || tensor->dtype.lanes != 1) return false;
  borrowed.layout.dtype = *dtype;
  borrowed.layout.shape.assign(tensor->shape, tensor->shape + tensor->ndim);
  // Unsigned, which also mends the negative strides that some CuPy versions divide as unsigned.
  for (int axis = 0; tensor->strides != nullptr && axis < tensor->ndim; ++axis) {
    borrowed.layout.strides.push_back(
        static_cast<std::int64_t>(static_cast<std::uint64_t>(tensor->strides[axis]) * bytes));
  }
  return settle(borrowed, static_cast<std::byte*>(tensor->data) + tensor->byte_offset);
}

// Its keys and values are never released.
std::unordered_map<const void*, nb::handle>& frameworks() {
  static auto* const by_type = new std::unordered_map<const void*, nb::handle>;
  return *by_type;
}

// The first type to be added.
const void* numpy_type = nullptr;

}  // namespace

void add_array_type(nb::handle type, nb::handle framework) {
  if (numpy_type == nullptr) numpy_type = type.ptr();
  frameworks().emplace(type.inc_ref().ptr(), framework.inc_ref());
}

std::optional<Borrowed> borrow(nb::handle array, Use use) {
  const void* type = array.type().ptr();
  const auto known = frameworks().find(type);
  if (known == frameworks().end()) return {};
  Borrowed borrowed{nb::borrow(array), known->second};
  if (!(type == numpy_type ? read_buffer : read_capsule)(borrowed, use)) return {};
  return borrowed;
}

std::byte* address_of(nb::handle array, nb::handle framework) {
  if (array.type().ptr() != numpy_type) {
    static const nb::handle address = interned("address");
    return reinterpret_cast<std::byte*>(nb::cast<std::uintptr_t>(framework.attr(address)(array)));
  }
  Py_buffer view;
  if (PyObject_GetBuffer(array.ptr(), &view, PyBUF_WRITABLE) != 0) throw nb::python_error();
  auto* data = static_cast<std::byte*>(view.buf);
  PyBuffer_Release(&view);
  return data;
}

AnyView host_view(const Borrowed& borrowed) {
  if (borrowed.gpu != on_host) throw nb::value_error("a plan copies only arrays in host memory");
  return {borrowed.start, borrowed.layout};
}

Aliasing aliasing(const Borrowed& a, const Borrowed& b) {
  if (a.gpu != b.gpu || a.start >= b.start + b.bytes || b.start >= a.start + a.bytes) {
    return Aliasing::apart;
  }
  return a.start == b.start && a.layout == b.layout ? Aliasing::same : Aliasing::overlapping;
}

std::optional<DType> dtype_named(std::string_view name) {
  for (const TypeCode& type : type_codes) {
    if (name_of(type.dtype) == name) return type.dtype;
  }
  return {};
}

nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

}  // namespace ringlet::python
