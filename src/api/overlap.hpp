// Whether strided elements share memory. The question is a bounded integer equation, which a search
// settles at once for all but contrived strides. There it gives up, and answers "may".
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/region.hpp"

namespace ringlet::detail {

// Whether two different indices may lead to one place.
bool may_repeat(const std::vector<runtime::Extent>& steps);

// Whether a byte may belong to both, if the memory of `b` starts `distance` bytes after that of
// `a`.
bool may_overlap(const runtime::Region& a, const runtime::Region& b, std::int64_t distance);

}  // namespace ringlet::detail
