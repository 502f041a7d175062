#include <algorithm>

#include "bench/cuda/kernels.hpp"

namespace ringlet::bench {
namespace {

constexpr int block_threads = 256;
constexpr int warp_threads = 32;
constexpr unsigned whole_warp = 0xffffffff;
constexpr int striding_blocks = 2048;  // Of a kernel that strides over its data.

unsigned blocks_for(std::int64_t threads) {
  return static_cast<unsigned>((threads + block_threads - 1) / block_threads);
}

__device__ std::int64_t thread_number() {
  return std::int64_t{blockIdx.x} * block_threads + threadIdx.x;
}

template <class T>
__global__ void fill(T* target, std::int64_t scalars, Recipe recipe) {
  const std::int64_t index = thread_number();
  if (index < scalars) target[index] = static_cast<T>(input_scalar(recipe, index));
}

template <class T>
__global__ void compare(Comparison comparison, double* sums) {
  double squares[2] = {0, 0};
  for (std::int64_t index = thread_number(); index < comparison.scalars;
       index += striding_blocks * block_threads) {
    if (index % comparison.pitch >= comparison.length) continue;
    const double expected = static_cast<const T*>(comparison.expected)[index] * comparison.scale;
    const double difference = static_cast<const T*>(comparison.found)[index] - expected;
    squares[0] += difference * difference;
    squares[1] += expected * expected;
  }
  for (int i = 0; i < 2; ++i) {
    for (int mask = warp_threads / 2; mask > 0; mask /= 2) {
      squares[i] += __shfl_xor_sync(whole_warp, squares[i], mask);
    }
    if (threadIdx.x % warp_threads == 0) atomicAdd(&sums[i], squares[i]);
  }
}

__global__ void multiply(float4* __restrict__ spectra, std::int64_t pairs,
                         const float2* __restrict__ response, std::int64_t bins) {
  const std::int64_t index = thread_number();
  if (index >= pairs) return;
  const float4 pair = spectra[index];
  const std::int64_t bin = 2 * index % bins;
  const float2 a = response[bin];
  const float2 b = response[bin + 1 < bins ? bin + 1 : 0];
  spectra[index] = {pair.x * a.x - pair.y * a.y, pair.x * a.y + pair.y * a.x,
                    pair.z * b.x - pair.w * b.y, pair.z * b.y + pair.w * b.x};
}

static_assert(frame_length % 4 == 0 && frame_step % 4 == 0);
constexpr int frame_quads = frame_length / 4;

__global__ void cut_frames(Framer framer, float4* __restrict__ frames) {
  const std::int64_t index = thread_number();
  const std::int64_t frame = index / frame_quads;
  if (frame >= framer.count * framer.frames) return;
  const std::int64_t start =
      frame / framer.frames * framer.samples + frame % framer.frames * frame_step;
  const float4 quad = static_cast<const float4*>(framer.signals)[start / 4 + index % frame_quads];
  const float4 weights = static_cast<const float4*>(framer.window)[index % frame_quads];
  frames[index] = {quad.x * weights.x, quad.y * weights.y, quad.z * weights.z, quad.w * weights.w};
}

// Two bins a thread keep enough loads in flight.
__global__ void power(const float2* __restrict__ spectra, float* __restrict__ powers,
                      std::int64_t bins) {
  const std::int64_t first = thread_number();
  const std::int64_t second = first + std::int64_t{gridDim.x} * block_threads;
  if (first >= bins) return;
  const float2 a = spectra[first];
  const float2 b = spectra[second < bins ? second : first];
  powers[first] = a.x * a.x + a.y * a.y;
  if (second < bins) powers[second] = b.x * b.x + b.y * b.y;
}

__device__ float2 whitened_product(float2 reference, float2 moved) {
  const float real = moved.x * reference.x + moved.y * reference.y;
  const float imaginary = moved.y * reference.x - moved.x * reference.y;
  const float scale = rsqrtf(real * real + imaginary * imaginary + 1e-30F);
  return {real * scale, imaginary * scale};
}

__global__ void cross_power(const float4* __restrict__ reference, float4* __restrict__ moved,
                            std::int64_t count) {
  const std::int64_t index = thread_number();
  if (index >= count) return;
  const float4 a = reference[index];
  const float4 b = moved[index];
  const float2 first = whitened_product({a.x, a.y}, {b.x, b.y});
  const float2 second = whitened_product({a.z, a.w}, {b.z, b.w});
  moved[index] = {first.x, first.y, second.x, second.y};
}

// Each warp searches one piece of one image, so that few large images fill the GPU too.
__global__ void find_peaks(const float4* __restrict__ images, unsigned pieces,
                           unsigned pieces_an_image, unsigned piece_quads,
                           unsigned long long* peaks) {
  const auto piece = static_cast<unsigned>(thread_number() / warp_threads);
  if (piece >= pieces) return;
  const float4* const quads = images + std::size_t{piece} * piece_quads;
  float highest = 0;
  unsigned position = 0;
#pragma unroll 8
  for (unsigned i = threadIdx.x % warp_threads; i < piece_quads; i += warp_threads) {
    const float4 quad = quads[i];
    const float values[4] = {quad.x, quad.y, quad.z, quad.w};
    for (unsigned lane = 0; lane < 4; ++lane) {
      position = values[lane] > highest ? 4 * i + lane : position;
      highest = fmaxf(highest, values[lane]);
    }
  }
  position += piece % pieces_an_image * piece_quads * 4;
  // Positive floats order as their bits do.
  auto peak = static_cast<unsigned long long>(__float_as_uint(highest)) << 32 | position;
  for (int mask = warp_threads / 2; mask > 0; mask /= 2) {
    peak = max(peak, __shfl_xor_sync(whole_warp, peak, mask));
  }
  if (threadIdx.x % warp_threads == 0) atomicMax(&peaks[piece / pieces_an_image], peak);
}

}  // namespace

void launch_fill(cudaStream_t stream, void* target, std::int64_t scalars, const Recipe& recipe) {
  const unsigned blocks = blocks_for(scalars);
  if (recipe.float64) {
    fill<<<blocks, block_threads, 0, stream>>>(static_cast<double*>(target), scalars, recipe);
  } else {
    fill<<<blocks, block_threads, 0, stream>>>(static_cast<float*>(target), scalars, recipe);
  }
}

void launch_compare(cudaStream_t stream, const Comparison& comparison, double* sums) {
  const auto kernel = comparison.float64 ? compare<double> : compare<float>;
  kernel<<<striding_blocks, block_threads, 0, stream>>>(comparison, sums);
}

void launch_multiply(cudaStream_t stream, void* spectra, std::int64_t count, const void* response,
                     std::int64_t bins) {
  const std::int64_t pairs = (count * bins + 1) / 2;
  multiply<<<blocks_for(pairs), block_threads, 0, stream>>>(
      static_cast<float4*>(spectra), pairs, static_cast<const float2*>(response), bins);
}

void launch_cut_frames(cudaStream_t stream, const Framer& framer, void* frames) {
  const unsigned blocks = blocks_for(framer.count * framer.frames * frame_quads);
  cut_frames<<<blocks, block_threads, 0, stream>>>(framer, static_cast<float4*>(frames));
}

void launch_power(cudaStream_t stream, const void* spectra, void* powers, std::int64_t bins) {
  power<<<blocks_for((bins + 1) / 2), block_threads, 0, stream>>>(
      static_cast<const float2*>(spectra), static_cast<float*>(powers), bins);
}

void launch_cross_power(cudaStream_t stream, const void* reference, void* moved,
                        std::int64_t bins) {
  cross_power<<<blocks_for(bins / 2), block_threads, 0, stream>>>(
      static_cast<const float4*>(reference), static_cast<float4*>(moved), bins / 2);
}

void launch_find_peaks(cudaStream_t stream, const void* images, std::int64_t count,
                       std::int64_t pixels, unsigned long long* peaks) {
  const std::int64_t piece_pixels = std::min<std::int64_t>(pixels, 2048);
  const std::int64_t pieces = count * pixels / piece_pixels;
  find_peaks<<<blocks_for(pieces * warp_threads), block_threads, 0, stream>>>(
      static_cast<const float4*>(images), static_cast<unsigned>(pieces),
      static_cast<unsigned>(pixels / piece_pixels), static_cast<unsigned>(piece_pixels / 4), peaks);
}

}  // namespace ringlet::bench
