#include "support/environment.hpp"

#include <cstdlib>

namespace ringlet::testing {
namespace {

bool is_set(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0';
}

}  // namespace

bool under_ci() { return is_set("CI"); }
bool quick_run() { return is_set("RINGLET_TEST_QUICK"); }

}  // namespace ringlet::testing
