#include "api/host_memory.hpp"

#include <unistd.h>
#ifdef __linux__
#include <sys/sysinfo.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iomanip>

#include "api/layout.hpp"

namespace ringlet::detail {
namespace {

constexpr double mebibyte = 1 << 20;

double swap_bytes() {
#ifdef __linux__
  if (struct sysinfo facts{}; sysinfo(&facts) == 0) {
    return static_cast<double>(facts.totalswap) * facts.mem_unit;
  }
#endif
  return 0;
}

// The least of the numbers in `file` of a group and of those above it.
double least_limit(const std::string& groups, std::string group, const char* file) {
  double least = HUGE_VAL;
  for (group.insert(0, "/"); !group.empty(); group.erase(group.rfind('/'))) {
    if (double limit = 0; std::ifstream(groups + group + file) >> limit)
      least = std::min(least, limit);
  }
  return least;
}

}  // namespace

double control_group_limit(const std::string& root) {
  constexpr std::string_view second_version = "0::";
  constexpr std::string_view first_version = ":memory:";
  double least = HUGE_VAL;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    if (line.starts_with(second_version)) {
      least = std::min(least, least_limit(root + "/sys/fs/cgroup",
                                          line.substr(second_version.size()), "/memory.max"));
    } else if (const std::size_t place = line.find(first_version); place != std::string::npos) {
      least = std::min(
          least, least_limit(root + "/sys/fs/cgroup/memory",
                             line.substr(place + first_version.size()), "/memory.limit_in_bytes"));
    }
  }
  return least;
}

std::size_t installed_memory() {
  static const double bytes = std::min({static_cast<double>(std::max(sysconf(_SC_PHYS_PAGES), 0L)) *
                                            static_cast<double>(sysconf(_SC_PAGESIZE)),
                                        control_group_limit(), static_cast<double>(PTRDIFF_MAX)});
  return static_cast<std::size_t>(bytes);
}

double host_capacity() {
  const char* given = std::getenv("RINGLET_MEMORY_MIB");  // NOLINT(concurrency-mt-unsafe)
  if (given == nullptr || *given == '\0') {
    static const double capacity =
        installed_memory() == 0 ? HUGE_VAL : static_cast<double>(installed_memory()) + swap_bytes();
    return capacity;
  }
  char* end = nullptr;
  const long long count = std::strtoll(given, &end, 10);
  if (*end != '\0' || count < 1) {
    refuse("RINGLET_MEMORY_MIB is '", given, "'. Use a whole number from 1 up");
  }
  return mebibyte * static_cast<double>(count);
}

void require_host_memory(double bytes, std::string_view what) {
  if (bytes <= modest_bytes || bytes <= host_capacity()) return;
  fail(ErrorCode::out_of_memory, what, " would take ", std::fixed, std::setprecision(0),
       std::ceil(bytes / mebibyte), " MiB, but host memory holds ", host_capacity() / mebibyte,
       ". Work on a part at a time, or set RINGLET_MEMORY_MIB if there is more");
}

}  // namespace ringlet::detail
