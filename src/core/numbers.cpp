#include "core/numbers.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace ringlet {
namespace {

std::int64_t power_mod(std::int64_t base, std::int64_t exponent, std::int64_t modulus) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply_mod(result, base, modulus);
    base = multiply_mod(base, base, modulus);
  }
  return result;
}

// The least multiple of `odd` from `n` up, by 2 and the odd primes from `first` to `largest`.
std::int64_t least_multiple(std::int64_t n, std::int64_t odd, int first, int largest) {
  auto best =
      odd * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(divide_up(n, odd))));
  for (const int prime : std::array{3, 5, 7, 11, 13}) {
    if (prime < first || prime > largest || odd > best / prime) continue;
    best = std::min(best, least_multiple(n, odd * prime, prime, largest));
  }
  return best;
}

}  // namespace

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> factors;
  for (std::int64_t trial = 2; trial <= n / trial; trial += trial == 2 ? 1 : 2) {
    for (; n % trial == 0; n /= trial) factors.push_back(trial);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

std::int64_t largest_prime_factor(std::int64_t n) { return n > 1 ? prime_factors(n).back() : 1; }

std::vector<std::int64_t> divisors(std::int64_t n) {
  std::vector<std::int64_t> found{1};
  for (const std::int64_t prime : prime_factors(n)) {
    const std::size_t known = found.size();
    for (std::size_t i = 0; i < known; ++i) found.push_back(found[i] * prime);
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
  }
  return found;
}

std::int64_t next_smooth(std::int64_t n, int largest_prime) {
  return least_multiple(std::max<std::int64_t>(n, 1), 1, 3, largest_prime);
}

std::int64_t multiply_mod(std::int64_t a, std::int64_t b, std::int64_t modulus) {
  if ((a | b) < (std::int64_t{1} << 31)) return a * b % modulus;
  // By doubling, since not every target has 128-bit integers.
  std::int64_t result = 0;
  for (a %= modulus; b > 0; b /= 2) {
    if (b % 2 == 1) result = (result + a) % modulus;
    a = 2 * a % modulus;
  }
  return result;
}

std::int64_t primitive_root(std::int64_t prime) {
  const auto factors = prime_factors(prime - 1);
  for (std::int64_t root = 1;; ++root) {
    const auto has_shorter_cycle = [&](std::int64_t factor) {
      return power_mod(root, (prime - 1) / factor, prime) == 1;
    };
    if (std::none_of(factors.begin(), factors.end(), has_shorter_cycle)) return root;
  }
}

}  // namespace ringlet
