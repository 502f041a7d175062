#pragma once

#include <cufft.h>

#include <cstddef>

#include "bench/cases.hpp"

namespace ringlet::bench {

// cuFFT's plan for a case's transform. It has no work area of its own, so that all plans share one.
class CufftPlan {
 public:
  CufftPlan(const Case& test, cudaStream_t stream);
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle_); }

  [[nodiscard]] std::size_t work_bytes() const { return work_bytes_; }
  void use_work_area(void* area) const;
  // Complex-to-real overwrites its input.
  void launch(void* input, void* output) const;

 private:
  CufftPlan();

  cufftHandle handle_ = 0;
  cufftType type_ = CUFFT_C2C;
  int direction_ = CUFFT_FORWARD;
  std::size_t work_bytes_ = 0;
};

}  // namespace ringlet::bench
