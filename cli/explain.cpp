// `ringlet explain`, `tune` and `bench`, which take a job by its shape.
#include <iostream>

#include "cli/bench.hpp"
#include "cli/commands.hpp"

namespace ringlet::cli {
namespace {

template <class Spec>
void print_explanation(const Spec& spec, Plan (*plan)(const Spec&, const Device&),
                       const ExplainFlags& how, const Device& device) {
  const std::string text = how.profile.empty() ? plan(spec, device).explain(how.options)
                                               : explain(spec, how.profile, how.options);
  std::cout << text << (text.ends_with('\n') ? "" : "\n");
}

template <class Spec>
void act_on(Spec spec, Plan (*plan)(const Spec&, const Device&), const ExplainFlags& how,
            const Device& device) {
  if (how.purpose == Purpose::bench) {
    return time_job([&](const Device& where) { return plan(spec, where); }, device);
  }
  if (how.purpose == Purpose::tune) spec.tune = {how.seconds, true};
  print_explanation(spec, plan, how, device);
}

}  // namespace

void explain_transform(const TransformFlags& flags, const ExplainFlags& how, const Device& device) {
  TransformSpec spec = flags.spec();
  const bool complex = flags.family == Transform::fft && spec.kind != Transform::rfft;
  spec.input = {how.dtype.value_or(complex ? DType::complex64 : DType::float32), how.shape};
  spec.in_place = how.in_place;
  if (how.in_place && spec.kind == Transform::rfft) {
    spec.input = padded_real_layout(spec.input.dtype, how.shape);
  }
  act_on(spec, plan_transform, how, device);
}

void explain_convolution(ConvolutionSpec spec, const ExplainFlags& how, const Device& device) {
  spec.input = {how.dtype.value_or(DType::float32), how.shape};
  spec.kernel = {spec.input.dtype, how.kernel_shape};
  act_on(spec, plan_convolution, how, device);
}

void explain_spectrogram(const SpectrogramFlags& flags, const ExplainFlags& how,
                         const Device& device) {
  act_on(flags.spec({how.dtype.value_or(DType::float32), how.shape}), plan_stft, how, device);
}

void explain_registration(const RegisterFlags& flags, const ExplainFlags& how,
                          const Device& device) {
  const Layout images{how.dtype.value_or(DType::float32), how.shape};
  RegistrationSpec spec = flags.spec(images, images);
  if (how.one_reference) spec.reference.shape.front() = 1;
  act_on(spec, plan_registration, how, device);
}

void explain_sort(const SortFlags& flags, const ExplainFlags& how, const Device& device) {
  const SortSpec spec{.kind = flags.value_bytes > 0 ? Sort::pairs : Sort::keys,
                      .key_type = how.dtype.value_or(DType::float32),
                      .shape = how.shape,
                      .descending = flags.descending,
                      .value_bytes = flags.value_bytes};
  print_explanation(spec, plan_sort, how, device);
}

}  // namespace ringlet::cli
