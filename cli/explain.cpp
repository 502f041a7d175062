// `ringlet explain`.
#include <iostream>

#include "cli/commands.hpp"
#include "ringlet/registration.hpp"

namespace ringlet::cli {
namespace {

template <class Spec>
void print_explanation(const Spec& spec, Plan (*plan)(const Spec&, const Device&),
                       const ExplainFlags& how, const Device& device) {
  const std::string text = how.profile.empty() ? plan(spec, device).explain(how.options)
                                               : explain(spec, how.profile, how.options);
  std::cout << text << (text.ends_with('\n') ? "" : "\n");
}

}  // namespace

void explain_transform(const TransformFlags& flags, const ExplainFlags& how, const Device& device) {
  TransformSpec spec = flags.spec();
  const bool complex = flags.family == Transform::fft && spec.kind != Transform::rfft;
  spec.input = {how.dtype.value_or(complex ? DType::complex64 : DType::float32), how.shape};
  print_explanation(spec, plan_transform, how, device);
}

void explain_registration(const RegisterFlags& flags, const ExplainFlags& how,
                          const Device& device) {
  const Layout images{how.dtype.value_or(DType::float32), how.shape};
  RegistrationSpec spec = flags.spec(images, images);
  if (how.one_reference) spec.reference.shape.front() = 1;
  print_explanation(spec, plan_registration, how, device);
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
