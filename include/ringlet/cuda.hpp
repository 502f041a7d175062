/// Runs plans on your own CUDA context, memory and streams. It takes the handles of the runtime API
/// and of the driver API alike, and needs the headers of neither.
///
/// `Device("cuda:0")` uses that GPU's primary context, as the runtime API does, so memory from
/// cudaMalloc needs only `wrap`. No call changes the calling thread's current context.
#pragma once

#include <cstddef>

#include "ringlet/device.hpp"
#include "ringlet/plan.hpp"

struct CUctx_st;
struct CUstream_st;

namespace ringlet::cuda {

/// A CUcontext.
using Context = CUctx_st*;
/// A cudaStream_t or a CUstream. Null is the legacy default stream.
using Stream = CUstream_st*;
/// A CUdeviceptr.
using Address = unsigned long long;

/// A device on your context, which must outlive the device and all that is made from it.
Device adopt(Context context, const DeviceOptions& options = {});

/// Your device memory as a buffer. It stays yours to free, once the work on it has ended.
Buffer wrap(const Device& device, void* pointer, std::size_t bytes);
/// The same, for memory that may only be read: it is refused as an output.
Buffer wrap(const Device& device, const void* pointer, std::size_t bytes);
/// The same, for a CUdeviceptr.
Buffer wrap(const Device& device, Address address, std::size_t bytes);

/// The device pointer to the start of `buffer`.
void* pointer(const Buffer& buffer);

/// Launches the job on `stream`, which belongs to the plan's context. It launches kernels and does
/// nothing else, so it may be captured into a graph. `bound` must outlive the work and any such
/// graph.
void enqueue(const BoundPlan& bound, Stream stream);

}  // namespace ringlet::cuda
