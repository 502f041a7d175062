// ducc, compiled from its sources if the build is told where they are.
#ifdef RINGLET_BENCH_DUCC

#include <ducc0/fft/fft.h>
#include <ducc0/fft/fft1d_impl.h>
#include <ducc0/fft/fftnd_impl.h>

#include <complex>

#include "contender.hpp"

namespace ringlet::bench {
namespace {

using Kind = CpuCase::Kind;

template <class Real>
void transform(const CpuCase& job, std::byte* input, std::byte* output, std::size_t threads,
               std::int64_t times) {
  using Complex = std::complex<Real>;
  ducc0::fmav_info::shape_t shape{static_cast<std::size_t>(job.batch)};
  ducc0::fmav_info::shape_t axes;
  for (const std::int64_t length : job.lengths) {
    axes.push_back(shape.size());
    shape.push_back(length);
  }
  auto halved = shape;
  if (job.kind == Kind::rfft || job.kind == Kind::irfft) halved.back() = shape.back() / 2 + 1;
  const ducc0::cfmav<Real> real_in(reinterpret_cast<Real*>(input), shape);
  const ducc0::vfmav<Real> real_out(reinterpret_cast<Real*>(output), shape);
  const ducc0::cfmav<Complex> in(reinterpret_cast<Complex*>(input), halved);
  const ducc0::vfmav<Complex> out(reinterpret_cast<Complex*>(output), halved);
  for (; times > 0; --times) {
    if (job.kind == Kind::rfft) {
      ducc0::r2c(real_in, out, axes, true, Real{1}, threads);
    } else if (job.kind == Kind::irfft) {
      ducc0::c2r(in, real_out, axes, false, Real{1}, threads);
    } else {
      ducc0::c2c(in, out, axes, job.kind == Kind::fft, Real{1}, threads);
    }
  }
}

}  // namespace

Contender ducc_contender(int threads) {
  return {"ducc", [=](const CpuCase& job, std::byte* input, std::byte* output) -> Repeat {
            if (job.kind == Kind::dct) return {};
            return [=](std::int64_t times) {
              (job.float64 ? transform<double> : transform<float>)(job, input, output, threads,
                                                                   times);
            };
          }};
}

}  // namespace ringlet::bench

#endif
