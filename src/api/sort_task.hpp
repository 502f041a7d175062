#pragma once

#include <string>

#include "api/task.hpp"
#include "ringlet/sort.hpp"

namespace ringlet::detail {

Task task_of(const SortSpec& spec);

// Everything that `task_of` depends on.
std::string key_of(const SortSpec& spec);

}  // namespace ringlet::detail
