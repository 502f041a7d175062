// The one-call forms, the plans' arguments, and what is refused.
#include <algorithm>
#include <array>
#include <span>

#include "ringlet/ringlet.hpp"
#include "support/plans.hpp"

namespace ringlet::testing {
namespace {

using Ints = std::vector<int>;

template <class Range>
Ints ints(const Range& range) {
  return {range.begin(), range.end()};
}

SortOptions on_cpu(SortOptions options = {}) {
  options.device = "cpu";
  return options;
}

std::string argument_names(const SortSpec& spec) {
  const Plan plan = plan_sort(spec, "cpu");
  std::string names;
  for (const Argument& argument : plan.arguments()) names += argument.name + " ";
  return names;
}

static_assert(SortTarget<Ints&> && SortTarget<std::span<int>> && SortTarget<View<int>>);
static_assert(!SortTarget<Ints> && !SortTarget<const Ints&> && !SortTarget<View<const int>>);
static_assert(!SortKeys<Array<std::complex<float>>> && !SortValues<std::vector<std::string>>);
static_assert(dtype_of<long long> == DType::int64 && dtype_of<std::int8_t> == DType::int8);

TEST(OneCallSorts, TakeVectorsSpansAndNothing) {
  Ints keys{3, -1, 2, 9, 0};
  ringlet::sort(std::span(keys).first(3), on_cpu());
  EXPECT_EQ(keys, (Ints{-1, 2, 3, 9, 0}));
  Ints sorted(5);
  ringlet::sort(keys, sorted, on_cpu({.descending = true}));
  EXPECT_EQ(sorted, (Ints{9, 3, 2, 0, -1}));
  EXPECT_EQ(keys, (Ints{-1, 2, 3, 9, 0}));
  EXPECT_EQ(argsort(Ints{}, on_cpu({.offsets = {0, 0}})).size(), 0);
  EXPECT_EQ(argsort(Array<float>({0, 3}), on_cpu({.axis = 0})).shape(), (Shape{0, 3}));
}

TEST(OneCallSorts, RunAlongAnyAxisAndStrides) {
  Array<int> table({2, 3}, {5, 1, 6, 4, 2, 3});
  EXPECT_EQ(ints(argsort(table, on_cpu())), (Ints{1, 0, 2, 1, 2, 0}));
  EXPECT_EQ(ints(argsort(table, on_cpu({.axis = 0}))), (Ints{1, 0, 1, 0, 1, 0}));
  std::vector<char> letters{'a', 'b', 'c', 'd', 'e', 'f'};
  sort_by_key(table, letters, on_cpu({.axis = -2}));
  EXPECT_EQ(ints(table), (Ints{4, 1, 3, 5, 2, 6}));
  EXPECT_EQ(std::string(letters.begin(), letters.end()), "dbfaec");
  ringlet::sort(View(table.data() + 4, {3}, {-2}), on_cpu());
  EXPECT_EQ(ints(table), (Ints{4, 1, 3, 5, 2, 6}));
  ringlet::sort(View(table.data(), {3}, {2}), on_cpu());
  EXPECT_EQ(ints(table), (Ints{2, 1, 3, 5, 4, 6}));
}

TEST(OneCallSorts, CarryValuesOfAnyForm) {
  using Colour = std::array<std::uint8_t, 3>;
  std::vector<double> depths{2, 0, 1};
  std::vector<Colour> colours{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  std::vector<Colour> sorted(3);
  sort_by_key(depths, colours, depths, sorted, on_cpu());
  EXPECT_EQ(depths, (std::vector<double>{0, 1, 2}));
  EXPECT_EQ(sorted, (std::vector<Colour>{{4, 5, 6}, {7, 8, 9}, {1, 2, 3}}));

  Array<int> points({3, 2}, {1, 2, 3, 4, 5, 6});
  sort_by_key(depths, points, on_cpu({.descending = true}));
  EXPECT_EQ(ints(points), (Ints{5, 6, 3, 4, 1, 2}));
  sort_by_key(View(points.data(), {3}, {2}), View(points.data() + 1, {3}, {2}), on_cpu());
  EXPECT_EQ(ints(points), (Ints{1, 2, 3, 4, 5, 6}));
  sort_by_key(depths, View<int>(nullptr, {3, 0}), on_cpu());
  EXPECT_EQ(depths, (std::vector<double>{0, 1, 2}));
}

TEST(OneCallSorts, HonourEveryOption) {
  const Ints keys{0x21, 0x12, 0x20, 0x13};
  EXPECT_EQ(ints(argsort(keys, on_cpu({.bits = BitRange{4, 8}}))), (Ints{1, 3, 0, 2}));
  EXPECT_EQ(ints(argsort(keys, on_cpu({.bits = BitRange{0, 4}}))), (Ints{2, 0, 1, 3}));
  EXPECT_EQ(ints(argsort(keys, on_cpu({.offsets = {0, 2, 2, 4}}))), (Ints{1, 0, 3, 2}));
  const std::vector<std::uint16_t> halves{0x3c00, 0xbc00, 0x7e00, 0xc000};  // 1, −1, NaN, −2
  EXPECT_EQ(ints(argsort(halves, on_cpu({.key_type = DType::float16}))), (Ints{3, 1, 0, 2}));
}

TEST(OneCallSorts, RefuseBadInputAndLeaveTheDataAsItWas) {
  const Ints given{4, 3, 2, 1};
  Ints keys = given;
  Ints fewer{7, 8, 9};
  const auto refuses_options = [&](const SortOptions& options, const char* words) {
    return refuses({words}, [&] { ringlet::sort(keys, on_cpu(options)); });
  };
  EXPECT_TRUE(refuses({"(4)", "values", "(3)"}, [&] { sort_by_key(keys, fewer, on_cpu()); }));
  EXPECT_TRUE(refuses({"sorted_keys", "(3)"}, [&] { ringlet::sort(keys, fewer, on_cpu()); }));
  EXPECT_TRUE(refuses({"overlap"}, [&] { sort_by_key(keys, keys, on_cpu()); }));
  EXPECT_TRUE(refuses({"overlap"}, [&] {
    ringlet::sort(std::span(keys).first(3), std::span(keys).last(3), on_cpu());
  }));
  EXPECT_TRUE(
      refuses({"one place"}, [&] { ringlet::sort(View(keys.data(), {4}, {0}), on_cpu()); }));
  EXPECT_TRUE(refuses({"null"}, [&] { ringlet::sort(View<int>(nullptr, {4}), on_cpu()); }));
  EXPECT_TRUE(refuses({"one axis"}, [&] {
    ringlet::sort(View(keys.data(), {2, 2}), on_cpu({.offsets = {0, 2}}));
  }));
  EXPECT_TRUE(refuses_options({.offsets = {0, 3, 2, 4}}, "offsets[2] is 2"));
  EXPECT_TRUE(refuses_options({.offsets = {0, 2, 5, 4}}, "offsets[2] is 5"));
  EXPECT_TRUE(refuses_options({.offsets = {0, -1, 4}}, "offsets[1] is -1"));
  EXPECT_TRUE(refuses_options({.offsets = {0, 3}}, "from 0 to 3"));
  EXPECT_TRUE(refuses_options({.offsets = {1, 4}}, "from 1 to 4"));
  EXPECT_TRUE(refuses_options({.axis = 1}, "axis 1"));
  EXPECT_TRUE(refuses_options({.bits = BitRange{0, 33}}, "bits is [0, 33)"));
  EXPECT_TRUE(refuses_options({.bits = BitRange{3, 3}}, "bits is [3, 3)"));
  EXPECT_TRUE(refuses_options({.key_type = DType::float16}, "key_type float16"));
  EXPECT_TRUE(refuses_options({.key_type = DType::complex32}, "no order"));
  EXPECT_EQ(keys, given);
  EXPECT_EQ(fewer, (Ints{7, 8, 9}));
}

TEST(SortPlans, NameTheirArguments) {
  EXPECT_EQ(argument_names({.kind = Sort::pairs, .shape = {4}, .value_bytes = 3, .segments = 2}),
            "keys values sorted_keys sorted_values offsets ");
  EXPECT_EQ(argument_names({.kind = Sort::indices, .shape = {4}}), "keys indices ");
  EXPECT_EQ(argument_names(
                {.kind = Sort::keys_and_indices, .shape = {0}, .in_place = true, .counted = true}),
            "keys indices count ");
  EXPECT_NE(plan_sort({.shape = {9}}, "cpu").explain().find("radix"), std::string::npos);
}

TEST(SortPlans, RefuseOptionsThatDoNotApply) {
  const auto refuses_spec = [](const SortSpec& spec, const char* words) {
    return refuses({words}, [&] { plan_sort(spec, "cpu"); });
  };
  const Shape four{4};
  EXPECT_TRUE(refuses_spec({}, "no axis"));
  EXPECT_TRUE(refuses_spec({.shape = {-1}}, "negative"));
  EXPECT_TRUE(refuses_spec({.kind = Sort::pairs, .shape = four}, "value_bytes is 0"));
  EXPECT_TRUE(refuses_spec({.shape = four, .value_bytes = 4}, "value_bytes"));
  EXPECT_TRUE(refuses_spec({.shape = four, .index_type = DType::int32}, "index_type"));
  EXPECT_TRUE(refuses_spec({.shape = four, .offset_type = DType::int32}, "offset_type"));
  EXPECT_TRUE(refuses_spec({.shape = four, .segments = -1}, "segments is -1"));
  EXPECT_TRUE(refuses_spec({.shape = four, .segments = 1, .counted = true}, "counted"));
  EXPECT_TRUE(refuses_spec({.shape = {2, 2}, .counted = true}, "one axis"));
  EXPECT_TRUE(refuses_spec({.kind = Sort::indices, .shape = four, .in_place = true}, "in_place"));
  EXPECT_TRUE(
      refuses_spec({.kind = Sort::indices, .shape = four, .index_type = DType::uint16}, "uint16"));
  EXPECT_TRUE(refuses_spec(
      {.kind = Sort::indices, .shape = {(1LL << 31) + 1}, .index_type = DType::int32}, "hold"));
}

TEST(SortPlans, CheckACountAndOffsetsOnTheHost) {
  std::vector<std::uint32_t> keys{2, 1};
  const std::vector<std::uint32_t> bad{3, 0};
  SortSpec spec{.shape = {2}, .in_place = true, .counted = true};
  EXPECT_TRUE(refuses({"count is 3"}, [&] { plan_sort(spec, "cpu").run({keys, bad}); }));
  spec = {.shape = {2}, .in_place = true, .segments = 1, .offset_type = DType::uint32};
  EXPECT_TRUE(refuses({"offsets[0] is 3"}, [&] { plan_sort(spec, "cpu").run({keys, bad}); }));
  EXPECT_EQ(ints(keys), (Ints{2, 1}));
}

TEST(WideIntegers, BecomeFloatsInOneCall) {
  const Ints samples{-1, 2, 70000, 4};
  const std::vector<double> same(samples.begin(), samples.end());
  const Device cpu = "cpu";
  EXPECT_TRUE(std::ranges::equal(rfft(samples, {.device = cpu}), rfft(same, {.device = cpu})));
  EXPECT_TRUE(std::ranges::equal(convolve(samples, std::vector<std::int8_t>{-3}, {.device = cpu}),
                                 convolve(same, std::vector<double>{-3}, {.device = cpu})));
  const Framing framing{.window = {1, 1}, .step = 1};
  EXPECT_TRUE(std::ranges::equal(stft(samples, framing, cpu), stft(same, framing, cpu)));
  const auto weighted = [&](const auto& x) {
    const auto load = [&](const step::Expr& value) { return value * step::array(x); };
    return transform<double>(Transform::dct, x, {.load = load, .device = cpu});
  };
  EXPECT_TRUE(std::ranges::equal(weighted(samples), weighted(same)));
  EXPECT_EQ(register_pair(samples, Ints{4, -1, 2, 70000}, {.device = cpu}).shift,
            register_pair(same, std::vector<double>{4, -1, 2, 70000}, {.device = cpu}).shift);
}

TEST(WideIntegers, AreRefusedByNameInPlans) {
  const Layout layout{DType::int16, {8, 8}};
  const Layout floats{DType::float32, {8, 8}};
  EXPECT_TRUE(refuses({"int16"}, [&] { plan_transform({.input = layout}, "cpu"); }));
  EXPECT_TRUE(refuses({"int16"}, [&] {
    plan_transform({.kind = Transform::dct, .input = floats, .output = layout}, "cpu");
  }));
  EXPECT_TRUE(refuses({"int16"}, [&] { plan_registration({layout, layout}, "cpu"); }));
  EXPECT_TRUE(
      refuses({"int16"}, [&] { plan_convolution({.input = floats, .kernel = layout}, "cpu"); }));
  EXPECT_TRUE(refuses({"int16"}, [&] {
    plan_stft({.input = layout, .framing = {.window = {1, 1}, .step = 1}}, "cpu");
  }));
}

}  // namespace
}  // namespace ringlet::testing
