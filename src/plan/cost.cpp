#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>

#include "core/numbers.hpp"

namespace ringlet::plan {
namespace {

constexpr int max_registers = 255;
constexpr int max_resident_groups = 32;

constexpr double memory_bytes_per_cycle = 12.7;  // A unit's share of the whole.
constexpr double burst_bytes_per_cycle = 50;     // What one unit can draw while others compute.
constexpr double operations_per_cycle = 128;
constexpr double threads_to_fill_unit = 256;
constexpr double start_cycles = 1200;
constexpr double barrier_cycles = 40;

// Short runs waste part of each page that memory opens, and of each sector that they touch.
double effective_bytes(const Traffic& traffic) {
  const double overhead = traffic.aligned ? 12 : 28;
  return traffic.bytes * (std::max<double>(traffic.run_bytes, sector_bytes) + overhead) /
         traffic.run_bytes;
}

}  // namespace

int resident_groups(const Work& work, const DeviceProfile& profile) {
  if (work.registers > max_registers || work.shared_bytes > profile.max_shared_bytes) return 0;
  // A unit's registers are in four banks, and each subgroup lives in one.
  const auto subgroups = divide_up(work.threads, profile.subgroup_size);
  const auto registers = round_up(work.registers, 8) * profile.subgroup_size;
  const auto by_registers = 4 * (profile.registers_per_unit / 4 / registers) / subgroups;
  const int by_shared = profile.shared_bytes_per_unit / (work.shared_bytes + reserved_shared_bytes);
  return std::min({static_cast<int>(by_registers), std::max(by_shared, 1),
                   std::max(profile.threads_per_unit / work.threads, 1), max_resident_groups});
}

double kernel_cycles(const Work& work, double groups, const Traffic& load, const Traffic& store,
                     const DeviceProfile& profile) {
  const double per_unit = groups / profile.compute_units;
  const double bytes = (effective_bytes(load) + effective_bytes(store)) / groups;
  const double issue = work.operations / operations_per_cycle;
  // A workgroup's phases follow one another. Only other workgroups can overlap them.
  const double lifetime = start_cycles + bytes / burst_bytes_per_cycle +
                          issue * std::max(1.0, threads_to_fill_unit / work.threads) +
                          work.shared_cycles + work.barriers * barrier_cycles;
  const double waves = std::max(1.0, per_unit / resident_groups(work, profile));

  // The slowest resource decides, and those close to it add a little.
  double sum = 0;
  for (const double cycles : {per_unit * bytes / memory_bytes_per_cycle, per_unit * issue,
                              per_unit * work.shared_cycles, waves * lifetime}) {
    sum += cycles * cycles * cycles * cycles;
  }
  return std::sqrt(std::sqrt(sum));
}

}  // namespace ringlet::plan
