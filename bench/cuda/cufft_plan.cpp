#include "bench/cuda/cufft_plan.hpp"

#include <stdexcept>
#include <string>
#include <vector>

namespace ringlet::bench {
namespace {

void check(cufftResult result, const char* call) {
  if (result == CUFFT_SUCCESS) return;
  throw std::runtime_error(std::string(call) + " gave cufftResult " + std::to_string(result));
}

cufftType type_of(const Case& test) {
  if (test.job == Job::complex) return test.float64 ? CUFFT_Z2Z : CUFFT_C2C;
  if (test.inverse) return test.float64 ? CUFFT_Z2D : CUFFT_C2R;
  return test.float64 ? CUFFT_D2Z : CUFFT_R2C;
}

template <class Input, class Output, class... More>
cufftResult execute(cufftResult (*function)(cufftHandle, Input*, Output*, More...),
                    cufftHandle handle, void* input, void* output, More... more) {
  return function(handle, static_cast<Input*>(input), static_cast<Output*>(output), more...);
}

// One side's storage, in its own elements.
struct Embedding {
  Embedding(const Case& test, const Rows& rows, bool complex)
      : extents(test.shape.begin(), test.shape.end()) {
    extents.back() = rows.pitch / (complex ? 2 : 1);
    distance = rows.count / test.batch * extents.back();
  }

  std::vector<long long> extents;
  long long distance = 0;
};

}  // namespace

CufftPlan::CufftPlan() { check(cufftCreate(&handle_), "cufftCreate"); }

CufftPlan::CufftPlan(const Case& test, cudaStream_t stream) : CufftPlan() {
  type_ = type_of(test);
  if (test.inverse) direction_ = CUFFT_INVERSE;
  std::vector<long long> lengths(test.shape.begin(), test.shape.end());
  Embedding input(test, test.input(), test.job == Job::complex || test.inverse);
  Embedding output(test, test.output(), test.job == Job::complex || !test.inverse);
  // cuFFT's basic layout may be faster, so only padded rows are spelled out.
  const bool padded = test.job == Job::real && test.in_place;
  check(cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
  check(cufftMakePlanMany64(handle_, static_cast<int>(lengths.size()), lengths.data(),
                            padded ? input.extents.data() : nullptr, 1, input.distance,
                            padded ? output.extents.data() : nullptr, 1, output.distance, type_,
                            test.batch, &work_bytes_),
        "cufftMakePlanMany64");
  check(cufftSetStream(handle_, stream), "cufftSetStream");
}

void CufftPlan::use_work_area(void* area) const {
  check(cufftSetWorkArea(handle_, area), "cufftSetWorkArea");
}

void CufftPlan::launch(void* input, void* output) const {
  const auto call = [&](auto function, auto... more) {
    check(execute(function, handle_, input, output, more...), "cufftExec");
  };
  if (type_ == CUFFT_C2C) call(cufftExecC2C, direction_);
  if (type_ == CUFFT_Z2Z) call(cufftExecZ2Z, direction_);
  if (type_ == CUFFT_R2C) call(cufftExecR2C);
  if (type_ == CUFFT_D2Z) call(cufftExecD2Z);
  if (type_ == CUFFT_C2R) call(cufftExecC2R);
  if (type_ == CUFFT_Z2D) call(cufftExecZ2D);
}

}  // namespace ringlet::bench
