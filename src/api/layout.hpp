// What the interface needs to know of layouts, beside their public members.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/problem.hpp"
#include "ringlet/array.hpp"
#include "ringlet/layout.hpp"

namespace ringlet::detail {

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

// False for the integers that only sorts take, which `scalar_of` refuses.
bool has_scalar(DType dtype);
Scalar scalar_of(DType dtype);
// For a floating scalar, or a real u8 or u16.
DType dtype_from(Scalar scalar, bool complex);
bool is_integer(DType dtype);
// Such as "(3, 4)".
std::string text_of(const Shape& shape);
// All of a layout, as part of a cache key.
std::string key_of(const Layout& layout);

// `layout` with every stride spelt out, those that cannot matter being 0. Refuses, under `name`,
// one that is malformed, reaches before its memory or is so large that sizes might overflow.
Layout checked(const Layout& layout, std::string_view name);

// A view as a plan takes it: its memory starts at its lowest element.
struct Anchored {
  Layout layout;
  const void* data = nullptr;
};
Anchored anchored(const AnyView& view, std::string_view name);

}  // namespace ringlet::detail
