#include "support/plans.hpp"

#include <cmath>
#include <random>

namespace ringlet::testing {

::testing::AssertionResult throws(ErrorCode code, std::initializer_list<const char*> words,
                                  const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::string message = error.what();
    if (error.code() != code) return ::testing::AssertionFailure() << "wrong code for: " << message;
    for (const char* word : words) {
      if (message.find(word) == std::string::npos) {
        return ::testing::AssertionFailure() << "no '" << word << "' in: " << message;
      }
    }
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

Complexes random_complexes(std::size_t count, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Complexes values(count);
  for (auto& value : values) value = {uniform(random), uniform(random)};
  return values;
}

::testing::AssertionResult agrees_with_cpu(const TransformSpec& spec, const Complexes& input,
                                           const Complexes& actual) {
  Complexes expected(actual.size());
  plan_transform(spec, "cpu").run({input, expected});
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    error += std::norm(actual[index] - expected[index]);
    size += std::norm(expected[index]);
  }
  const double relative = std::sqrt(error / size);
  if (relative < 1e-6) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the relative error is " << relative;
}

}  // namespace ringlet::testing
