// The forward DFT of any radix, as a straight-line recipe that every back end follows: the GPU
// generator at run time and the CPU codelets at compile time.
//
// Every step is `left + factor·right` or `left + i·factor·right`: two fused multiply-adds. A
// twiddle cos·(1 + i·tan) costs one step, because its real factor and its quarter turns stay
// pending until the next sum absorbs them.
#pragma once

#include <array>
#include <numeric>

#include "core/roots.hpp"

namespace ringlet::math {

// Values 0 to radix − 1 are the inputs, and step s defines value radix + s.
struct ButterflyStep {
  int left = 0;
  int right = 0;
  bool imaginary = false;
  double factor = 0;  // Exactly ±1 for a plain sum or difference.
};

// A recipe for any radix up to `MaxRadix`, which only sizes its storage.
template <int MaxRadix>
class Butterfly {
 public:
  constexpr explicit Butterfly(int radix) : radix_(radix) {
    Terms terms{};
    for (int n = 0; n < radix; ++n) terms[n] = {n, 0, 1};
    transform(terms, radix);
    // Input 0 enters every output untwiddled and on the left, so nothing is left pending.
    for (int k = 0; k < radix; ++k) outputs_[k] = terms[k].value;
  }

  [[nodiscard]] constexpr int step_count() const { return step_count_; }
  [[nodiscard]] constexpr ButterflyStep step(int index) const { return steps_[index]; }
  // The value that holds bin k. The backward transform's bin k is the forward one's (radix − k).
  [[nodiscard]] constexpr int output(int k) const { return outputs_[k]; }

 private:
  // scale · i^turns · value
  struct Term {
    int value = 0;
    int turns = 0;
    long double scale = 1;
  };
  using Terms = std::array<Term, MaxRadix>;

  static constexpr Term times(Term term, long double scale, int turns = 0) {
    return {term.value, (term.turns + turns) % 4, term.scale * scale};
  }

  constexpr Term sum(Term left, Term right) {
    const int turns = (right.turns - left.turns + 4) % 4;
    const long double factor = (turns >= 2 ? -right.scale : right.scale) / left.scale;
    steps_[step_count_] = {left.value, right.value, turns % 2 == 1, static_cast<double>(factor)};
    return {radix_ + step_count_++, left.turns, left.scale};
  }

  constexpr Term twiddled(Term term, int k, int n) {
    if (4 * k % n == 0) return times(term, 1, 3 * (4 * k / n));
    const Root root = unit_root(k, n);
    const Term along = times(term, root.real);
    const Term across = times(term, root.imag, 1);
    return root.real * root.real >= root.imag * root.imag ? sum(along, across) : sum(across, along);
  }

  constexpr void transform(Terms& x, int n) {
    if (n == 1) return;
    int prime = 2;
    while (n % prime != 0) ++prime;
    int power = prime;
    while (n % (power * prime) == 0) power *= prime;
    if (n == 2) {
      const Term first = x[0];
      x[0] = sum(first, x[1]);
      x[1] = sum(first, times(x[1], -1));
    } else if (n == prime) {
      odd_prime(x, n);
    } else {
      composite(x, n, power == n ? prime : power);
    }
  }

  // Bins k and n − k share their cosine and sine sums.
  constexpr void odd_prime(Terms& x, int n) {
    Terms even{};
    Terms odd{};
    for (int j = 1; 2 * j < n; ++j) {
      even[j] = sum(x[j], x[n - j]);
      odd[j] = sum(x[j], times(x[n - j], -1));
    }
    const Term first = x[0];
    for (int k = 1; 2 * k < n; ++k) {
      x[0] = sum(x[0], even[k]);
      Term cosines = first;
      Term sines{};
      for (int j = 1; 2 * j < n; ++j) {
        const Root root = unit_root(std::int64_t{j} * k, n);
        cosines = sum(cosines, times(even[j], root.real));
        sines = j == 1 ? times(odd[j], root.imag, 1) : sum(sines, times(odd[j], root.imag, 1));
      }
      x[k] = sum(cosines, sines);
      x[n - k] = sum(cosines, times(sines, -1));
    }
  }

  // `outer` transforms of length `inner`, then the reverse. Coprime factors need no twiddles
  // between them (Good–Thomas); others do (Cooley–Tukey).
  constexpr void composite(Terms& x, int n, int outer) {
    const int inner = n / outer;
    const bool coprime = std::gcd(outer, inner) == 1;
    Terms middle{};
    Terms line{};
    for (int a = 0; a < outer; ++a) {
      for (int b = 0; b < inner; ++b) line[b] = x[(b * outer + (coprime ? a * inner : a)) % n];
      transform(line, inner);
      for (int b = 0; b < inner; ++b) middle[a * inner + b] = line[b];
    }
    for (int b = 0; b < inner; ++b) {
      for (int a = 0; a < outer; ++a) {
        line[a] = twiddled(middle[a * inner + b], coprime ? 0 : a * b, n);
      }
      transform(line, outer);
      for (int k = b; k < n; k += inner) x[k] = line[coprime ? k % outer : k / inner];
    }
  }

  int radix_;
  int step_count_ = 0;
  std::array<ButterflyStep, MaxRadix*(MaxRadix + 8) / 2> steps_{};
  std::array<int, MaxRadix> outputs_{};
};

}  // namespace ringlet::math
