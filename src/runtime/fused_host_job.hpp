// Streams a fused problem on host arrays through the device, in boxes of its batch, several at
// once.
//
// Its taps and windows need not be linear in an item's number, so unlike a HostJob it keeps the
// batch's axes, and schedules each box anew. Boxes away from the windows' ends share their kernels.
#pragma once

#include <memory>

#include "runtime/host_job.hpp"

namespace ringlet::runtime {

std::shared_ptr<const HostRunner> fused_host_job(std::shared_ptr<Executor> executor,
                                                 const TransformProblem& problem,
                                                 const plan::Options& options);

// What the device runs for a box of one item.
Problem first_item(const TransformProblem& problem);

}  // namespace ringlet::runtime
