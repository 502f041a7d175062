#include "bench/report.hpp"

#include <algorithm>
#include <cmath>

namespace ringlet::bench {
namespace {

double geometric_mean(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

}  // namespace

int Report::failures() const {
  int count = 0;
  for (const Row& row : rows) {
    count += row.peer.failure.empty() ? 0 : 1;
    for (const Outcome& outcome : row.ringlet) count += outcome.failure.empty() ? 0 : 1;
  }
  return count;
}

std::vector<std::string> Report::groups() const {
  std::vector<std::string> names;
  for (const bool classes : {true, false}) {
    for (const Row& row : rows) {
      for (const std::string& name : row.test.groups) {
        const bool known = std::find(names.begin(), names.end(), name) != names.end();
        if (!known && classes == (name == row.test.groups[0])) names.push_back(name);
      }
    }
  }
  return names;
}

Summary summarize(const Report& report, const std::string& group,
                  std::optional<std::size_t> device) {
  std::vector<double> over_copy;
  std::vector<double> over_peer;
  std::vector<double> plans;
  std::vector<double> cached;
  for (const Row& row : report.rows) {
    const Outcome& outcome = device ? row.ringlet[*device] : row.peer;
    if (!row.test.in_group(group) || !outcome.seconds) continue;
    over_copy.push_back(*outcome.seconds / row.copy_seconds);
    if (device && row.peer.seconds) over_peer.push_back(*outcome.seconds / *row.peer.seconds);
    plans.push_back(outcome.plan_seconds);
    if (outcome.cached_plan_seconds) cached.push_back(*outcome.cached_plan_seconds);
  }
  if (plans.empty()) return {};
  std::sort(plans.begin(), plans.end());
  Summary summary{.cases = static_cast<int>(plans.size()),
                  .over_copy = geometric_mean(over_copy),
                  .median_plan_seconds = plans[plans.size() / 2],
                  .worst_plan_seconds = plans.back()};
  if (!cached.empty()) {
    std::sort(cached.begin(), cached.end());
    summary.median_cached_seconds = cached[cached.size() / 2];
    summary.worst_cached_seconds = cached.back();
  }
  if (!over_peer.empty()) {
    summary.over_peer = geometric_mean(over_peer);
    summary.worst_over_peer = *std::max_element(over_peer.begin(), over_peer.end());
  }
  return summary;
}

}  // namespace ringlet::bench
