#pragma once

#include <string>

#include "core/profile.hpp"

namespace ringlet::testing {

// The named profiles, and "tiny", which is so small that short transforms take several passes.
inline DeviceProfile test_profile(const std::string& name) {
  if (name != "tiny") return named_profile(name);
  return {.max_threads = 16,
          .max_shared_bytes = 1536,
          .max_groups = 7,
          .float64 = true,
          .shuffle_width = 4,
          .subgroup_size = 8};
}

}  // namespace ringlet::testing
