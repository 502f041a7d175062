// Each operation of a step, against the C++ library's in long double.
#include <cmath>
#include <limits>
#include <numbers>

#include "api/transform_problem.hpp"
#include "conformance/random.hpp"
#include "emit/ptx.hpp"
#include "kernels/generate.hpp"
#include "ringlet/array.hpp"
#include "ringlet/error.hpp"
#include "support/code_checks.hpp"
#include "support/devices.hpp"
#include "support/environment.hpp"
#include "support/run_schedule.hpp"

namespace ringlet {
namespace {

using std::abs, std::cos, std::exp, std::floor, std::log, std::log10, std::max, std::min, std::sin,
    std::sqrt;
using step::Expr;
using Exact = long double;
using ExactComplex = std::complex<Exact>;

using Operations = testing::DeviceTest;
RINGLET_ON_EVERY_DEVICE(Operations);

template <class Number>
struct Operation {
  const char* name;
  std::function<Expr(const Expr&, const Expr&)> formula;
  std::function<Number(Number, Number)> exact;
};

// For what is written alike on both types.
#define FORMULA(Type, text) []([[maybe_unused]] Type a, [[maybe_unused]] Type b) { return text; }
#define OPERATION(Number, text) \
  (Operation<Number>{#text, FORMULA(const Expr&, text), FORMULA(Number, text)})

using Memory = std::vector<std::span<std::byte>>;
using Runner = std::function<void(const TransformSpec&, const Memory&)>;

Runner runner_on(const Device& device) {
  return [=](const TransformSpec& spec, const Memory& arguments) {
    plan_transform(spec, device).run({arguments.begin(), arguments.end()});
  };
}

void assemble_and_interpret(const TransformSpec& spec, const Memory& arguments) {
  const DeviceProfile profile = named_profile("hopper-cuda");
  const plan::Schedule schedule =
      plan::schedule(detail::check_transform(spec).problems.at(0), profile);
  const testing::PtxasReport report = testing::check_with_ptxas(
      emit::to_ptx(kernels::generate(*schedule.passes.at(0), profile).kernel));
  EXPECT_TRUE(report.accepted) << report.output;
  testing::interpret(schedule, profile, arguments);
}

// Row r of the result is operation r of `a` and `b`.
template <class T, class Number>
Array<T> evaluated(const std::vector<Operation<Number>>& operations, std::vector<T> a,
                   std::vector<T> b, const Runner& run) {
  const Expr first = step::array("a", {dtype_of<T>, {std::ssize(a)}});
  const Expr second = step::array("b", {dtype_of<T>, {std::ssize(b)}});
  const auto store = [&](Expr result) {
    for (std::size_t row = 0; row < operations.size(); ++row) {
      result = where(step::index(1) == row, operations[row].formula(first, second), result);
    }
    return std::is_arithmetic_v<T> ? real(result) : result;
  };
  Array<T> results({1, std::ssize(operations), std::ssize(a)});
  std::vector<T> zeros(results.size());
  const auto bytes = [](auto& values) { return std::as_writable_bytes(std::span(values)); };
  run({.input = results.layout(), .axes = {0}, .store = store},
      {bytes(zeros), bytes(results), bytes(a), bytes(b)});
  return results;
}

// Any magnitude from 2^-range to 2^range, with either sign.
template <class Real>
Real random_real(conformance::Random& random, int range) {
  const double size =
      std::ldexp(1 + random.fraction(), static_cast<int>(random.between(-range, range)));
  return static_cast<Real>(random.chance(0.5) ? size : -size);
}

template <class Real>
std::vector<Real> real_samples(std::uint64_t seed) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> samples{0,
                            1,
                            -1,
                            4,
                            2.5,
                            Limits::infinity(),
                            -Limits::infinity(),
                            Limits::quiet_NaN(),
                            Limits::min(),
                            Limits::max()};
  conformance::Random random(seed);
  for (int count = 0; count < 1000; ++count) {
    samples.push_back(random_real<Real>(random, 3));
    samples.push_back(random_real<Real>(random, Limits::max_exponent - 4));
    samples.push_back(static_cast<Real>((2 * random.fraction() - 1) * 0.75 * Limits::max_exponent));
    samples.push_back(static_cast<Real>(1 + random_real<Real>(random, 8) / 1024.0));
    samples.push_back(static_cast<Real>(random.fraction() * (sizeof(Real) == 4 ? 1e5 : 8e8)));
    samples.push_back(static_cast<Real>(count * std::numbers::pi / 2));
  }
  return samples;
}

// Within 4 ulp. Denormal results may count as zero.
template <class Real>
bool is_close(Real actual, Exact exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(exact)) return std::isnan(actual);
  if (std::isinf(static_cast<Real>(exact))) return actual == static_cast<Real>(exact);
  const Exact unit = exact == 0 ? 0 : std::ldexp(Exact{Limits::epsilon()}, std::ilogb(exact));
  return std::abs(actual - exact) <= (std::abs(exact) < Limits::min() ? Limits::min() : 4 * unit);
}

template <class Real>
void expect_real_operations(const Runner& run) {
  const std::vector<Operation<Exact>> operations{OPERATION(Exact, sin(a)),
                                                 OPERATION(Exact, cos(a)),
                                                 OPERATION(Exact, min(a, b)),
                                                 OPERATION(Exact, max(a, b)),
                                                 OPERATION(Exact, exp(a)),
                                                 OPERATION(Exact, log(a)),
                                                 OPERATION(Exact, log10(a)),
                                                 OPERATION(Exact, sqrt(a)),
                                                 OPERATION(Exact, floor(a)),
                                                 OPERATION(Exact, abs(a)),
                                                 OPERATION(Exact, -a),
                                                 OPERATION(Exact, a + b),
                                                 OPERATION(Exact, a - b),
                                                 OPERATION(Exact, (a * b)),
                                                 OPERATION(Exact, a / b),
                                                 OPERATION(Exact, a < b),
                                                 OPERATION(Exact, a <= b),
                                                 OPERATION(Exact, a > b),
                                                 OPERATION(Exact, a >= b),
                                                 OPERATION(Exact, a == b),
                                                 OPERATION(Exact, a != b),
                                                 OPERATION(Exact, !(a < 1)),
                                                 OPERATION(Exact, a > 0 && b > 0),
                                                 OPERATION(Exact, a > 0 || b > 0)};
  const std::vector<Real> a = real_samples<Real>(1);
  std::vector<Real> b = real_samples<Real>(2);
  b[9] = 1;  // A GPU need not divide by the greatest numbers.
  const Array<Real> results = evaluated(operations, a, b, run);
  for (std::size_t row = 0; row < operations.size(); ++row) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Real actual = results(0, row, i);
      const Exact exact = operations[row].exact(a[i], b[i]);
      const bool coarse =
          row < 2 && std::isfinite(a[i]) && std::abs(a[i]) > (sizeof(Real) == 4 ? 1e5 : 8e8);
      const Exact blur = 4 * std::numeric_limits<Real>::epsilon() * std::abs(Exact{a[i]});
      ASSERT_TRUE(coarse ? std::abs(actual) <= 1 && std::abs(actual - exact) <= blur
                         : is_close(actual, exact))
          << operations[row].name << " of " << a[i] << " and " << b[i] << " gave " << actual
          << ", off by " << actual - exact;
    }
  }
}

