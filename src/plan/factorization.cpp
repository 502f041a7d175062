#include "plan/factorization.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/numbers.hpp"
#include "math/butterfly.hpp"

namespace ringlet::plan {
namespace {

using Radices = std::vector<int>;

void collect_radices(int rest, int count, Radices& chosen, std::vector<Radices>& found) {
  if (count == 0) {
    if (rest == 1) found.push_back(chosen);
    return;
  }
  for (int radix = chosen.empty() ? max_radix : chosen.back(); radix > 1; --radix) {
    if (std::pow(radix, count) < rest) return;
    if (rest % radix != 0) continue;
    chosen.push_back(radix);
    collect_radices(rest / radix, count - 1, chosen, found);
    chosen.pop_back();
  }
}

// With the fewest steps, and with one and two more for threads that hold little. Of each count, the
// `keep` whose largest radices are least.
std::vector<Radices> radix_choices(int length, std::size_t keep, int fewest_steps = 1) {
  if (length == 1) return {{}};
  std::vector<Radices> choices;
  const std::vector<std::int64_t> primes = prime_factors(length);
  if (primes.back() > max_radix) return choices;
  int counts_left = 3;
  for (int count = fewest_steps; count <= std::ssize(primes) && counts_left > 0; ++count) {
    Radices chosen;
    std::vector<Radices> found;
    collect_radices(length, count, chosen, found);
    if (found.empty()) continue;
    std::sort(found.begin(), found.end());
    found.resize(std::min(found.size(), --counts_left == 0 ? 1 : keep));
    choices.insert(choices.end(), found.begin(), found.end());
  }
  return choices;
}

std::vector<Factoring> as_factorings(const std::vector<Radices>& choices) {
  std::vector<Factoring> all;
  for (const Radices& radices : choices) {
    Factoring& factoring = all.emplace_back();
    for (const int radix : radices) factoring.push_back({radix});
  }
  return all;
}

// Each prime above `largest_butterfly` goes to Rader's algorithm.
std::vector<Factoring> rader_factorings(int length, int largest_butterfly) {
  std::vector<int> large;
  for (const std::int64_t prime : prime_factors(length)) {
    if (prime <= largest_butterfly) continue;
    large.push_back(static_cast<int>(prime));
    length /= large.back();
  }
  if (large.empty()) return {};
  std::vector<Factoring> all = as_factorings(radix_choices(length, 1));
  for (const int prime : large) {
    std::vector<Factoring> longer;
    for (const Radices& inner : radix_choices(prime - 1, large.size() == 1 ? 3 : 1, 2)) {
      for (Factoring factoring : all) {
        factoring.push_back({prime, inner});
        longer.push_back(std::move(factoring));
      }
    }
    all = std::move(longer);
  }
  return all;
}

void collect_splits(std::int64_t rest, int parts, std::int64_t largest,
                    std::vector<std::int64_t>& chosen,
                    std::vector<std::vector<std::int64_t>>& found) {
  if (parts == 1) {
    found.push_back(chosen);
    found.back().push_back(rest);
    return;
  }
  const double even = std::pow(static_cast<double>(rest), 1.0 / parts);
  std::vector<std::int64_t> nearest = divisors(rest);
  std::erase_if(nearest, [&](std::int64_t part) {
    const std::int64_t others = rest / part;
    return part < 2 || part > largest || others < 2 ||
           static_cast<double>(others) > std::pow(static_cast<double>(largest), parts - 1);
  });
  const auto distance = [&](std::int64_t part) {
    return std::abs(std::log(static_cast<double>(part) / even));
  };
  std::stable_sort(nearest.begin(), nearest.end(),
                   [&](std::int64_t a, std::int64_t b) { return distance(a) < distance(b); });
  // Every split costs a search for each of its passes, so longer ones branch less.
  const std::size_t all_parts = chosen.size() + parts;
  std::size_t branches = all_parts == 2 ? 6 : all_parts == 3 ? 3 : 1;
  for (auto part = nearest.begin(); part != nearest.end() && branches > 0; ++part) {
    const std::size_t before = found.size();
    chosen.push_back(*part);
    collect_splits(rest / *part, parts - 1, largest, chosen, found);
    chosen.pop_back();
    if (found.size() > before) --branches;
  }
}

}  // namespace

std::vector<Factoring> factorings(int length) {
  if (length == 1) return {{Factor{1}}};
  std::vector<Factoring> all = as_factorings(radix_choices(length, 8));
  const auto add = [&](const std::vector<Factoring>& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  if (largest_prime_factor(length) <= largest_smooth_prime) return all;
  add(rader_factorings(length, largest_smooth_prime));
  if (largest_prime_factor(length) > max_radix) add(rader_factorings(length, max_radix));
  for (const std::int64_t padded : bluestein_lengths(length)) {
    add(as_factorings(radix_choices(static_cast<int>(padded), 2)));
  }
  return all;
}

std::vector<std::int64_t> bluestein_lengths(std::int64_t length) {
  std::vector<std::int64_t> lengths;
  for (const int largest_prime : {2, 3, 5, 7}) {
    // A multiple of 16 keeps the rows of a split aligned, and offers a cheap butterfly.
    const std::int64_t unit = length > 64 ? 16 : 1;
    const std::int64_t padded = unit * next_smooth(divide_up(2 * length - 2, unit), largest_prime);
    if (lengths.empty() || padded != lengths.back()) lengths.push_back(padded);
  }
  return lengths;
}

std::vector<std::vector<std::int64_t>> even_splits(std::int64_t length, int parts,
                                                   std::int64_t largest) {
  std::vector<std::int64_t> chosen;
  std::vector<std::vector<std::int64_t>> found;
  if (largest_prime_factor(length) <= largest)
    collect_splits(length, parts, largest, chosen, found);
  return found;
}

int butterfly_operations(int radix) {
  static const auto counts = [] {
    std::array<int, max_radix + 1> all{};
    for (int r = 1; r <= max_radix; ++r) all[r] = 2 * math::Butterfly<max_radix>(r).step_count();
    return all;
  }();
  return counts[radix];
}

}  // namespace ringlet::plan
