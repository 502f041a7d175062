// Lone items that keep their scratch within their data only by taking more passes.
#include "conformance/conforming.hpp"
#include "support/environment.hpp"

namespace ringlet::conformance {
namespace {

class LoneItem : public ConformanceTest {
 protected:
  // Too long for one tile. It and the next number are smooth.
  static std::int64_t long_axis() { return GetParam().software ? 9800 : 123200; }
};
RINGLET_ON_EVERY_DEVICE(LoneItem);

TEST_P(LoneItem, OfTypeOne) {
  const std::int64_t n = long_axis();
  expect_conforms(
      {{.kind = Transform::dct, .input = {DType::float32, {n + 1}}, .type = 1, .in_place = true}});
  // Each round has kernels of its own, which a software driver is slow to compile.
  if (testing::quick_run() || GetParam().software) return;
  expect_conforms({{.kind = Transform::dst, .input = {DType::float32, {n}}, .type = 1}});
  expect_conforms({{.kind = Transform::dct,
                    .input = {DType::float16, {n + 1}},
                    .norm = Norm::ortho,
                    .type = 1,
                    .in_place = true}});
}

TEST_P(LoneItem, WithSeveralAxesAndNarrowOutput) {
  expect_conforms({{.kind = Transform::rfft,
                    .input = {DType::bfloat16, {long_axis(), 4}},
                    .output = Layout{DType::bcomplex32, {long_axis(), 3}},
                    .norm = Norm::ortho}});
}

}  // namespace
}  // namespace ringlet::conformance
