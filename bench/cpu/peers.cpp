// FFTW and MKL, loaded at run time. MKL offers FFTW's interface too.
#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>

#include "contender.hpp"

namespace ringlet::bench {
namespace {

using Kind = CpuCase::Kind;

constexpr unsigned measure = 0;
constexpr unsigned preserve_input = 1U << 4;
constexpr int dct_2 = 5;

// The functions for one precision.
struct Interface {
  void* library = nullptr;
  std::string prefix;

  template <class Result, class... Arguments>
  [[nodiscard]] auto function(const std::string& name) const {
    void* symbol = dlsym(library, (prefix + name).c_str());
    if (symbol == nullptr) throw std::runtime_error("a peer lacks " + prefix + name);
    return reinterpret_cast<Result (*)(Arguments...)>(symbol);
  }
  template <class Result, class... Arguments>
  Result call(const std::string& name, Arguments... arguments) const {  // NOLINT(*-nodiscard)
    return function<Result, Arguments...>(name)(arguments...);
  }
};

void* make_plan(const Interface& fftw, const CpuCase& job, std::byte* input, std::byte* output) {
  const std::vector<int> lengths(job.lengths.begin(), job.lengths.end());
  const bool real_input = job.kind == Kind::rfft || job.kind == Kind::dct;
  const bool real_output = job.kind == Kind::irfft || job.kind == Kind::dct;
  const int* dense = nullptr;
  const auto plan = [&](const char* name, auto... rest) {
    return fftw.call<void*>(
        name, static_cast<int>(lengths.size()), lengths.data(), static_cast<int>(job.batch), input,
        dense, 1, static_cast<int>(job.input_numbers() / (real_input ? 1 : 2)), output, dense, 1,
        static_cast<int>(job.output_numbers() / (real_output ? 1 : 2)), rest...);
  };
  if (job.kind == Kind::rfft) return plan("plan_many_dft_r2c", measure);
  // With several axes FFTW cannot keep the input, as Ringlet does.
  if (job.kind == Kind::irfft) {
    return plan("plan_many_dft_c2r", lengths.size() == 1 ? preserve_input : measure);
  }
  if (job.kind == Kind::dct) {
    return plan("plan_many_r2r", std::vector<int>(lengths.size(), dct_2).data(), measure);
  }
  return plan("plan_many_dft", job.kind == Kind::fft ? -1 : 1, measure);
}

Contender contender(const std::string& name, void* single, void* twice, int threads,
                    const std::string& wisdom) {
  const auto plan = [=](const CpuCase& job, std::byte* input, std::byte* output) -> Repeat {
    const Interface fftw{job.float64 ? twice : single, job.float64 ? "fftw_" : "fftwf_"};
    const std::string file = wisdom + (job.float64 ? ".f64" : ".f32");
    if (threads > 1) {
      fftw.call<int>("init_threads");
      fftw.call<void>("plan_with_nthreads", threads);
    }
    if (!wisdom.empty()) fftw.call<int>("import_wisdom_from_filename", file.c_str());
    void* made = make_plan(fftw, job, input, output);
    if (made == nullptr) return {};
    if (!wisdom.empty()) fftw.call<int>("export_wisdom_to_filename", file.c_str());
    const std::shared_ptr<void> owner(made, fftw.function<void, void*>("destroy_plan"));
    return [owner, execute = fftw.function<void, void*>("execute")](std::int64_t times) {
      for (void* ready = owner.get(); times > 0; --times) execute(ready);
    };
  };
  return {name, plan};
}

void* open_library(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

}  // namespace

std::vector<Contender> peer_contenders(int threads, const std::string& wisdom) {
  std::vector<Contender> peers;
  const std::string ending = threads > 1 ? "_threads.so.3" : ".so.3";
  void* single = open_library("libfftw3f" + ending);
  void* twice = open_library("libfftw3" + ending);
  if (single != nullptr && twice != nullptr) {
    peers.push_back(contender("FFTW", single, twice, threads, wisdom));
  }
  if (threads == 1) setenv("MKL_THREADING_LAYER", "SEQUENTIAL", 1);
  for (const char* name : {"libmkl_rt.so", "libmkl_rt.so.3", "libmkl_rt.so.2"}) {
    if (void* mkl = open_library(name)) {
      peers.push_back(contender("MKL", mkl, mkl, threads, ""));
      break;
    }
  }
#ifdef RINGLET_BENCH_DUCC
  peers.push_back(ducc_contender(threads));
#endif
  return peers;
}

}  // namespace ringlet::bench
