// What the functions of the C interface share: handles, and the ways in and out.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "ringlet/plan.hpp"
#include "ringlet/ringlet.h"

struct ringlet_device {
  ringlet::Device value;
};
struct ringlet_buffer {
  ringlet::Buffer value;
};
struct ringlet_plan {
  ringlet::Plan value;
};
struct ringlet_bound_plan {
  ringlet::BoundPlan value;
};

namespace ringlet::c {

// Keeps the message of the exception that is being handled.
ringlet_status status_of_exception() noexcept;

template <class Action>
ringlet_status guarded(const Action& action) noexcept {
  try {
    action();
    return RINGLET_OK;
  } catch (...) {
    return status_of_exception();
  }
}

[[noreturn]] void refuse_null(const char* name);

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

template <class T>
std::span<T> array_of(T* values, std::size_t count, const char* name) {
  if (values == nullptr && count > 0) refuse_null(name);
  return {values, count};
}

// Sets `*result` to what `find` gives, or to zero if that fails.
template <class T, class Find>
ringlet_status answer(T* result, const char* name, const Find& find) noexcept {
  return guarded([&] {
    required(result, name) = {};
    *result = find();
  });
}

template <class Handle, class Make>
ringlet_status create(Handle** result, const char* name, const Make& make) {
  return answer(result, name, [&] { return new Handle{make()}; });
}

// Both copy between a struct that starts with its size and this version's, of `known_size`.
void read_sized(const void* given, void* known, std::size_t known_size, const char* name);
void write_sized(void* given, const void* known, std::size_t known_size, const char* name);

// The fields that the caller's version lacks are zero, and with no struct all are.
template <class T>
T sized(const T* given, const char* name) {
  T known{};
  if (given != nullptr) read_sized(given, &known, sizeof known, name);
  return known;
}

// C counts from 1, so that 0 can mean unset.
DType dtype_of(ringlet_dtype dtype, const char* name);
Device device_of(const ringlet_device* device);
ExplainOptions explain_options(int flags);
// For `ringlet_free`.
char* copy_for_caller(const std::string& text);

}  // namespace ringlet::c
