// Ringlet through its public interface.
#include <hwy/targets.h>

#include <array>

#include "contender.hpp"
#include "ringlet/transform.hpp"

namespace ringlet::bench {
namespace {

using Kind = CpuCase::Kind;

TransformSpec spec_of(const CpuCase& job) {
  constexpr std::array kinds{Transform::fft, Transform::ifft, Transform::rfft, Transform::irfft,
                             Transform::dct};
  const DType real = job.float64 ? DType::float64 : DType::float32;
  const DType complex = job.float64 ? DType::complex128 : DType::complex64;
  Shape shape = job.lengths;
  shape.insert(shape.begin(), job.batch);
  if (job.kind == Kind::irfft) shape.back() = shape.back() / 2 + 1;
  const bool inverse = job.kind == Kind::ifft || job.kind == Kind::irfft;
  return {.kind = kinds.at(static_cast<std::size_t>(job.kind)),
          .input = {job.kind == Kind::rfft || job.kind == Kind::dct ? real : complex, shape},
          .lengths = job.lengths,
          .norm = inverse ? Norm::forward : Norm::backward};
}

// A target of 0 leaves the choice to Highway.
Contender contender(const std::string& name, std::int64_t target, int threads) {
  return {name, [=](const CpuCase& job, std::byte* input, std::byte* output) -> Repeat {
            hwy::SetSupportedTargetsForTest(target);
            const Plan plan = plan_transform(spec_of(job), Device("cpu", {.threads = threads}));
            const HostSpan in(input, plan.arguments()[0].bytes);
            const HostSpan out(output, plan.arguments()[1].bytes);
            return [=](std::int64_t times) {
              for (; times > 0; --times) plan.run({in, out});
            };
          }};
}

}  // namespace

std::vector<Contender> ringlet_contenders(int threads) {
  std::vector<Contender> contenders;
  const std::int64_t supported = hwy::SupportedTargets();
  if ((supported & HWY_AVX3) != 0) contenders.push_back(contender("AVX-512", HWY_AVX3, threads));
  if ((supported & HWY_AVX2) != 0) contenders.push_back(contender("AVX2", HWY_AVX2, threads));
  if (contenders.empty()) contenders.push_back(contender("Ringlet", 0, threads));
  return contenders;
}

}  // namespace ringlet::bench
