#include "api/transform_problem.hpp"
#include "ringlet/fft.hpp"
#include "support/plans.hpp"

namespace ringlet {
namespace {

using step::Expr;
using testing::refuses;
using enum DType;
using enum Transform;

TransformProblem problem_of(const TransformSpec& spec) {
  return detail::check_transform(spec).problems.at(0);
}

void expect_refused(const TransformSpec& spec, std::initializer_list<const char*> words) {
  EXPECT_TRUE(refuses(words, [&] { detail::check_transform(spec); })) << *words.begin();
}

void expect_store_refused(const step::Function& store, std::initializer_list<const char*> words) {
  expect_refused({.input = {complex64, {4, 8}}, .store = store}, words);
}

TEST(StepLowering, SharesWorkAndDropsWhatIsUnused) {
  const auto store = [](auto x) {
    const Expr unused = step::index(0) * std::complex(0.0, 1.0);
    return norm(x) * step::index(-1) + real(unused) + norm(x) * step::index(1);
  };
  const Step lowered =
      problem_of({.input = {complex64, {4, 8}}, .store = store}).store.step.value();
  EXPECT_EQ(lowered.taps.size(), 1U);
  EXPECT_EQ(lowered.expression.nodes.size(), 8U);
  EXPECT_EQ(lowered.expression.imag, -1);
}

TEST(StepLowering, MergesBatchAxesOnlyWhereEveryTapAllows) {
  const auto batch_rank = [](const Expr& factor) {
    const auto load = [&](auto x) { return x * factor; };
    return problem_of({.input = {complex64, {2, 3, 8}}, .axes = {2}, .load = load}).batch.size();
  };
  EXPECT_EQ(batch_rank(step::index(2)), 1U);
  EXPECT_EQ(batch_rank(step::array("a", {float32, {2, 3, 1}})), 1U);
  EXPECT_EQ(batch_rank(step::array("a", {float32, {3, 1}})), 2U);
  EXPECT_EQ(batch_rank(step::index(0)), 2U);
}

TEST(StepLowering, DecidesTheOutputType) {
  EXPECT_EQ(output_layout({.input = {uint16, {8}}}).dtype, complex64);
  const auto size = [](auto x) { return abs(x); };
  EXPECT_EQ(output_layout({.input = {complex128, {8}}, .store = size}).dtype, float64);
}

TEST(Misuse, OfComplexValuesIsRefused) {
  expect_store_refused([](auto x) { return x > 1; }, {"store step", "complex value to >"});
  expect_store_refused([](auto x) { return max(1, x); }, {"complex value to max"});
  expect_store_refused([](auto x) { return log10(x); }, {"complex value to log10", "abs"});
  expect_store_refused([](auto x) { return where(x, 1, 2); }, {"condition of where"});
  const auto turn = [](auto x) { return x * std::complex(0.0, 1.0); };
  const Layout reals{float32, {8}};
  expect_refused({.input = reals, .output = reals, .store = turn}, {"float32", "gives complex"});
  expect_refused({.kind = rfft, .input = reals, .load = turn}, {"load step gives complex"});
  expect_refused({.kind = dct, .input = {complex64, {8}}, .store = turn}, {"takes real values"});
}

TEST(Misuse, OfIndicesIsRefused) {
  expect_store_refused([](auto x) { return x * step::index(-3); }, {"index(-3)", "-2 to 1"});
  const auto ramp = [](auto x) { return x * step::index(0); };
  expect_refused({.input = {complex64, {(1 << 24) + 1}}, .load = ramp}, {"2^24", "float64"});
  EXPECT_TRUE(problem_of({.input = {complex128, {1 << 25}}, .load = ramp}).load.step);
}

TEST(Misuse, OfArraysIsRefused) {
  const auto times = [](const char* name, const Layout& layout) {
    return [=](const Expr& x) { return x * step::array(name, layout); };
  };
  expect_store_refused(times("mask", {float32, {4}}), {"mask", "(4)", "broadcast to (4, 8)"});
  expect_store_refused(times("mask", {float32, {1, 4, 8}}), {"does not broadcast"});
  expect_store_refused(times("mask", {float64, {8}}), {"mask is float64", "float32"});
  expect_store_refused(times("mask", {complex64, {8}, {}, 0, true}), {"mask is split"});
  expect_store_refused(times("output", {float32, {8}}), {"named output"});
  expect_store_refused(times("", {float32, {8}}), {"empty name"});
  expect_refused({.input = {complex64, {8}},
                  .load = times("mask", {float32, {8}}),
                  .store = times("mask", {float32, {1}})},
                 {"different layouts", "mask"});
  EXPECT_TRUE(refuses({"mask", "only a plan"}, [&] {
    transform<float>(dct, std::vector<float>(8), {.load = times("mask", {float32, {8}})});
  }));
}

TEST(Misuse, InPlaceOrWithoutEndIsRefused) {
  const auto size = [](auto x) { return abs(x); };
  expect_refused({.input = {complex64, {8}}, .in_place = true, .store = size}, {"in_place"});
  expect_refused(
      {.kind = rfft, .input = padded_real_layout(float32, {8}), .in_place = true, .store = size},
      {"in_place", "out of place"});
  const auto chain = [](Expr x) {
    for (int count = 0; count < 2000; ++count) x += 1;
    return x;
  };
  expect_store_refused(chain, {"more than 1000 operations"});
}

}  // namespace
}  // namespace ringlet
