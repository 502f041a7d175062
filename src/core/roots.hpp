// Roots of unity, in more precision than any transform uses.
#pragma once

#include <cstdint>

namespace ringlet {

struct Root {
  long double real;
  long double imag;
};

// exp(−2πi·k/n). The angle is reduced in integers to an eighth of a turn, so that symmetric roots
// agree bit for bit, and summed as a series, so that it can be had at compile time.
constexpr Root unit_root(std::int64_t k, std::int64_t n) {
  constexpr long double quarter_turn = 1.570796326794896619231321691639751442L;
  k %= n;
  if (k < 0) k += n;
  const std::int64_t quarters = (8 * k + n) / (2 * n);
  const long double angle =
      quarter_turn * static_cast<long double>(4 * k - quarters * n) / static_cast<long double>(n);
  long double cosine = 1;
  long double sine = 1;
  for (int term = 22; term > 0; term -= 2) {
    cosine = 1 - cosine * (angle * angle / (term * (term - 1)));
    sine = 1 - sine * (angle * angle / (term * (term + 1)));
  }
  sine *= angle;
  switch (quarters % 4) {
    case 0:
      return {cosine, -sine};
    case 1:
      return {-sine, -cosine};
    case 2:
      return {-cosine, sine};
    default:
      return {sine, cosine};
  }
}

}  // namespace ringlet
