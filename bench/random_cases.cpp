#include "bench/random_cases.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

namespace ringlet::bench {
namespace {

constexpr std::int64_t longest_small_power = 8192;
constexpr int attempts = 400;

// From 0 to 1, and the same with every compiler.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : position_(seed << 32) {}
  double next() { return (noise(position_++) + 1) / 2; }

 private:
  std::uint64_t position_;
};

enum class Family : std::uint8_t { power_of_two, smooth, prime, rough };

Family family_of(std::int64_t length) {
  if (std::has_single_bit(static_cast<std::uint64_t>(length))) return Family::power_of_two;
  if (next_fast_length(length) == length) return Family::smooth;
  for (std::int64_t factor = 2; factor * factor <= length; ++factor) {
    if (length % factor == 0) return Family::rough;
  }
  return Family::prime;
}

// Of the same family, and about `factor` times as long.
std::int64_t length_like(std::int64_t model, double factor) {
  const Family family = family_of(model);
  const double wanted = std::max(static_cast<double>(model) * factor, 2.0);
  if (family == Family::power_of_two) return std::int64_t{1} << std::lround(std::log2(wanted));
  std::int64_t length = std::llround(wanted);
  while (family_of(length) != family) {
    length = family == Family::smooth ? next_fast_length(length + 1) : length + 1;
  }
  return length;
}

// Each side is at most `octaves` from the model's. The batch is 0 if one item is too large.
Case case_like(const Case& model, double octaves, Draws& draws) {
  Case test{{model.groups[0], "random"}, model.job, model.float64};
  for (const std::int64_t side : model.shape) {
    test.shape.push_back(length_like(side, std::exp2(octaves * (2 * draws.next() - 1))));
  }
  test.batch = full_bytes / static_cast<std::int64_t>(test.bytes(test.input()));
  return test;
}

bool keeps_class(const Case& test) {
  const bool small = test.points() <= longest_small_power;
  return test.batch > 0 && !test.in_group(small ? "pow2-large" : "pow2-small");
}

bool is_among(const Case& test, const std::vector<Case>& cases) {
  return std::any_of(cases.begin(), cases.end(), [&](const Case& other) {
    return other.job == test.job && other.float64 == test.float64 && other.shape == test.shape;
  });
}

// Powers of two are few, so the search widens, and in the end may repeat an earlier draw.
Case new_case(const Case& model, const std::vector<Case>& suite, const std::vector<Case>& drawn,
              Draws& draws) {
  for (int attempt = 0; attempt < attempts; ++attempt) {
    const int round = attempt % (attempts / 2);
    Case test = case_like(model, 1 + round / 50.0, draws);
    const bool repeats = round == attempt && is_among(test, drawn);
    if (keeps_class(test) && !is_among(test, suite) && !repeats) return test;
  }
  throw std::invalid_argument("--random found no new shape like " + model.shape_name() +
                              ". Take that case out of --suite");
}

}  // namespace

std::vector<Case> random_cases(const std::vector<Case>& suite, int count, std::uint64_t seed) {
  std::vector<Case> drawn;
  Draws draws(seed);
  const double start = draws.next();
  const double step = static_cast<double>(suite.size()) / count;
  for (int i = 0; i < count && !suite.empty(); ++i) {
    const auto model = std::min(static_cast<std::size_t>((start + i) * step), suite.size() - 1);
    drawn.push_back(new_case(suite[model], suite, drawn, draws));
  }
  return drawn;
}

}  // namespace ringlet::bench
