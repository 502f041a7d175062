// In every test program. It keeps the tests from the user's kernel cache and tuning. To share a
// cache between runs, name one in RINGLET_TEST_CACHE_DIR.
#include <cstdlib>

namespace {

int leave_users_cache() noexcept {
  const char* path = std::getenv("RINGLET_TEST_CACHE_DIR");
  return setenv("RINGLET_CACHE_DIR", path == nullptr || *path == '\0' ? "off" : path, 1);
}

[[maybe_unused]] const int left = leave_users_cache();

}  // namespace
