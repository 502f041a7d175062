// Fits consecutive drafts into one Cluster.
#pragma once

#include <span>

#include "plan/joining.hpp"

namespace ringlet::plan {

// `drafts` are by slabs, and the steps that follow them are `later`. Nothing if what lies between
// the drafts must reach memory, or does not fit.
std::optional<Run> cluster_run(const std::vector<Draft>& drafts, std::span<const TiledDraft> later,
                               int size, const DeviceProfile& profile, std::size_t rank);

void add_cluster(Schedule& schedule, const Run& run, const DeviceProfile& profile, bool aligned,
                 const std::vector<std::int64_t>& start);

}  // namespace ringlet::plan
