#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "ringlet/array.hpp"

namespace ringlet::detail {

// A C-order copy of `view`, whose errors use `name`, as `dtype`. That is complex if the view is,
// and has the view's scalar type unless it is float32 or float64.
std::vector<std::byte> converted(const AnyView& view, DType dtype, std::string_view name);

}  // namespace ringlet::detail