template <class Real>
void expect_complex_operations(const Runner& run) {
  const ExactComplex factor(0.5, -2);
  const std::vector<Operation<ExactComplex>> operations{
      OPERATION(ExactComplex, abs(a)),
      OPERATION(ExactComplex, b / a),
      OPERATION(ExactComplex, a + b),
      OPERATION(ExactComplex, a - b),
      OPERATION(ExactComplex, (a * b)),
      OPERATION(ExactComplex, -conj(a)),
      OPERATION(ExactComplex, real(a)),
      OPERATION(ExactComplex, imag(a)),
      OPERATION(ExactComplex, norm(b)),
      OPERATION(ExactComplex, exp(b)),
      OPERATION(ExactComplex, a == b),
      OPERATION(ExactComplex, a / real(b)),
      OPERATION(ExactComplex, real(a) / b),
      {"where", [&](auto a, auto b) { return where(real(b) < 0, factor * a, imag(b)); },
       [&](auto a, auto b) { return real(b) < 0 ? factor * a : imag(b); }}};
  conformance::Random random(3);
  std::vector<std::complex<Real>> a{{1, 2}, {1, 2}, {3, 2}};
  std::vector<std::complex<Real>> b{{1, 2}, {1, 3}, {1, 2}};
  for (int count = 0; count < 500; ++count) {
    // The squares of most of these are out of range.
    const Real size = random_real<Real>(random, std::numeric_limits<Real>::max_exponent - 20);
    a.emplace_back(size * random_real<Real>(random, 2), size * random_real<Real>(random, 2));
    b.emplace_back(random_real<Real>(random, 3), random_real<Real>(random, 3));
  }
  const auto results = evaluated(operations, a, b, run);
  for (std::size_t row = 0; row < operations.size(); ++row) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      const ExactComplex exact = operations[row].exact(a[i], b[i]);
      ASSERT_LE(std::abs(ExactComplex(results(0, row, i)) - exact),
                4 * std::numeric_limits<Real>::epsilon() * std::abs(exact))
          << operations[row].name << " of " << a[i] << " and " << b[i];
    }
  }
}

TEST_P(Operations, OnRealFloats) { expect_real_operations<float>(runner_on(device())); }
TEST_P(Operations, OnComplexFloats) { expect_complex_operations<float>(runner_on(device())); }

TEST_P(Operations, OnDoubles) {
  if (!device().info().float64) {
    EXPECT_THROW(expect_real_operations<double>(runner_on(device())), Error);
    return;
  }
  expect_real_operations<double>(runner_on(device()));
  expect_complex_operations<double>(runner_on(device()));
}

TEST(CudaOperations, AssembleAndAreAsAccurate) {
  if (!testing::have_ptxas() && !testing::under_ci()) GTEST_SKIP() << "ptxas is not installed";
  expect_real_operations<float>(assemble_and_interpret);
  expect_real_operations<double>(assemble_and_interpret);
  expect_complex_operations<float>(assemble_and_interpret);
}

}  // namespace
}  // namespace ringlet
